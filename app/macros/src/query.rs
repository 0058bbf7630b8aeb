//! `QueryData` and `QueryFilter`. Each hands its work to nested pairs of its fields' types.

use proc_macro2::{Span, TokenStream as Tokens};
use quote::{format_ident, quote};
use syn::{Fields, Ident, Result, parse_quote};

use crate::{Derive, options, pairs};

/// The fields of the struct itself are never read, which is no fault of its author's.
fn excuse(derive: &Derive, fields: &Fields) -> Tokens {
    let (name, members) = (&derive.input.ident, fields.members());
    let (parameters, arguments, bounds) = derive.input.generics.split_for_impl();
    quote! {
        const _: () = {
            #[allow(dead_code)]
            fn read #parameters (_all: #name #arguments) #bounds { #(let _field = &_all.#members;)* }
        };
    }
}

pub fn filter(derive: &Derive) -> Result<Tokens> {
    let (krate, fields) = (&derive.krate, derive.fields()?);
    let (ecs, all) = (quote!(#krate::ecs), pairs(fields.iter().map(|field| &field.ty)));
    let all = quote!(<#all as #ecs::query::QueryFilter>);
    let (name, (parameters, arguments, bounds)) =
        (&derive.input.ident, derive.input.generics.split_for_impl());
    let (common, excuse) = (common(&ecs, &all), excuse(derive, fields));
    Ok(quote! {
        #[automatically_derived]
        impl #parameters #ecs::query::QueryFilter for #name #arguments #bounds {
            const IS_ARCHETYPAL: bool = #all::IS_ARCHETYPAL;
            #common
            #[inline(always)]
            fn holds(fetch: Self::Fetch<'_>, slot: usize) -> bool { #all::holds(fetch, slot) }
            #[inline(always)]
            fn passes(fetch: Self::Fetch<'_>, slot: usize) -> bool { #all::passes(fetch, slot) }
        }
        #excuse
    })
}

/// The items that both traits have.
fn common(ecs: &Tokens, all: &Tokens) -> Tokens {
    quote! {
        type Raw = #all::Raw;
        type State = #all::State;
        type Fetch<'__w> = #all::Fetch<'__w>;
        fn init_state(components: &mut #ecs::component::Components) -> Self::State { #all::init_state(components) }
        #[inline(always)]
        fn init_fetch<'__w>(state: &Self::State, records: &'__w #ecs::world::Records, window: #ecs::change_detection::Window) -> Self::Fetch<'__w> {
            #all::init_fetch(state, records, window)
        }
    }
}

pub fn data(derive: &Derive) -> Result<Tokens> {
    let (mut is_mutable, mut derives) = (false, Vec::new());
    options(&derive.input.attrs, "query_data", |key, option| {
        match key {
            "mutable" => is_mutable = true,
            "derive" => derives.push(option.input.parse::<proc_macro2::Group>()?),
            _ => return Ok(false),
        }
        Ok(true)
    })?;
    let (Derive { input, krate }, fields) = (derive, derive.fields()?);
    let (name, derives) = (&input.ident, quote!(#(#[derive #derives])*));
    let types: Vec<_> = fields.iter().map(|syn::Field { ty, .. }| quote!(#ty)).collect();
    let reader = if is_mutable { format_ident!("{name}ReadOnly") } else { name.clone() };
    let mut all = form(derive, name, &reader, &types, &derives)?;
    if is_mutable {
        let types: Vec<_> =
            types.iter().map(|ty| quote!(<#ty as #krate::ecs::query::QueryData>::ReadOnly)).collect();
        all.extend(declare(derive, &reader, &input.generics, &types, &quote!())?);
        all.extend(form(derive, &reader, &reader, &types, &derives)?);
    }
    let (parameters, arguments, bounds) = input.generics.split_for_impl();
    all.extend(quote!(#[automatically_derived] impl #parameters #krate::ecs::query::ReadOnlyQueryData for #reader #arguments #bounds {}));
    all.extend(excuse(derive, fields));
    Ok(all)
}

/// A struct with the fields of the derived one, of other types.
fn declare(
    derive: &Derive,
    name: &Ident,
    generics: &syn::Generics,
    types: &[Tokens],
    derives: &Tokens,
) -> Result<Tokens> {
    let (mut fields, visibility, bounds) =
        (derive.fields()?.clone(), &derive.input.vis, &generics.where_clause);
    fields.iter_mut().zip(types).for_each(|(field, ty)| field.ty = parse_quote!(#ty));
    let body = if let Fields::Named(_) = fields { quote!(#bounds #fields) } else { quote!(#fields #bounds;) };
    let doc = format!("A form of [`{}`].", derive.input.ident);
    Ok(quote!(#[doc = #doc] #[allow(dead_code)] #derives #visibility struct #name #generics #body))
}

/// The item and the implementation for the struct `name`, whose fields have these types.
fn form(derive: &Derive, name: &Ident, reader: &Ident, types: &[Tokens], derives: &Tokens) -> Result<Tokens> {
    let (Derive { input, krate }, item) = (derive, format_ident!("{name}Item"));
    let (ecs, all) = (quote!(#krate::ecs), pairs(types));
    let (all, mut with_lifetimes) = (quote!(<#all as #ecs::query::QueryData>), input.generics.clone());
    with_lifetimes.params.insert(0, parse_quote!('__s));
    with_lifetimes.params.insert(0, parse_quote!('__w));
    let items: Vec<_> =
        types.iter().map(|ty| quote!(<#ty as #ecs::query::QueryData>::Item<'__w, '__s>)).collect();
    let declared = declare(derive, &item, &with_lifetimes, &items, derives)?;

    let values: Vec<_> =
        (0..types.len()).map(|place| format_ident!("field_{place}", span = Span::mixed_site())).collect();
    let (pattern, members): (_, Vec<_>) = (pairs(&values), derive.fields()?.members().collect());
    let (made, common) = (quote!(#item { #(#members: #values),* }), common(&ecs, &all));
    let ((parameters, arguments, bounds), (_, item_arguments, _)) =
        (input.generics.split_for_impl(), with_lifetimes.split_for_impl());
    Ok(quote! {
        #declared

        #[automatically_derived]
        impl #parameters #ecs::query::QueryData for #name #arguments #bounds {
            type Item<'__w, '__s> = #item #item_arguments;
            type ReadOnly = #reader #arguments;
            type Maybe = #all::Maybe;
            type Present = #all::Present;
            type Choice = #all::Choice;
            const WRITES: bool = #all::WRITES;
            #common
            #[inline(always)]
            fn item<'__w, '__s>(fetch: Self::Fetch<'__w>, raw: #krate::polyecs::QueryItem<'__w, Self::Raw>, record: #ecs::world::Record) -> Self::Item<'__w, '__s> {
                let #pattern = #all::item(fetch, raw, record);
                #made
            }
            #[inline(always)]
            fn maybe<'__w, '__s>(
                fetch: Self::Fetch<'__w>,
                raw: #krate::polyecs::QueryItem<'__w, Self::Maybe>,
                record: #ecs::world::Record,
            ) -> ::core::option::Option<Self::Item<'__w, '__s>> {
                let #pattern = #all::maybe(fetch, raw, record)?;
                ::core::option::Option::Some(#made)
            }
            fn find<'__a, __T: #ecs::component::Component>(item: &'__a Self::Item<'_, '_>) -> ::core::option::Option<&'__a __T> {
                ::core::option::Option::None #(.or_else(|| <#types as #ecs::query::QueryData>::find(&item.#members)))*
            }
        }
    })
}
