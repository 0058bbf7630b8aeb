//! `#[derive(Component)]` and `#[derive(Resource)]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Attribute, Data, DeriveInput};

use crate::{backends, krate::Crate};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Component,
    Resource,
}

/// The type that a derive is on.
pub struct Derive {
    pub krate: Crate,
    pub input: DeriveInput,
}

impl Derive {
    /// After a bad option it still succeeds, with the error to emit, so that uses of the type add none.
    pub fn parse(input: TokenStream) -> syn::Result<(Self, Option<TokenStream>)> {
        let input: DeriveInput = syn::parse2(input)?;
        let (krate, error) = match parse_crate(&input.attrs) {
            Ok(krate) => (krate, None),
            Err(error) => (None, Some(error.into_compile_error())),
        };
        Ok((Self { krate: krate.unwrap_or_else(Crate::from_manifest), input }, error))
    }

    /// `impl $bound for Type { $items }`, with the type's generics.
    pub fn implement(&self, bound: TokenStream, items: TokenStream) -> TokenStream {
        let name = &self.input.ident;
        let (parameters, arguments, where_clause) = self.input.generics.split_for_impl();
        let predicates = where_clause.iter().flat_map(|clause| &clause.predicates);
        // The compiler assumes a `for` bound, so a type that fails it gets one error, not one per impl.
        let where_clause = quote! {
            where #(#predicates,)* for<'__a> Self: ::core::marker::Send + ::core::marker::Sync + 'static
        };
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
    let (derive, error) = match Derive::parse(input) {
        Ok(parsed) => parsed,
        Err(error) => return error.into_compile_error(),
    };

    let (krate, private, name) = (&derive.krate, derive.krate.private(), &derive.input.ident);
    let bound = if kind == Kind::Component { quote!(#krate::Component) } else { quote!(#krate::Resource) };
    let ours = derive.implement(
        bound,
        quote!(
            type __Native = Self;
        ),
    );
    let exclusive = derive.implement(quote!(#private::DeriveComponentOrResourceNotBoth), quote!());
    let theirs = backends::ALL
        .iter()
        .map(|backend| backends::if_enabled(*backend, krate, backend.derive(kind, &derive)));

    let check =
        (!derive.is_generic()).then(|| quote!(const _: () = #private::assert_thread_safe::<#name>();));
    quote!(#error #ours #exclusive #check #(#theirs)*)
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
