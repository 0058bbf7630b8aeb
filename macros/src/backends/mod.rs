//! One small emitter per backend.
//!
//! All of them emit, whatever features are on: this crate is built once for a whole dependency
//! graph, in which polyecs can appear with different features. polyecs keeps or discards each part.

mod bevy;
mod boxed;
mod flecs;
mod hecs;
mod legion;
mod naive;
mod shipyard;
mod specs;

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use crate::{
    derive::{Derive, Kind},
    krate::Crate,
    system::emit::{RowLoop, Site},
};

pub const ALL: &[&dyn Emitter] = &[
    &hecs::Hecs,
    &bevy::Bevy,
    &flecs::Flecs,
    &legion::Legion,
    &shipyard::Shipyard,
    &specs::Specs,
    &boxed::Boxed,
    &naive::Naive,
];

pub trait Emitter {
    /// The cargo feature, which is also the backend's folder.
    fn feature(&self) -> &'static str;

    /// The backend's type in polyecs.
    fn marker(&self) -> &'static str;

    /// By default, that of a backend whose view implements `Scan`.
    fn row_loop(&self, site: &Site<'_>) -> RowLoop {
        let Site { krate, system, .. } = site;
        let (private, marker, filters) = (krate.private(), site.marker(), site.filter_calls());
        let data = site.data(&quote!(#krate::Entity), usize::MAX);
        let (query, rows, columns) = (&system.query, &system.rows, site.pattern(usize::MAX));
        let each_row = site.for_each_row(|term| site.variable(term));
        RowLoop {
            query: quote!(#private::ScanQuery::<#marker, #data>::new() #filters),
            run: quote!(#query.for_each_run(#rows, #[inline(always)] |#rows, #columns| { #each_row });),
        }
    }

    /// From what the row loop yields for the entity column to a polyecs `Entity`.
    fn entity_in_row(&self, variable: &Ident) -> TokenStream {
        quote!(#variable)
    }

    /// Whether the loop needs its query in a `mut` variable.
    fn query_is_mut(&self) -> bool {
        false
    }

    /// Whether the library has traits that its components must implement.
    fn has_own_traits(&self) -> bool {
        false
    }

    /// Whether the library stores resources, so that the backend has parameters for them.
    fn has_resources(&self) -> bool {
        false
    }

    /// The impls of those traits.
    fn derive(&self, _: Kind, _: &Derive) -> TokenStream {
        TokenStream::new()
    }
}

/// The module that a backend offers to generated code.
pub fn support(backend: &dyn Emitter, krate: &Crate) -> TokenStream {
    let (private, folder) = (krate.private(), format_ident!("{}", backend.feature()));
    quote!(#private::#folder)
}

pub fn if_enabled(backend: &dyn Emitter, krate: &Crate, code: TokenStream) -> TokenStream {
    let (private, keep) = (krate.private(), format_ident!("if_{}", backend.feature()));
    if code.is_empty() { code } else { quote!(#private::#keep! { #code }) }
}
