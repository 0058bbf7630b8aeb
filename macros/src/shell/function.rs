//! The user's function, on its way in and out.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::{ToTokens, format_ident};
use syn::{Attribute, Expr, FnArg, ItemFn, Meta, PatType, Stmt, Type, parse_quote};

use crate::{
    model::types::{Named, bare},
    parse::marker,
};

/// A body that does not parse stays as its tokens. The compiler has reported that, and the system needs only the signature.
pub fn parse(item: TokenStream) -> syn::Result<ItemFn> {
    syn::parse2(item.clone()).or_else(|error| {
        let mut tokens: Vec<_> = item.into_iter().collect();
        let Some(TokenTree::Group(body)) = tokens.pop() else { return Err(error) };
        let mut empty = proc_macro2::Group::new(Delimiter::Brace, TokenStream::new());
        empty.set_span(body.span());
        tokens.push(empty.into());
        let function = syn::parse2::<ItemFn>(tokens.into_iter().collect()).ok();
        let mut function = function.filter(|_| body.delimiter() == Delimiter::Brace).ok_or(error)?;
        function.block.stmts.push(Stmt::Expr(Expr::Verbatim(body.stream()), None));
        Ok(function)
    })
}

/// Leaves the function as written, but for our markers and some attributes.
pub fn finish(mut function: ItemFn) -> TokenStream {
    // A system has no choice but to take components by reference.
    let mut lints = vec!["trivially_copy_pass_by_ref"];
    for input in &mut function.sig.inputs {
        if let FnArg::Typed(parameter) = input {
            lints.extend(bad_advice(parameter));
            parameter.attrs.retain(|attribute| marker(attribute).is_none());
        }
    }
    lints.sort_unstable();
    lints.dedup();
    let lints = lints.iter().map(|lint| format_ident!("{lint}"));
    ask_for_inlining(&mut function.attrs);
    function.attrs.push(parse_quote!(#[allow(#(clippy::#lints),*)]));
    function.into_token_stream()
}

/// Clippy's lints that would have this parameter take another type. They are allowed only where they could apply, as a
/// crate may forbid them.
fn bad_advice(parameter: &PatType) -> &'static [&'static str] {
    let (ty, is_reference) = match bare(&parameter.ty) {
        Type::Reference(reference) => (&*reference.elem, true),
        Type::Tuple(_) => return &["needless_pass_by_value"],
        ty => (ty, false),
    };
    let Some(named) = Named::of(ty) else { return &[] };
    match (named.name.as_str(), is_reference) {
        ("String" | "Vec" | "PathBuf" | "Cow", true) => &["ptr_arg"],
        ("Box", true) => &["borrowed_box"],
        ("Option", true) => &["ref_option"],
        ("Option", false) => &["borrowed_box", "needless_pass_by_value"],
        ("Mut", false) => &["needless_pass_by_value"],
        _ => &[],
    }
}

/// Each backend and each vector width is one more call site. Left to itself, the optimiser inlines less the
/// more there are, so that a backend's speed would depend on which others are on. A debug build is spared
/// the copies.
fn ask_for_inlining(attributes: &mut Vec<Attribute>) {
    attributes.retain(|attribute| !matches!(&attribute.meta, Meta::Path(path) if path.is_ident("inline")));
    let has = |name| attributes.iter().any(|attribute| attribute.path().is_ident(name));
    if has("inline") {
        return;
    }
    // The compiler refuses `inline(always)` beside `target_feature`.
    if has("cold") || has("target_feature") {
        return attributes.push(parse_quote!(#[inline]));
    }
    attributes.push(parse_quote!(#[cfg_attr(debug_assertions, inline)]));
    attributes.push(parse_quote!(#[cfg_attr(not(debug_assertions), inline(always))]));
}
