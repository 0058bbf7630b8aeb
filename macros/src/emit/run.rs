//! One run of a system: its loop, and the call of its function. It is the same on every backend.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::site::{Site, function, nest};
use crate::model::{Argument, Component, Mode, Shared, SharedKind, System};

/// The loop over what [`System::query`] lends, whose columns come in tuples of up to `max_tuple`.
pub fn each_stretch(site: &Site<'_>, max_tuple: usize) -> TokenStream {
    let System { query, stretches, detour, rows, outcome, returned, .. } = site.system;
    let has_flags = site.system.components().any(|component| component.mode == Mode::Track);
    let flags = has_flags.then(|| quote!(#stretches.flags()));
    let (columns, each_row) =
        (site.pattern(max_tuple), each_row(site, flags, site.system.options.parallel.is_some()));
    let stop = returned.as_ref().map(|_| quote!(if !#outcome.is_ok() { break; }));
    // The flags are borrowed from the iterator, which a `for` would take away.
    let (mutable, head) = if has_flags {
        (
            quote!(mut),
            quote!(while let ::core::option::Option::Some(#columns) = ::core::iter::Iterator::next(&mut #stretches)),
        )
    } else {
        (quote!(), quote!(for #columns in #stretches))
    };
    quote! {
        let mut #detour = ::core::option::Option::None;
        let #mutable #stretches = #query.stretches(&mut #detour);
        let #rows = #stretches.rows();
        #head { #each_row #stop }
    }
}

/// The row loop over one stretch, whose columns are in the terms' variables. `flags` is the column for its `Mut`s.
pub fn each_row(site: &Site<'_>, flags: Option<TokenStream>, is_parallel: bool) -> TokenStream {
    let (System { rows, splitter, outcome, flags: of_row, .. }, private) =
        (site.system, site.krate.private());
    let names = site.terms.iter().map(|term| term.name()).map(|name| quote!(#name));
    let columns = nest(names.clone().chain(flags.clone()), usize::MAX);
    let row = nest(names.chain(flags.as_ref().map(|_| quote!(#of_row))), usize::MAX);
    let mut call = call(site, flags.is_some());
    if flags.is_some() {
        let each = site.system.components().filter(|component| component.mode == Mode::Track).map(flag);
        call = quote!({ let [#(#each),*] = #private::each_flag(#of_row); #call });
    }
    if !is_parallel {
        return quote!(#rows.for_each(#columns, #[inline(always)] |#row| #call););
    }
    let commands = site.system.shared().find(|shared| matches!(shared.kind, SharedKind::Commands));
    let [(outcome, its_outcome), (commands, its_commands)] = [
        site.system.returned.as_ref().map(|_| (quote!(#outcome), quote!(#outcome))),
        commands.map(|Shared { name, .. }| (quote!(&mut #name), quote!(mut #name))),
    ]
    .map(|lent| lent.unwrap_or((quote!(&mut ()), quote!(_))));
    quote! {
        #rows.par_for_each(#columns, (#splitter, #outcome, #commands), #[inline(always)] |#its_outcome, #its_commands, #row| #call);
    }
}

/// The variable for the flag of a `Mut`.
fn flag(component: &Component) -> Ident {
    format_ident!("__{}_is_written", component.name)
}

/// The direct call of the user's function.
pub fn call(site: &Site<'_>, has_flags: bool) -> TokenStream {
    let System { arguments, outcome, returned, .. } = site.system;
    let (function, arguments) =
        (function(site.system), arguments.iter().map(|it| argument(site, it, has_flags)));
    let call = quote!(#function(#(#arguments),*));
    if returned.is_some() { quote!(#outcome.attempt(|| #call)) } else { call }
}

fn argument(site: &Site<'_>, given: &Argument, has_flags: bool) -> TokenStream {
    let entity = &site.system.entity;
    match given {
        Argument::Entity(_) => quote!(#entity),
        Argument::Component(given) => component(site, given, has_flags),
        Argument::Tuple(parts) => nest(parts.iter().map(|part| argument(site, part, has_flags)), usize::MAX),
        Argument::Shared(given) => shared(site.system, given),
    }
}

/// From a plain reference, or an `Option` of one, to what the function takes.
fn component(site: &Site<'_>, component: &Component, has_flags: bool) -> TokenStream {
    let (Component { name, ty, mode, optional }, private) = (component, site.krate.private());
    let mut value = site.restore(quote!(#name), ty, *mode != Mode::Read);
    if *mode == Mode::Track {
        let flag = flag(component);
        let flag = if has_flags { quote!(#flag) } else { quote!(::core::option::Option::None) };
        value = quote!(#private::track(#value, #flag));
    }
    let is_unchanged = *name == value.to_string();
    if *optional && !is_unchanged { quote!(#name.map(|#name| #value)) } else { value }
}

fn shared(system: &System<'_>, Shared { name, kind, .. }: &Shared) -> TokenStream {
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
        SharedKind::Fields { mutable, .. } => {
            let private = system.options.krate.private();
            let borrow = mutable.map(|mutable| if mutable { quote!(&mut) } else { quote!(&) });
            quote!(#borrow #name.lend(&mut #private::room()))
        }
        SharedKind::Commands => quote!(&mut #name),
        SharedKind::Query(query) if query.mutable => quote!(&mut #name.lend()),
        SharedKind::Query(_) if system.options.parallel.is_some() => quote!(&*#name.lend()),
        SharedKind::Query(_) => quote!(&#name.lend()),
    }
}
