//! From a derive's input to the model.

use proc_macro2::TokenStream;
use syn::{DeriveInput, meta::ParseNestedMeta};

use crate::model::{Crate, Derive, lints};

/// After a bad option it still succeeds, with the error to emit, so that uses of the type add none.
pub fn derive(input: TokenStream) -> syn::Result<(Derive, Option<TokenStream>)> {
    let mut input: DeriveInput = syn::parse2(input)?;
    input.ident = lints::quiet(&input.ident);
    let options: Vec<_> =
        input.attrs.iter().filter(|attribute| attribute.path().is_ident("polyecs")).cloned().collect();
    let mut derive = Derive { krate: Crate::from_manifest(), pattern: None, input };
    let outcome =
        options.iter().try_for_each(|options| options.parse_nested_meta(|option| add(&mut derive, &option)));
    Ok((derive, outcome.err().map(syn::Error::into_compile_error)))
}

fn add(derive: &mut Derive, option: &ParseNestedMeta<'_>) -> syn::Result<()> {
    if option.path.is_ident("crate") {
        derive.krate = Crate::from_option(option)?;
    } else if option.path.is_ident("pattern") {
        let expected = |_| option.error("expected `pattern = TypeName`");
        derive.pattern = Some(option.value().and_then(|value| value.parse()).map_err(expected)?);
    } else {
        return Err(option.error(
            "unknown option; there are `crate = path::to::polyecs` and, for a message, `pattern = TypeName`",
        ));
    }
    Ok(())
}
