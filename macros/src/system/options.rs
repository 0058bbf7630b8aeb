//! What stands between the brackets of `#[system(..)]`.

use proc_macro2::{Ident, Span, TokenStream};
use quote::ToTokens;
use syn::{
    Error, Token, Type,
    ext::IdentExt,
    meta::ParseNestedMeta,
    parse::{ParseStream, Parser},
    spanned::Spanned,
    token,
};

use crate::{backends, krate::Crate};

pub struct Options {
    pub with: Vec<Type>,
    pub without: Vec<Type>,
    pub parallel: Option<Span>,
    pub backends: Option<Vec<&'static str>>,
    pub name: Option<Ident>,
    pub krate: Crate,
}

impl Options {
    /// Also gives the options before a bad one, as the fallback needs `name` and `crate`.
    pub fn parse(tokens: TokenStream) -> (Self, syn::Result<()>) {
        let mut options = Self {
            with: Vec::new(),
            without: Vec::new(),
            parallel: None,
            backends: None,
            name: None,
            krate: Crate::from_manifest(),
        };
        let mut seen = Vec::new();
        let result = syn::meta::parser(|option| options.add(&option, &mut seen)).parse2(tokens);
        (options, result)
    }

    fn add(&mut self, option: &ParseNestedMeta<'_>, seen: &mut Vec<String>) -> syn::Result<()> {
        let name = option.path.to_token_stream().to_string();
        if seen.contains(&name) && !matches!(name.as_str(), "with" | "without") {
            return Err(option.error(format!("`{name}` is given twice; keep one")));
        }
        match name.as_str() {
            "with" => self.with.extend(list(option, "with(Component, ..)", |input| input.parse::<Type>())?),
            "without" => {
                self.without.extend(list(option, "without(Component, ..)", |input| input.parse::<Type>())?)
            }
            "backends" => self.backends = Some(list(option, "backends(bevy, ..)", backend)?),
            "parallel" if option.input.is_empty() || option.input.peek(Token![,]) => {
                self.parallel = Some(option.path.span())
            }
            "parallel" => return Err(option.error("`parallel` takes no value; write it alone")),
            "name" => {
                let expected = |_| option.error("expected `name = TypeName`");
                self.name = Some(option.value().and_then(|value| value.parse()).map_err(expected)?);
            }
            "crate" => self.krate = Crate::from_option(option)?,
            _ => {
                let known =
                    "`with(..)`, `without(..)`, `parallel`, `backends(..)`, `name = ..` and `crate = ..`";
                return Err(option.error(format!("unknown option `{name}`; `#[system]` takes {known}")));
            }
        }
        seen.push(name);
        Ok(())
    }
}

fn list<T>(
    option: &ParseNestedMeta<'_>,
    form: &str,
    item: fn(ParseStream<'_>) -> syn::Result<T>,
) -> syn::Result<Vec<T>> {
    let expected = || Error::new_spanned(&option.path, format!("expected `{form}`"));
    if !option.input.peek(token::Paren) {
        return Err(expected());
    }
    let content;
    syn::parenthesized!(content in option.input);
    let items: Vec<T> = content.parse_terminated(item, Token![,])?.into_iter().collect();
    if items.is_empty() { Err(expected()) } else { Ok(items) }
}

fn backend(input: ParseStream<'_>) -> syn::Result<&'static str> {
    let name = input.call(Ident::parse_any)?;
    let mut features = backends::ALL.iter().map(|backend| backend.feature());
    let known = features.clone().collect::<Vec<_>>().join("`, `");
    features.find(|feature| name == feature).ok_or_else(|| {
        Error::new(name.span(), format!("unknown backend `{name}`; the backends are `{known}`"))
    })
}
