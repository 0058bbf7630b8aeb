//! `#[derive(Component)]` and `#[derive(Resource)]`.

use proc_macro2::TokenStream;
use quote::quote;

use crate::{emit, model::Derived, parse};

pub fn expand(kind: Derived, input: TokenStream) -> TokenStream {
    let (derive, error) = match parse::derive(input) {
        Ok(parsed) => parsed,
        Err(error) => return error.into_compile_error(),
    };

    let (krate, private, name) = (&derive.krate, derive.krate.private(), &derive.input.ident);
    let bound = if kind == Derived::Component { quote!(#krate::Component) } else { quote!(#krate::Resource) };
    let ours = derive.implement(
        bound,
        quote!(
            type __Native = Self;
            type __Plain = Self;
        ),
    );
    let exclusive = derive.implement(quote!(#private::DeriveComponentOrResourceNotBoth), quote!());
    let theirs = emit::library_impls(kind, &derive);

    let check =
        (!derive.is_generic()).then(|| quote!(const _: () = #private::assert_thread_safe::<#name>();));
    quote!(#error #ours #exclusive #check #theirs)
}

pub fn expand_for_libraries(kind: Derived, input: TokenStream) -> TokenStream {
    parse::derive(input)
        .map_or_else(syn::Error::into_compile_error, |(derive, _)| emit::library_impls(kind, &derive))
}
