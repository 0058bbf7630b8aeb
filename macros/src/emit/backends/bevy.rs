use proc_macro2::TokenStream;
use quote::quote;

use crate::{
    emit::{
        emitter::Emitter,
        site::{Library, RowLoop, Site, Term, nest},
    },
    model::{Component, Derive, Derived, Mode},
};

const MAX_TUPLE: usize = 15;

pub const EMITTER: Emitter = Emitter {
    library: Library {
        has_own_traits: true,
        has_resources: true,
        marks_rows: true,
        ..Library::plain("bevy", "Bevy")
    },
    native_loop: Some(native_loop),
    derive: Some(derive),
};

fn native_loop(site: &Site<'_>) -> RowLoop {
    let Site { krate, support, system, .. } = site;
    let bevy = quote!(#krate::native::bevy_ecs);
    let data = site.data(&quote!(#bevy::entity::Entity), MAX_TUPLE);
    let with = system.with.iter().map(|ty| site.native(ty)).map(|ty| quote!(#bevy::query::With<#ty>));
    let without =
        system.without.iter().map(|ty| site.native(ty)).map(|ty| quote!(#bevy::query::Without<#ty>));
    let filter = nest(with.chain(without), MAX_TUPLE);

    let (query, tables, pattern) = (&system.query, &system.table, site.pattern(MAX_TUPLE));
    let call = site.call(|term| item_argument(site, term));
    let by_entity = quote!(for #pattern in #query.iter_mut() { #call; });
    let rows = site.for_each_row(
        |term| match term {
            Term::Component(component) if component.mode == Mode::Write => {
                let (name, rows) = (&component.name, &system.rows);
                match component.optional {
                    true => quote!(#name.as_mut().map(|#name| #support::written(#name, #rows))),
                    false => quote!(#support::written(&mut #name, #rows)),
                }
            }
            _ => site.variable(term),
        },
        |entity| quote!(::core::convert::From::from(*#entity)),
    );

    let columns = site.terms.iter().map(|term| match term {
        Term::Component(Component { name, mode: Mode::Write, .. }) => quote!(mut #name),
        _ => site.variable(*term),
    });
    let columns = nest(columns, MAX_TUPLE);

    // A tick is set row by row only in the first form. Sparse sets have no columns.
    let run = match site.is_row_by_row() {
        true => by_entity,
        false => quote! {
            match #query.contiguous_iter_mut() {
                ::core::result::Result::Ok(#tables) => for #columns in #tables { #rows },
                ::core::result::Result::Err(_) => #by_entity,
            }
        },
    };
    site.over_query(&quote!(#bevy::query::QueryState<#data, #filter>), MAX_TUPLE, true, &run)
}

fn derive(derived: Derived, derive: &Derive) -> TokenStream {
    let (krate, support) = (&derive.krate, EMITTER.library.support(&derive.krate));
    let component = quote!(#krate::native::bevy_ecs::component);
    let stored_in = |storage: TokenStream| {
        quote! {
            const STORAGE_TYPE: #component::StorageType = #component::StorageType::#storage;
            type Mutability = #component::Mutable;
        }
    };
    if derived == Derived::Component {
        return derive.implement(quote!(#component::Component), stored_in(quote!(Table)));
    }
    let storage = stored_in(quote!(SparseSet));
    let as_component = derive.implement(
        quote!(#component::Component),
        quote! {
            #storage

            fn register_required_components(
                __id: #component::ComponentId,
                __required: &mut #component::RequiredComponentsRegistrator<'_, '_>,
            ) {
                #support::require_is_resource(__id, __required);
            }
        },
    );
    let as_resource = derive.implement(quote!(#krate::native::bevy_ecs::resource::Resource), quote!());
    quote!(#as_component #as_resource)
}

/// The argument for a term whose variable holds an item of bevy's own iterator.
fn item_argument(site: &Site<'_>, term: Term<'_>) -> TokenStream {
    let (name, private) = (term.name(), site.krate.private());
    let Term::Component(component) = term else { return quote!(::core::convert::From::from(#name)) };
    let ty = &component.ty;
    match (component.mode, component.optional) {
        (Mode::Read, _) => site.convert(component, |item| site.lend(component, item)),
        (Mode::Write, _) => site.convert(component, |item| site.lend(component, quote!(#item.into_inner()))),
        (Mode::Track, false) => quote!(#private::Tracked::new(#name).lend::<#ty>()),
        (Mode::Track, true) => {
            quote!(#name.map(#private::Tracked::new).as_mut().map(#private::Tracked::lend::<#ty>))
        }
    }
}
