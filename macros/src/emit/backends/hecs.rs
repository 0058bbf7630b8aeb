use quote::quote;

use crate::emit::{
    emitter::Emitter,
    site::{RowLoop, Site},
};

const MAX_TUPLE: usize = 15;

pub const EMITTER: Emitter = Emitter { native_loop: Some(native_loop), ..Emitter::plain("hecs", "Hecs") };

fn native_loop(site: &Site<'_>) -> RowLoop {
    let Site { krate, support, system, .. } = site;
    let hecs = quote!(#krate::native::hecs);

    let mut native = site.data(&quote!(#hecs::Entity), MAX_TUPLE);
    for ty in &system.with {
        native = quote!(#hecs::With<#native, &#ty>);
    }
    for ty in &system.without {
        native = quote!(#hecs::Without<#native, &#ty>);
    }

    let (query, columns) = (&system.query, site.pattern(MAX_TUPLE));
    let rows = site.for_each_row(|term| site.variable(term), |entity| quote!(#entity));
    let run = quote!(for #columns in #query { #rows });
    site.over_query(&quote!(#support::ColumnQuery<#native>), MAX_TUPLE, false, &run)
}
