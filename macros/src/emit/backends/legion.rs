use proc_macro2::TokenStream;
use quote::quote;

use crate::emit::{
    emitter::{Emitter, OwnQuery},
    site::{Site, nest_with},
};

const MAX_TUPLE: usize = 8;

pub const EMITTER: Emitter = Emitter {
    own_query: Some(OwnQuery { max_tuple: MAX_TUPLE, ty: query }),
    ..Emitter::plain("legion", "Legion")
};

fn query(site: &Site<'_>) -> TokenStream {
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
    quote!(#legion::Query<#view, #filter>)
}
