//! `#[cfg]` on a parameter. The compiler leaves it in place for an attribute macro, which cannot
//! evaluate it, so the function is emitted both ways and the compiler keeps one.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{
    Attribute, FnArg, GenericParam, ItemFn, Meta, Signature, Token, parse::ParseStream, parse_quote,
    punctuated::Punctuated,
};

use crate::model::Crate;

/// Settles the first conditional attribute of a parameter or a generic one, if any. `#[system]` then runs again.
pub fn split(function: &ItemFn, options: &TokenStream, krate: &Crate) -> Option<TokenStream> {
    let is_conditional =
        |attribute: &Attribute| ["cfg", "cfg_attr"].iter().any(|name| attribute.path().is_ident(name));
    let (parameter, place, attribute) =
        lists(&mut function.clone()).enumerate().find_map(|(parameter, list)| {
            let place = list.iter().position(is_conditional)?;
            Some((parameter, place, list[place].clone()))
        })?;
    // The compiler reports a malformed one.
    let (condition, attributes) = attribute.parse_args_with(condition_and_attributes).ok()?;

    let replaced_by = |replacement: Vec<Attribute>| {
        let mut function = function.clone();
        lists(&mut function).nth(parameter).map(|list| list.splice(place..=place, replacement).count());
        function
    };
    let (when_true, mut when_false) = (replaced_by(attributes), replaced_by(Vec::new()));
    if attribute.path().is_ident("cfg") {
        let Signature { generics, inputs, .. } = &mut when_false.sig;
        match parameter.checked_sub(generics.params.len()) {
            None => remove(&mut generics.params, parameter),
            Some(input) => remove(inputs, input),
        }
    }
    Some(quote! {
        #[cfg(#condition)] #[#krate::system(#options)] #when_true
        #[cfg(not(#condition))] #[#krate::system(#options)] #when_false
    })
}

/// The attributes of each generic parameter, and then of each parameter.
fn lists(function: &mut ItemFn) -> impl Iterator<Item = &mut Vec<Attribute>> {
    let generic = function.sig.generics.params.iter_mut().map(|parameter| match parameter {
        GenericParam::Lifetime(parameter) => &mut parameter.attrs,
        GenericParam::Type(parameter) => &mut parameter.attrs,
        GenericParam::Const(parameter) => &mut parameter.attrs,
    });
    generic.chain(function.sig.inputs.iter_mut().map(|input| match input {
        FnArg::Receiver(input) => &mut input.attrs,
        FnArg::Typed(input) => &mut input.attrs,
    }))
}

fn remove<T>(list: &mut Punctuated<T, Token![,]>, place: usize) {
    let all = std::mem::take(list).into_iter().enumerate();
    list.extend(all.filter(|(index, _)| *index != place).map(|(_, kept)| kept));
}

fn condition_and_attributes(input: ParseStream<'_>) -> syn::Result<(TokenStream, Vec<Attribute>)> {
    let mut condition = TokenStream::new();
    while !input.is_empty() && input.parse::<Option<Token![,]>>()?.is_none() {
        condition.extend([input.parse::<proc_macro2::TokenTree>()?]);
    }
    let metas = Punctuated::<Meta, Token![,]>::parse_terminated(input)?;
    Ok((condition, metas.iter().map(|meta| parse_quote!(#[#meta])).collect()))
}
