//! What a system keeps between runs.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};

use super::{
    foreign, run,
    site::{MAX_TUPLE, Site, nest},
};
use crate::model::{Shared, SharedKind, System};

/// A function for each expression in `#[state(..)]` or `#[subscribe(..)]`. All backends share it,
/// so that a mistake in one is reported once.
pub fn expressions(system: &System<'_>) -> TokenStream {
    let (krate, private) = (&system.options.krate, system.options.krate.private());
    let definitions = system.shared().filter_map(|Shared { name, kind, .. }| {
        let (ty, expression) = match kind {
            SharedKind::State { ty, first, .. } => (quote!(#ty), first.as_ref().map(|first| quote!(#first))?),
            SharedKind::Subscription { message, pattern, .. } => {
                let message = quote!(<#message as #krate::Message>);
                (
                    quote!(#message::Pattern),
                    pattern.as_ref().map_or(quote!(#message::pattern()), |pattern| quote!(#pattern)),
                )
            }
            _ => return None,
        };
        let function = expression_name(name);
        Some(quote!(fn #function() -> #private::Static<fn(&'static ()) -> #ty> { #expression }))
    });
    quote!(#(#definitions)*)
}

fn expression_name(parameter: &Ident) -> Ident {
    format_ident!("__first_{parameter}", span = Span::call_site())
}

/// The system on one backend. With a loop, it is given the parameter for that, and the width of its tuples.
pub fn block(site: &Site<'_>, row_loop: Option<(TokenStream, usize)>) -> TokenStream {
    let (system, private) = (site.system, site.krate.private());
    let (outcome, is_parallel) =
        (system.returned.as_ref().map(|_| &system.outcome), system.options.parallel.is_some());
    let mut kept = Vec::from_iter(outcome.map(|outcome| (outcome, quote!(#private::outcome()), true)));
    let run = if let Some((query, max_tuple)) = row_loop {
        kept.push((&system.query, query, false));
        kept.extend(is_parallel.then(|| (&system.splitter, quote!(#private::splitter()), false)));
        run::each_stretch(site, max_tuple)
    } else {
        let call = run::call(site, false);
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
            SharedKind::Commands
                | SharedKind::Fields { .. }
                | SharedKind::Resource { mutable: true, optional: true, .. }
        ) || is_memory(&shared)
            || is_query(&shared) && !is_parallel;
        kept.push((&shared.name, keep(site, shared), is_mut));
    }

    let definitions = kept.iter().map(|(name, value, _)| quote!(let #name = #value;));
    let values = nest(kept.iter().map(|(name, ..)| quote!(#name)), MAX_TUPLE);
    let lent = nest(
        kept.iter().map(|(name, _, is_mut)| if *is_mut { quote!(mut #name) } else { quote!(#name) }),
        MAX_TUPLE,
    );
    let readers = system.shared().filter(|shared| is_parallel && is_query(shared));
    let readers = readers.map(|Shared { name, .. }| quote!(let #name = #name.share();));
    let guards = system.shared().filter(is_memory).map(|shared| &shared.name).chain(outcome);
    let (guards, marker) = (guards.map(|name| quote!(let #name = &mut *#name;)), site.marker());
    quote! {
        #(#definitions)*
        #private::SystemOn::<#marker>::new(#values, |#lent| { #(#readers)* #(#guards)* #run })
    }
}

pub fn keep(site: &Site<'_>, Shared { name, kind, .. }: &Shared) -> TokenStream {
    let (Site { system, krate, .. }, private) = (site, site.krate.private());
    let expression = expression_name(name);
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
        SharedKind::State { ty, first: None, is_scratch } => quote!(#private::state::<#ty>(#is_scratch)),
        SharedKind::State { first: Some(_), is_scratch, .. } => {
            quote!(#private::state_from(Self::#expression, #is_scratch))
        }
        SharedKind::Subscription { message, is_recent, .. } => {
            quote!(#private::subscription::<#message>(Self::#expression, #is_recent))
        }
        SharedKind::Removals { ty } => {
            let marker = site.marker();
            let component = if system.is_foreign(ty) { quote!(#krate::Foreign<#ty>) } else { quote!(#ty) };
            quote!(#private::removed::<#marker, #component, #ty>())
        }
        SharedKind::Fields { ty, .. } => {
            let marker = site.marker();
            quote!(#private::param::<#marker, #ty>())
        }
        SharedKind::Commands => quote!(#private::commands()),
        SharedKind::Query(query) => {
            let filter = query.filter.as_ref().map_or(quote!(()), |filter| foreign::terms(system, filter));
            site.query(foreign::terms(system, &query.data), filter)
        }
    }
}
