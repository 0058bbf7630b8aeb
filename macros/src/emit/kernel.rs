//! The form of a system that `add_fused` takes. It is the same for every backend, and is compiled only if it is used.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::{
    params, run,
    site::{ANY_LIBRARY, MAX_TUPLE, Site, nest},
};
use crate::model::{SharedKind, System};

/// The method of `Fusable`, or the trait whose absence tells why there is none.
pub fn kernel(system: &System<'_>) -> Result<TokenStream, TokenStream> {
    let (krate, private) = (&system.options.krate, system.options.krate.private());
    if let Some(obstacle) = obstacle(system) {
        let obstacle = format_ident!("{obstacle}");
        return Err(quote!(#private::#obstacle));
    }
    let site = Site::new(system, &ANY_LIBRARY, false);
    let resources = nest(system.shared().map(|shared| params::keep(&site, shared)), MAX_TUPLE);
    let names = nest(system.shared().map(|shared| &shared.name).map(|name| quote!(#name)), MAX_TUPLE);
    let (query, rows, columns) = (site.view_loop(), &system.rows, site.pattern(usize::MAX));
    let each_row = run::each_row(&site, None, false);
    Ok(quote! {
        fn __kernel<__B: #krate::Backend>() -> impl #private::Kernel<__B::__Store> {
            #private::kernel::<__B, _, _, _>(#query, #resources, #[inline(always)] |#rows, #columns, #names| { #each_row })
        }
    })
}

fn obstacle(system: &System<'_>) -> Option<&'static str> {
    let in_parameters = system.shared().find_map(|shared| match shared.kind {
        SharedKind::Resource { mutable, .. } => mutable.then_some("WritesNoResource"),
        SharedKind::State { .. } | SharedKind::Subscription { .. } | SharedKind::Removals { .. } => {
            Some("KeepsNoState")
        }
        SharedKind::Fields { .. } => Some("TakesNoParam"),
        SharedKind::Commands => Some("TakesNoCommands"),
        SharedKind::Query(_) => Some("TakesNoQuery"),
    });
    ((!system.has_loop()).then_some("HasLoop"))
        .or(in_parameters)
        .or(system.returned.as_ref().map(|_| "ReturnsNothing"))
        .or(system.is_limited().then_some("SuitsAllBackends"))
}
