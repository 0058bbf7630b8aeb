//! The form of a system that `add_fused` takes. It is the same for every backend, and is compiled only if it is used.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::{
    params,
    site::{Library, MAX_TUPLE, Site, nest},
};
use crate::model::{SharedKind, System};

const ANY_LIBRARY: Library = Library { marks_rows: true, ..Library::plain("any", "Any") };

/// The method of `Fusable`, or the trait whose absence tells why there is none.
pub fn kernel(system: &System<'_>) -> Result<TokenStream, TokenStream> {
    let (krate, private) = (&system.options.krate, system.options.krate.private());
    if let Some(obstacle) = obstacle(system) {
        let obstacle = format_ident!("{obstacle}");
        return Err(quote!(#private::#obstacle));
    }
    let mut site = Site::new(system, &ANY_LIBRARY, false);
    site.is_parallel = false;

    let (data, filter) = (site.data(&quote!(#krate::Entity), usize::MAX), site.filter());
    let resources = nest(system.shared().map(|shared| params::keep(&site, shared)), MAX_TUPLE);
    let names = nest(system.shared().map(|shared| &shared.name).map(|name| quote!(#name)), MAX_TUPLE);
    let (System { query, rows, .. }, run) = (system, site.plain_loop());
    let rows = if site.is_row_by_row() { quote!(_) } else { quote!(#rows) };
    Ok(quote! {
        fn __kernel<__B: #krate::Backend>() -> impl #private::Kernel<__B::__Store> {
            #private::kernel::<__B, _, _, _, _>(
                #private::view::<__B, #data, #filter, _, _>(),
                #resources,
                #[inline(always)] |#query, #rows, #names| { #run },
            )
        }
    })
}

fn obstacle(system: &System<'_>) -> Option<&'static str> {
    let in_parameters = system.shared().find_map(|shared| match shared.kind {
        SharedKind::Resource { mutable, .. } => mutable.then_some("WritesNoResource"),
        SharedKind::State { .. } | SharedKind::Subscription { .. } | SharedKind::Removals { .. } => {
            Some("KeepsNoState")
        }
        SharedKind::Commands => Some("TakesNoCommands"),
        SharedKind::Query(_) => Some("TakesNoQuery"),
    });
    ((!system.has_loop()).then_some("HasLoop"))
        .or(in_parameters)
        .or(system.returned.as_ref().map(|_| "ReturnsNothing"))
        .or(system.is_limited().then_some("SuitsAllBackends"))
}
