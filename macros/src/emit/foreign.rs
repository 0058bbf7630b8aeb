//! Marks the terms of a query whose types `foreign(..)` lists.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{PathArguments, Type};

use crate::model::{
    System,
    types::{Named, bare},
};

/// One term of data or of a filter, whose component is `ty`.
pub fn term(system: &System<'_>, ty: &Type, term: TokenStream) -> TokenStream {
    let private = system.options.krate.private();
    if system.is_foreign(ty) { quote!(#private::AsForeign<#term>) } else { term }
}

/// Data or a filter, as the user wrote it.
pub fn terms(system: &System<'_>, written: &Type) -> TokenStream {
    if system.foreign.is_empty() {
        return quote!(#written);
    }
    if let Type::Tuple(tuple) = bare(written) {
        let parts = tuple.elems.iter().map(|part| terms(system, part));
        return quote!((#(#parts,)*));
    }
    let choice = Named::matching(written, "Or", 1).or_else(|| Named::matching(written, "AnyOf", 1));
    if let (Some(choice), Type::Path(mut path)) = (choice, bare(written).clone()) {
        let parts = terms(system, choice.types[0]);
        if let Some(last) = path.path.segments.last_mut() {
            last.arguments = PathArguments::None;
        }
        return quote!(#path<#parts>);
    }
    component(written).map_or(quote!(#written), |ty| term(system, ty, quote!(#written)))
}

fn component(term: &Type) -> Option<&Type> {
    if let Type::Reference(reference) = bare(term) {
        return Some(&reference.elem);
    }
    let named = Named::of(term)?;
    match (named.name.as_str(), named.types.as_slice()) {
        ("Option", [inner]) => component(inner),
        ("Mut" | "Has" | "With" | "Without" | "Added" | "Written" | "Changed", [ty]) => Some(ty),
        _ => None,
    }
}
