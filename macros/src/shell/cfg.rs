//! `#[cfg]` on a parameter. The compiler leaves it in place for an attribute macro, which cannot
//! evaluate it, so the function is emitted both ways and the compiler keeps one.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Attribute, FnArg, ItemFn, Meta, Token, parse::ParseStream, parse_quote, punctuated::Punctuated};

use crate::model::Crate;

/// Settles the first conditional attribute of a parameter, if any. `#[system]` then runs again.
pub fn split(function: &ItemFn, options: &TokenStream, krate: &Crate) -> Option<TokenStream> {
    let (parameter, place, attribute) =
        function.sig.inputs.iter().enumerate().find_map(|(parameter, input)| {
            let FnArg::Typed(input) = input else { return None };
            let place = input.attrs.iter().position(|attribute| {
                ["cfg", "cfg_attr"].iter().any(|name| attribute.path().is_ident(name))
            })?;
            Some((parameter, place, &input.attrs[place]))
        })?;
    // The compiler reports a malformed one.
    let (condition, attributes) = attribute.parse_args_with(condition_and_attributes).ok()?;

    let replaced_by = |replacement: Vec<Attribute>| {
        let mut function = function.clone();
        if let FnArg::Typed(input) = &mut function.sig.inputs[parameter] {
            input.attrs.splice(place..=place, replacement);
        }
        function
    };
    let when_true = replaced_by(attributes);
    let mut when_false = replaced_by(Vec::new());
    if attribute.path().is_ident("cfg") {
        let inputs = when_false.sig.inputs.into_iter().enumerate();
        when_false.sig.inputs =
            inputs.filter(|(index, _)| *index != parameter).map(|(_, input)| input).collect();
    }
    Some(quote! {
        #[cfg(#condition)] #[#krate::system(#options)] #when_true
        #[cfg(not(#condition))] #[#krate::system(#options)] #when_false
    })
}

fn condition_and_attributes(input: ParseStream<'_>) -> syn::Result<(TokenStream, Vec<Attribute>)> {
    let mut condition = TokenStream::new();
    while !input.is_empty() && input.parse::<Option<Token![,]>>()?.is_none() {
        condition.extend([input.parse::<proc_macro2::TokenTree>()?]);
    }
    let metas = Punctuated::<Meta, Token![,]>::parse_terminated(input)?;
    Ok((condition, metas.iter().map(|meta| parse_quote!(#[#meta])).collect()))
}
