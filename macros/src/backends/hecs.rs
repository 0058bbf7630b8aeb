use quote::quote;

use super::Emitter;
use crate::system::emit::{RowLoop, Site, nest};

const MAX_TUPLE: usize = 15;

pub struct Hecs;

impl Emitter for Hecs {
    fn feature(&self) -> &'static str {
        "hecs"
    }

    fn marker(&self) -> &'static str {
        "Hecs"
    }

    fn row_loop(&self, site: &Site<'_>) -> RowLoop {
        let Site { krate, support, system, .. } = site;
        let hecs = quote!(#krate::native::hecs);

        let mut native = site.data(&quote!(#hecs::Entity), MAX_TUPLE);
        if !system.with.is_empty() {
            let required = nest(system.with.iter().map(|ty| quote!(&#ty)), MAX_TUPLE);
            native = quote!(#hecs::With<#native, #required>);
        }
        // One each, as a tuple would exclude only the entities that have all of them.
        for ty in &system.without {
            native = quote!(#hecs::Without<#native, &#ty>);
        }

        let (query, columns) = (&system.query, site.pattern(MAX_TUPLE));
        let rows = site.for_each_row(|term| site.variable(term));
        RowLoop {
            query: quote!(#support::ColumnQuery::<#native>::new()),
            run: quote!(for #columns in #query { #rows }),
        }
    }
}
