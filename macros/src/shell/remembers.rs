//! Shows the types in a system's memory to whatever can take them all. So only a system that is saved has to be savable.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Generics, WherePredicate, parse_quote};

use super::bounds::without_hidden_lifetimes;
use crate::model::{Crate, SharedKind, System};

/// The impl of `Remembers` for a type with these generics. Without a system, it remembers nothing.
pub fn implement(
    krate: &Crate,
    system: Option<&System<'_>>,
    ty: &TokenStream,
    mut generics: Generics,
) -> TokenStream {
    let private = krate.private();
    let (bounds, calls): (Vec<_>, Vec<_>) = system.iter().flat_map(|system| steps(system)).unzip();
    generics.params.push(parse_quote!(__Taker));
    generics.make_where_clause().predicates.extend(bounds);
    let (parameters, _, where_clause) = generics.split_for_impl();
    let show = (!calls.is_empty()).then(|| quote!(fn __show(__taker: &mut __Taker) { #(#calls(__taker);)* }));
    quote!(impl #parameters #private::Remembers<__Taker> for #ty #where_clause { #show })
}

/// For each `#[state]`, `#[subscribe]` and `#[param]` in order: what it asks of the taker, and the function that shows it.
fn steps(system: &System<'_>) -> Vec<(WherePredicate, TokenStream)> {
    let private = system.options.krate.private();
    let taken = |takes: TokenStream, ty| {
        let ty = without_hidden_lifetimes(ty, system);
        (parse_quote!(__Taker: #private::#takes<#ty>), quote!(<__Taker as #private::#takes<#ty>>::take))
    };
    let steps = system.shared().filter_map(|shared| match &shared.kind {
        SharedKind::State { ty, is_scratch: false, .. } => Some(taken(quote!(TakesState), ty)),
        SharedKind::Subscription { message, .. } => Some(taken(quote!(TakesMail), message)),
        SharedKind::Fields { ty, .. } => {
            let (ty, remembers) =
                (without_hidden_lifetimes(ty, system), quote!(#private::Remembers<__Taker>));
            Some((parse_quote!(#ty: #remembers), quote!(<#ty as #remembers>::__show)))
        }
        _ => None,
    });
    steps.collect()
}
