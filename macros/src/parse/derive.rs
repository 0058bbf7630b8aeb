//! From a derive's input to the model.

use proc_macro2::TokenStream;
use syn::{Attribute, DeriveInput};

use crate::model::{Crate, Derive};

/// After a bad option it still succeeds, with the error to emit, so that uses of the type add none.
pub fn derive(input: TokenStream) -> syn::Result<(Derive, Option<TokenStream>)> {
    let input: DeriveInput = syn::parse2(input)?;
    let (krate, error) = match parse_crate(&input.attrs) {
        Ok(krate) => (krate, None),
        Err(error) => (None, Some(error.into_compile_error())),
    };
    Ok((Derive { krate: krate.unwrap_or_else(Crate::from_manifest), input }, error))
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
