//! The input of a derive.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::{Attribute, Data, DeriveInput, Path};

use super::{Crate, lints};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Derived {
    Component,
    Resource,
}

/// One entry of a `#[require]`.
pub struct Requirement {
    pub ty: Path,
    /// `None` for its default.
    pub value: Option<TokenStream>,
}

/// The type that a derive is on.
pub struct Derive {
    pub krate: Crate,
    /// That of `pattern = ..`, which only `derive(Message)` uses.
    pub pattern: Option<Ident>,
    /// Its name is [`lints::quiet`].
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
        let allowed = self.allowances();
        quote! {
            #[automatically_derived]
            #(#allowed)*
            impl #parameters #bound for #name #arguments #where_clause { #items }
        }
    }

    /// Those of the type and of its fields.
    pub fn allowances(&self) -> Vec<Attribute> {
        let fields = match &self.input.data {
            Data::Struct(data) => Some(&data.fields),
            _ => None,
        };
        lints::allowances(
            self.input.attrs.iter().chain(fields.into_iter().flatten().flat_map(|field| &field.attrs)),
        )
    }

    pub fn has_requirements(&self) -> bool {
        self.input.attrs.iter().any(|attribute| attribute.path().is_ident("require"))
    }

    pub fn is_generic(&self) -> bool {
        !self.input.generics.params.is_empty()
    }

    /// Whether it is a struct without fields.
    pub fn is_tag(&self) -> bool {
        matches!(&self.input.data, Data::Struct(data) if data.fields.is_empty())
    }
}
