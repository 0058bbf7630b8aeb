//! What a system keeps between runs, and how that becomes its function's arguments.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ext::IdentExt;

use super::{
    foreign,
    site::{MAX_TUPLE, RowLoop, Site, nest},
};
use crate::model::{Shared, SharedKind, System};

/// A function for each expression in `#[state(..)]` or `#[subscribe(..)]`. They stand before the backends'
/// blocks, so that a mistake in one is reported once.
pub fn expressions(system: &System<'_>) -> TokenStream {
    let (krate, private) = (&system.options.krate, system.options.krate.private());
    let definitions = system.shared().filter_map(|Shared { name, kind, .. }| {
        let (ty, expression) = match kind {
            SharedKind::State { ty, first } => (quote!(#ty), first.as_ref().map(|first| quote!(#first))?),
            SharedKind::Subscription { message, pattern, .. } => {
                let message = quote!(<#message as #krate::Message>);
                (
                    quote!(#message::Pattern),
                    pattern.as_ref().map_or(quote!(#message::pattern()), |pattern| quote!(#pattern)),
                )
            }
            _ => return None,
        };
        Some(quote!(let #name = #private::typed::<#ty>(|| #expression); _ = #name;))
    });
    quote!(#(#definitions)*)
}

/// Makes what the system keeps, and installs one run of it.
pub fn block(site: &Site<'_>, row_loop: Option<RowLoop>) -> TokenStream {
    let (system, private) = (site.system, site.krate.private());
    let mut kept = Vec::new();
    if system.returned.is_some() {
        kept.push((&system.outcome, quote!(#private::outcome()), false));
    }
    let run = if let Some(RowLoop { query, run }) = row_loop {
        kept.push((&system.query, query, false));
        if !site.is_row_by_row() {
            kept.push((&system.rows, quote!(#private::row_loop()), false));
            kept.extend(site.is_parallel.then(|| (&system.crew, quote!(#private::crew()), false)));
        }
        run
    } else {
        let call = site.call(|term| site.variable(term));
        quote!(#call;)
    };
    let is_query = |shared: &&Shared| matches!(shared.kind, SharedKind::Query(_));
    let is_memory = |shared: &&Shared| {
        matches!(
            shared.kind,
            SharedKind::State { .. } | SharedKind::Subscription { .. } | SharedKind::Removals { .. }
        )
    };
    for shared in system.shared() {
        let is_mut = matches!(
            shared.kind,
            SharedKind::Commands | SharedKind::Resource { mutable: true, optional: true, .. }
        ) || is_memory(&shared)
            || is_query(&shared) && !site.is_parallel;
        kept.push((&shared.name, keep(site, shared), is_mut));
    }

    let definitions = kept.iter().map(|(name, value, _)| quote!(let #name = #value;));
    let values = nest(kept.iter().map(|(name, ..)| quote!(#name)), MAX_TUPLE);
    let lent = nest(
        kept.iter().map(|(name, _, is_mut)| if *is_mut { quote!(mut #name) } else { quote!(#name) }),
        MAX_TUPLE,
    );
    let readers = system.shared().filter(|shared| site.is_parallel && is_query(shared));
    let readers = readers.map(|Shared { name, .. }| quote!(let #name = #name.share();));
    let memories =
        system.shared().filter(is_memory).map(|Shared { name, .. }| quote!(let #name = &mut *#name;));
    let (slot, marker) = (&system.slot, site.marker());
    quote!({
        #(#definitions)*
        #slot.install(#marker, #values, |#lent| { #(#readers)* #(#memories)* #run });
    })
}

pub fn keep(site: &Site<'_>, Shared { name, kind, .. }: &Shared) -> TokenStream {
    let (Site { system, krate, .. }, private) = (site, site.krate.private());
    match kind {
        SharedKind::Resource { ty, mutable, optional } => {
            let function = format_ident!("{}", if *mutable { "resource_mut" } else { "resource" });
            let support = &site.support;
            let resource = match (system.is_foreign(ty), site.library.has_resources && system.is_limited()) {
                (true, _) => quote!(#private::#function::<#krate::Foreign<#ty>>()),
                (false, true) => quote!(#support::#function::<#ty>()),
                (false, false) => quote!(#private::#function::<#ty>()),
            };
            if *optional { quote!(#private::optional(#resource)) } else { resource }
        }
        SharedKind::State { ty, first: None } => quote!(#private::state::<#ty>()),
        SharedKind::State { first: Some(_), .. } => quote!(#private::state_from(#name)),
        SharedKind::Subscription { message, is_recent, .. } => {
            let system = system.function.unraw().to_string();
            quote!(#private::subscription::<#message>(#system, #name, #is_recent))
        }
        SharedKind::Removals { ty } => {
            let marker = site.marker();
            let component = if system.is_foreign(ty) { quote!(#krate::Foreign<#ty>) } else { quote!(#ty) };
            quote!(#private::removed::<#marker, #component, #ty>())
        }
        SharedKind::Commands => quote!(#private::commands()),
        SharedKind::Query(query) => {
            let filter = query.filter.as_ref().map_or(quote!(()), |filter| foreign::terms(system, filter));
            site.view(system.is_limited(), foreign::terms(system, &query.data), filter)
        }
    }
}

/// What one call of the function is given.
pub fn argument(system: &System<'_>, Shared { name, kind, .. }: &Shared) -> TokenStream {
    match kind {
        SharedKind::Resource { ty, mutable, optional } => {
            let borrow = if *mutable { quote!(&mut) } else { quote!(&) };
            let lent = if *mutable && *optional { quote!(#name.as_deref_mut()) } else { quote!(#name) };
            match (system.is_foreign(ty), optional) {
                (false, _) => lent,
                (true, false) => quote!(#borrow #name.0),
                (true, true) => quote!(#lent.map(|#name| #borrow #name.0)),
            }
        }
        SharedKind::State { .. } | SharedKind::Subscription { .. } | SharedKind::Removals { .. } => {
            quote!(#name)
        }
        SharedKind::Commands => quote!(&mut #name),
        SharedKind::Query(query) if query.mutable => quote!(&mut #name.lend()),
        SharedKind::Query(_) if system.options.parallel.is_some() => quote!(&*#name.lend()),
        SharedKind::Query(_) => quote!(&#name.lend()),
    }
}
