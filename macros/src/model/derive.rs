//! The input of a derive.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput};

use super::Crate;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Derived {
    Component,
    Resource,
}

/// The type that a derive is on.
pub struct Derive {
    pub krate: Crate,
    pub input: DeriveInput,
}

impl Derive {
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
