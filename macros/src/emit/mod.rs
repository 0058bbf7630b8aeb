//! The code for each backend.
//!
//! All of it is emitted, whatever features are on: this crate is built once for a whole dependency
//! graph, in which polyecs can appear with different features. polyecs keeps or discards each part.

mod backends;
mod emitter;
mod fields;
mod foreign;
mod kernel;
mod params;
mod run;
mod site;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::Type;

use self::{
    backends::ALL,
    emitter::{Emitter, OwnQuery},
    site::Site,
};
pub use self::{
    fields::fields,
    kernel::kernel,
    params::expressions,
    site::{MAX_TUPLE, function, nest},
};
use crate::model::{Crate, Derive, Derived, System, generics, types::is_spelt_foreign};

/// The names of all backends.
pub fn features() -> Vec<&'static str> {
    ALL.iter().map(|emitter| emitter.library.feature).collect()
}

/// A function per backend that makes the system there, and one that chooses among them.
///
/// The former are not generic. So they are compiled in the crate of the system, where the optimiser can see its helpers.
pub fn loops(system: &System<'_>) -> TokenStream {
    let is_wanted = |feature| system.options.backends.as_ref().is_none_or(|names| names.contains(&feature));
    let (krate, private) = (&system.options.krate, system.options.krate.private());
    // No library's own query knows polyecs's filters, or where a foreign type is kept.
    let is_foreign = |ty| system.is_foreign(ty) || !system.is_limited() && is_spelt_foreign(ty);
    let needs_view = !system.filters.is_empty() || system.loop_types().any(is_foreign);
    let may_be_foreign = |ty: &&Type| !system.is_limited() && generics::are_used_by(&system.generics, ty);
    let generic: Vec<_> = system.loop_types().filter(may_be_foreign).collect();

    let emitters = ALL.iter().filter(|emitter| is_wanted(emitter.library.feature));
    let parts = emitters.map(|Emitter { library, own_query, .. }| {
        let block = |own_query: Option<OwnQuery>| {
            let site = Site::new(system, library, own_query.is_some());
            let row_loop = system.has_loop().then(|| match own_query {
                Some(OwnQuery { max_tuple, ty }) => (site.library_loop(&ty(&site)), max_tuple),
                None => (site.view_loop(), usize::MAX),
            });
            params::block(&site, row_loop)
        };
        let needs_view = needs_view || library.marks_rows && site::tracked(system) != 0;
        let own_query = own_query.filter(|_| !needs_view);
        let mut code = block(own_query);
        if own_query.is_some() && !generic.is_empty() {
            let over_view = block(None);
            code =
                quote!(if const { #(#private::is_foreign::<#generic>())||* } { #over_view } else { #code });
        }
        let (function, marker) = (format_ident!("__on_{}", library.feature), library.marker(krate));
        let choice =
            quote!(if const { #private::is_backend::<__B, #marker>() } { return Self::#function().on(); });
        let function = quote!(fn #function() -> #private::SystemOn<#marker> { #code });
        (if_enabled(library.feature, krate, choice), if_enabled(library.feature, krate, function))
    });
    let (choices, functions): (Vec<_>, Vec<_>) = parts.unzip();
    let expressions = expressions(system);
    quote! {
        fn __loop_on<__B: #krate::Backend>() -> ::core::option::Option<#private::SystemOn<__B>> {
            #(#choices)*
            ::core::option::Option::None
        }
        #expressions
        #(#functions)*
    }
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
