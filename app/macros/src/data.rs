//! `Bundle`, states and labels.

use proc_macro2::TokenStream as Tokens;
use quote::quote;
use syn::{Error, Pat, Path, Result, Token, parse::ParseStream, parse_quote};

use crate::{Derive, options};

pub fn bundle(derive: &Derive) -> Result<Tokens> {
    let (krate, fields) = (&derive.krate, derive.fields()?);
    let mut can_be_taken = true;
    options(&derive.input.attrs, "bundle", |key, _| {
        can_be_taken = false;
        Ok(key == "ignore_from_components")
    })?;
    let (mut members, mut types, mut ignored) = (Vec::new(), Vec::new(), Vec::new());
    for (member, field) in fields.members().zip(fields) {
        let mut is_ignored = false;
        options(&field.attrs, "bundle", |key, _| {
            is_ignored = true;
            Ok(key == "ignore")
        })?;
        if is_ignored {
            ignored.push(member);
        } else {
            members.push(member);
            types.push(&field.ty);
        }
    }
    let (ecs, path) = (quote!(#krate::ecs), quote!(ecs::bundle::Bundle));
    // Where it cannot be, it names no `unpack` of its fields, which may refuse to compile.
    let taken = match can_be_taken {
        true => {
            quote!(Self { #(#members: #krate::#path::unpack(_world, _entity),)* #(#ignored: ::core::default::Default::default(),)* })
        }
        false => quote!(::core::panic!("this bundle has `ignore_from_components`, so it cannot be taken")),
    };
    Ok(derive.implement(path.clone(), quote! {
        fn register(_components: &mut #ecs::component::Components, _ids: &mut ::std::vec::Vec<#ecs::component::ComponentId>) {
            #(<#types as #krate::#path>::register(_components, _ids);)*
        }
        #[inline]
        fn pack(self, _parcel: &mut #ecs::bundle::Parcel) {
            #(#krate::#path::pack(self.#members, _parcel);)*
        }
        #[inline]
        fn unpack(_world: &mut #ecs::world::World, _entity: #ecs::entity::Entity) -> Self {
            #taken
        }
    }))
}

pub fn states(derive: &Derive) -> Result<Tokens> {
    Ok([quote!(States), quote!(FreelyMutableState)]
        .map(|name| derive.implement(quote!(state::state::#name), quote!()))
        .into_iter()
        .collect())
}

pub fn sub_states(derive: &Derive) -> Result<Tokens> {
    let attribute = (derive.input.attrs.iter().find(|attribute| attribute.path().is_ident("source")))
        .ok_or_else(|| {
            Error::new(derive.input.ident.span(), "a sub-state needs `#[source(Parent = Parent::Variant)]`")
        })?;
    let (source, pattern) = attribute.parse_args_with(|input: ParseStream<'_>| {
        let (source, _): (Path, Token![=]) = (input.parse()?, input.parse()?);
        Ok((source, Pat::parse_multi(input)?))
    })?;
    let mut all = states(derive)?;
    all.extend(derive.implement(
        quote!(state::state::SubStates),
        quote! {
            type SourceStates = #source;
            fn should_exist(source: #source) -> ::core::option::Option<Self> {
                ::core::matches!(source, #pattern).then(<Self as ::core::default::Default>::default)
            }
        },
    ));
    Ok(all)
}

pub fn label(derive: &Derive, path: Tokens) -> Tokens {
    let (krate, mut input) = (derive.krate.clone(), derive.input.clone());
    let bounds =
        parse_quote!(Self: ::core::clone::Clone + ::core::cmp::Eq + ::core::fmt::Debug + ::core::hash::Hash);
    input.generics.make_where_clause().predicates.push(bounds);
    let copy = quote! {
        fn dyn_clone(&self) -> ::std::boxed::Box<dyn #krate::#path> {
            ::std::boxed::Box::new(::core::clone::Clone::clone(self))
        }
    };
    Derive { input, krate }.implement(path, copy)
}
