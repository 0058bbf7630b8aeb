//! `#[derive(Component)]` and `#[derive(Resource)]`.

use proc_macro2::TokenStream;
use quote::quote;

use crate::{
    emit,
    model::{Derive, Derived, Requirement},
    parse,
};

pub fn expand(kind: Derived, input: TokenStream) -> TokenStream {
    let (derive, error) = match parse::derive(input) {
        Ok(parsed) => parsed,
        Err(error) => return error.into_compile_error(),
    };

    let (krate, private, name) = (&derive.krate, derive.krate.private(), &derive.input.ident);
    let bound = if kind == Derived::Component { quote!(#krate::Component) } else { quote!(#krate::Resource) };
    let (requirements, requirement_error) = match requirements(kind, &derive) {
        Ok(items) => (items, None),
        Err(error) => (None, Some(error.into_compile_error())),
    };
    let ours = derive.implement(bound, quote!(type __Native = Self; type __Plain = Self; #requirements));
    let exclusive = derive.implement(quote!(#private::DeriveComponentOrResourceNotBoth), quote!());
    let theirs = emit::library_impls(kind, &derive);

    let check =
        (!derive.is_generic()).then(|| quote!(const _: () = #private::assert_thread_safe::<#name>();));
    quote!(#error #requirement_error #ours #exclusive #check #theirs)
}

/// The items of `Component` for a `#[require]`.
fn requirements(kind: Derived, derive: &Derive) -> syn::Result<Option<TokenStream>> {
    if kind == Derived::Resource || !derive.has_requirements() {
        return Ok(None);
    }
    let (private, all) = (derive.krate.private(), parse::requirements(&derive.input.attrs)?);
    if let Some(own) = all.iter().find(|it| it.ty.is_ident(&derive.input.ident) || it.ty.is_ident("Self")) {
        return Err(syn::Error::new_spanned(&own.ty, "a component cannot require itself; remove this"));
    }
    let additions = all.iter().map(|Requirement { ty, value }| match value {
        Some(value) => quote!(__required.add::<#ty>(|| ::core::convert::Into::into(#value));),
        None => quote!(__required.add::<#ty>(<#ty as ::core::default::Default>::default);),
    });
    Ok(Some(quote! {
        const __REQUIRES: ::core::primitive::bool = true;

        fn __require<__R: #private::Require>(__required: &mut __R) { #(#additions)* }
    }))
}

pub fn expand_for_libraries(kind: Derived, input: TokenStream) -> TokenStream {
    parse::derive(input)
        .map_or_else(syn::Error::into_compile_error, |(derive, _)| emit::library_impls(kind, &derive))
}
