//! `#[derive(Component)]` and `#[derive(Resource)]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Attribute, Data, DeriveInput, parse_quote};

use crate::{backends, krate::Crate};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Component,
    Resource,
}

/// The type that a derive is on.
pub struct Derive {
    pub krate: Crate,
    input: DeriveInput,
}

impl Derive {
    /// `impl $bound for Type { $items }`, with the type's generics.
    pub fn implement(&self, bound: TokenStream, items: TokenStream) -> TokenStream {
        let name = &self.input.ident;
        let (parameters, arguments, where_clause) = self.input.generics.split_for_impl();
        quote! {
            #[automatically_derived]
            impl #parameters #bound for #name #arguments #where_clause { #items }
        }
    }

    pub fn is_generic(&self) -> bool {
        !self.input.generics.params.is_empty()
    }

    /// Whether it is a struct without fields.
    pub fn is_tag(&self) -> bool {
        matches!(&self.input.data, Data::Struct(data) if data.fields.is_empty())
    }
}

pub fn expand(kind: Kind, input: TokenStream) -> TokenStream {
    let mut input: DeriveInput = match syn::parse2(input) {
        Ok(input) => input,
        Err(error) => return error.into_compile_error(),
    };
    // After a bad option the impls still come, so that uses of the type add no errors.
    let (krate, error) = match parse_crate(&input.attrs) {
        Ok(krate) => (krate, None),
        Err(error) => (None, Some(error.into_compile_error())),
    };
    if !input.generics.params.is_empty() {
        let bound = parse_quote!(Self: ::core::marker::Send + ::core::marker::Sync + 'static);
        input.generics.make_where_clause().predicates.push(bound);
    }
    let derive = Derive { krate: krate.unwrap_or_else(Crate::from_manifest), input };

    let krate = &derive.krate;
    let private = krate.private();
    let (bound, name) = match kind {
        Kind::Component => (quote!(#krate::Component), "Component"),
        Kind::Resource => (quote!(#krate::Resource), "Resource"),
    };
    let ours = derive.implement(
        bound,
        quote!(
            type __Native = Self;
        ),
    );
    let exclusive = derive.implement(
        quote!(#private::ComponentOrResource),
        quote!(const DERIVE: &'static ::core::primitive::str = #name;),
    );
    let theirs = backends::ALL
        .iter()
        .map(|backend| backends::if_enabled(*backend, krate, backend.derive(kind, &derive)));
    quote!(#error #ours #exclusive #(#theirs)*)
}

fn parse_crate(attributes: &[Attribute]) -> syn::Result<Option<Crate>> {
    let mut krate = None;
    for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("polyecs")) {
        attribute.parse_nested_meta(|option| {
            if !option.path.is_ident("crate") {
                return Err(option.error("unknown option; the only one is `crate = path::to::polyecs`"));
            }
            krate = Some(Crate::from_option(&option)?);
            Ok(())
        })?;
    }
    Ok(krate)
}
