use quote::quote;

use crate::emit::{
    emitter::Emitter,
    site::{RowLoop, Site, nest_with},
};

const MAX_TUPLE: usize = 8;

pub const EMITTER: Emitter = Emitter { native_loop: Some(native_loop), ..Emitter::plain("legion", "Legion") };

fn native_loop(site: &Site<'_>) -> RowLoop {
    let Site { krate, system, .. } = site;
    let legion = quote!(#krate::native::legion);
    let view = site.data(&quote!(#legion::Entity), MAX_TUPLE);

    // Spelt as a type, because legion's `&` on filters stops at eight.
    let required = system.components().filter(|component| !component.optional).map(|component| &component.ty);
    let present = required.chain(&system.with).map(|ty| quote!(#legion::query::ComponentFilter<#ty>));
    let absent =
        system.without.iter().map(|ty| quote!(#legion::query::Not<#legion::query::ComponentFilter<#ty>>));
    let layout =
        nest_with(present.chain(absent).collect(), MAX_TUPLE, &|all| quote!(#legion::query::And<#all>));
    let filter = quote!(#legion::query::EntityFilterTuple<#layout, #legion::query::Passthrough>);

    let (query, chunk, columns) = (&system.query, &system.table, site.pattern(MAX_TUPLE));
    let rows =
        site.for_each_row(|term| site.variable(term), |entity| quote!(::core::convert::From::from(*#entity)));
    let run = quote! {
        for #chunk in #query {
            let #columns = #chunk.into_components();
            #rows
        }
    };
    site.over_query(&quote!(#legion::Query<#view, #filter>), MAX_TUPLE, false, &run)
}
