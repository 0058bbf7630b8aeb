//! The impls of a deprecated system, which have to name it without a warning.
//!
//! A crate may forbid `allow(deprecated)`, but the lint leaves alone whatever a derive writes. So they pass
//! through one.

use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use quote::quote;
use syn::DeriveInput;

use crate::model::{Crate, lints};

/// Attributes for the system's type, which emit the impls beside it.
pub fn attributes(krate: &Crate, function: &Ident, impls: &TokenStream) -> TokenStream {
    let private = krate.private();
    quote!(#[derive(#private::DeprecatedSystem)] #[polyecs_impls(#function #impls)])
}

pub fn expand(input: TokenStream) -> TokenStream {
    let Ok(DeriveInput { attrs, ident, .. }) = syn::parse2(input) else { return TokenStream::new() };
    let lists = attrs.iter().filter_map(|attribute| attribute.meta.require_list().ok());
    let mut tokens =
        lists.filter(|list| list.path.is_ident("polyecs_impls")).flat_map(|list| list.tokens.clone());
    let Some(TokenTree::Ident(function)) = tokens.next() else { return TokenStream::new() };
    quiet(tokens.collect(), [&function, &ident])
}

fn quiet(tokens: TokenStream, names: [&Ident; 2]) -> TokenStream {
    let convert = |token| match token {
        TokenTree::Ident(name) if names.contains(&&name) => lints::quiet(&name).into(),
        TokenTree::Group(group) => {
            let mut converted = Group::new(group.delimiter(), quiet(group.stream(), names));
            converted.set_span(group.span());
            converted.into()
        }
        other => other,
    };
    tokens.into_iter().map(convert).collect()
}
