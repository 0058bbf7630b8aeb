//! The code for each backend.
//!
//! All of it is emitted, whatever features are on: this crate is built once for a whole dependency
//! graph, in which polyecs can appear with different features. polyecs keeps or discards each part.

mod backends;
mod emitter;
mod site;

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

pub use self::site::function;
use self::{backends::ALL, site::Site};
use crate::model::{Crate, Derive, Derived, System};

/// The names of all backends.
pub fn features() -> Vec<&'static str> {
    ALL.iter().map(|emitter| emitter.library.feature).collect()
}

/// One block per backend, which offers its loop to `slot`.
pub fn loops(system: &System<'_>, slot: &Ident) -> TokenStream {
    let is_wanted = |feature| system.options.backends.as_ref().is_none_or(|names| names.contains(&feature));
    let blocks = ALL.iter().filter(|emitter| is_wanted(emitter.library.feature)).map(|emitter| {
        let native_loop = emitter.native_loop.filter(|_| system.filters.is_empty());
        let site = Site::new(system, &emitter.library, native_loop.is_some());
        let row_loop =
            system.has_loop().then(|| native_loop.map_or_else(|| site.view_loop(), |emit| emit(&site)));
        if_enabled(emitter.library.feature, site.krate, site.block(row_loop, slot))
    });
    quote!(#(#blocks)*)
}

/// The libraries' own traits for a component or a resource.
pub fn library_impls(derived: Derived, derive: &Derive) -> TokenStream {
    let impls = ALL.iter().filter_map(|emitter| {
        Some(if_enabled(emitter.library.feature, &derive.krate, emitter.derive?(derived, derive)))
    });
    quote!(#(#impls)*)
}

fn if_enabled(feature: &str, krate: &Crate, code: TokenStream) -> TokenStream {
    let (private, keep) = (krate.private(), format_ident!("if_{feature}"));
    if code.is_empty() { code } else { quote!(#private::#keep! { #code }) }
}
