//! The code for each backend.
//!
//! All of it is emitted, whatever features are on: this crate is built once for a whole dependency
//! graph, in which polyecs can appear with different features. polyecs keeps or discards each part.

mod backends;
mod emitter;
mod foreign;
mod kernel;
mod params;
mod site;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::Type;

use self::{
    backends::ALL,
    site::{RowLoop, Site},
};
pub use self::{kernel::kernel, site::function};
use crate::model::{Crate, Derive, Derived, System, generics, types::is_spelt_foreign};

/// The names of all backends.
pub fn features() -> Vec<&'static str> {
    ALL.iter().map(|emitter| emitter.library.feature).collect()
}

/// One block per backend, which offers its loop to [`System::slot`].
pub fn loops(system: &System<'_>) -> TokenStream {
    let is_wanted = |feature| system.options.backends.as_ref().is_none_or(|names| names.contains(&feature));
    let private = system.options.krate.private();
    // No library's own query knows polyecs's filters, or where a foreign type is kept.
    let is_foreign = |ty| system.is_foreign(ty) || !system.is_limited() && is_spelt_foreign(ty);
    let needs_view = !system.filters.is_empty() || system.loop_types().any(is_foreign);
    let may_be_foreign = |ty: &&Type| !system.is_limited() && generics::are_used_by(&system.generics, ty);
    let generic: Vec<_> = system.loop_types().filter(may_be_foreign).collect();

    let blocks = ALL.iter().filter(|emitter| is_wanted(emitter.library.feature)).map(|emitter| {
        let block = |native_loop: Option<fn(&Site<'_>) -> RowLoop>| {
            let site = Site::new(system, &emitter.library, native_loop.is_some());
            let row_loop =
                system.has_loop().then(|| native_loop.map_or_else(|| site.view_loop(), |emit| emit(&site)));
            params::block(&site, row_loop)
        };
        let native_loop = emitter.native_loop.filter(|_| !needs_view);
        let mut code = block(native_loop);
        if native_loop.is_some() && !generic.is_empty() {
            let over_view = block(None);
            code = quote!(if const { #(#private::is_foreign::<#generic>())||* } #over_view else #code);
        }
        if_enabled(emitter.library.feature, &system.options.krate, code)
    });
    let expressions = params::expressions(system);
    let slot = &system.slot;
    let ordered = system.options.ordered.then(|| quote!(#slot.ordered();));
    quote!(#ordered #expressions #(#blocks)*)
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
