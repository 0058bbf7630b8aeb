//! The path by which generated code reaches polyecs.

use proc_macro_crate::{FoundCrate, crate_name};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{LitStr, Path, meta::ParseNestedMeta};

#[derive(Clone)]
pub struct Crate(TokenStream);

impl Crate {
    /// polyecs under the name that the user's manifest gives it.
    pub fn from_manifest() -> Self {
        let name = match crate_name("polyecs") {
            Ok(FoundCrate::Name(name)) => syn::parse_str::<Ident>(&name).ok(),
            // Built without cargo, a build-dependency only, or one of our own examples.
            Ok(FoundCrate::Itself) | Err(_) => None,
        };
        let name = name.unwrap_or_else(|| Ident::new("polyecs", Span::call_site()));
        Self(quote!(::#name))
    }

    /// Reads `= path`, or `= "path"` as serde's users are used to.
    pub fn from_option(option: &ParseNestedMeta<'_>) -> syn::Result<Self> {
        let expected = |_| option.error("expected `crate = path::to::polyecs`");
        let value = option.value().map_err(expected)?;
        let path = if value.peek(LitStr) {
            value.parse::<LitStr>()?.parse_with(Path::parse_mod_style)
        } else {
            value.call(Path::parse_mod_style)
        };
        Ok(Self(path.map_err(expected)?.into_token_stream()))
    }

    /// The hidden module that supports the macros.
    pub fn private(&self) -> TokenStream {
        quote!(#self::__private)
    }
}

impl ToTokens for Crate {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.0.to_tokens(tokens);
    }
}
