use proc_macro2::TokenStream;
use quote::quote;

use crate::emit::{
    emitter::{Emitter, OwnQuery},
    site::Site,
};

const MAX_TUPLE: usize = 15;

pub const EMITTER: Emitter = Emitter {
    own_query: Some(OwnQuery { max_tuple: MAX_TUPLE, ty: query }),
    ..Emitter::plain("hecs", "Hecs")
};

fn query(site: &Site<'_>) -> TokenStream {
    let Site { krate, support, system, .. } = site;
    let hecs = quote!(#krate::native::hecs);

    let mut native = site.data(&quote!(#hecs::Entity), MAX_TUPLE);
    for ty in &system.with {
        native = quote!(#hecs::With<#native, &#ty>);
    }
    for ty in &system.without {
        native = quote!(#hecs::Without<#native, &#ty>);
    }
    quote!(#support::ColumnQuery<#native>)
}
