//! `#[require(..)]`, in the forms that bevy takes.

use proc_macro2::{Group, TokenStream};
use quote::{ToTokens, quote};
use syn::{Attribute, Expr, Path, Token, parse::ParseStream, punctuated::Punctuated, token};

use crate::model::Requirement;

pub fn requirements(attributes: &[Attribute]) -> syn::Result<Vec<Requirement>> {
    let mut all = Vec::<Requirement>::new();
    for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("require")) {
        let list =
            |input: ParseStream<'_>| Punctuated::<_, Token![,]>::parse_terminated_with(input, requirement);
        for requirement in attribute.parse_args_with(list)? {
            let name = requirement.ty.to_token_stream().to_string();
            if all.iter().any(|earlier| earlier.ty.to_token_stream().to_string() == name) {
                return Err(syn::Error::new_spanned(
                    requirement.ty,
                    format!("`{name}` is required twice; keep one"),
                ));
            }
            all.push(requirement);
        }
    }
    Ok(all)
}

fn requirement(input: ParseStream<'_>) -> syn::Result<Requirement> {
    let path: Path = input.parse()?;
    if input.parse::<Option<Token![=]>>()?.is_some() {
        return Ok(Requirement { ty: path, value: Some(input.parse::<Expr>()?.into_token_stream()) });
    }
    let fields =
        (input.peek(token::Paren) || input.peek(token::Brace)).then(|| input.parse::<Group>()).transpose()?;
    // Only its case tells a type's function, constant or variant from a module's type.
    let mut capitals =
        path.segments.iter().rev().map(|it| it.ident.to_string().starts_with(char::is_uppercase));
    let is_member = match (capitals.next(), capitals.next()) {
        (Some(true), Some(before)) => before,
        (_, before) => before.is_some() && fields.is_some(),
    };
    let value = (is_member || fields.is_some()).then(|| {
        let path = with_turbofish(path.clone());
        quote!(#path #fields)
    });
    let segments = path.segments.iter().take(path.segments.len() - usize::from(is_member)).cloned().collect();
    Ok(Requirement { ty: Path { segments, ..path }, value })
}

/// A type's path, as an expression has to spell it.
fn with_turbofish(mut path: Path) -> TokenStream {
    for segment in &mut path.segments {
        if let syn::PathArguments::AngleBracketed(arguments) = &mut segment.arguments {
            arguments.colon2_token.get_or_insert_default();
        }
    }
    path.into_token_stream()
}
