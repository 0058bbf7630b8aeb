//! What stands between the brackets of `#[system(..)]`.

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::{
    Error, Token, Type,
    ext::IdentExt,
    meta::ParseNestedMeta,
    parse::{ParseStream, Parser},
    spanned::Spanned,
    token,
};

use crate::model::{Crate, Options};

/// Also gives the options before a bad one, as the fallback needs `name` and `crate`.
pub fn options(tokens: TokenStream, backends: &[&'static str]) -> (Options, syn::Result<()>) {
    let mut options = Options::none(Crate::from_manifest());
    let mut seen = Vec::new();
    let result = syn::meta::parser(|option| add(&mut options, &option, &mut seen, backends)).parse2(tokens);
    (options, result)
}

fn add(
    options: &mut Options,
    option: &ParseNestedMeta<'_>,
    seen: &mut Vec<String>,
    backends: &[&'static str],
) -> syn::Result<()> {
    let name = option.path.to_token_stream().to_string();
    if seen.contains(&name) && !matches!(name.as_str(), "with" | "without" | "filter" | "foreign") {
        return Err(option.error(format!("`{name}` is given twice; keep one")));
    }
    match name.as_str() {
        "with" => options.with.extend(list(option, "with(Component, ..)", |input| input.parse::<Type>())?),
        "without" => {
            options.without.extend(list(option, "without(Component, ..)", |input| input.parse::<Type>())?)
        }
        "filter" => options
            .filters
            .extend(list(option, "filter(With<Component>, ..)", |input| input.parse::<Type>())?),
        "foreign" => {
            options.foreign.extend(list(option, "foreign(Type, ..)", |input| input.parse::<Type>())?)
        }
        "backends" => {
            let names = list(option, "backends(bevy, ..)", Ident::parse_any)?;
            options.backends =
                Some(names.iter().map(|name| backend(name, backends)).collect::<syn::Result<_>>()?);
        }
        "parallel" | "ordered" if !option.input.is_empty() && !option.input.peek(Token![,]) => {
            return Err(option.error(format!("`{name}` takes no value; write it alone")));
        }
        "parallel" => options.parallel = Some(option.path.span()),
        "ordered" => options.ordered = true,
        "name" => {
            let expected = |_| option.error("expected `name = TypeName`");
            options.name = Some(option.value().and_then(|value| value.parse()).map_err(expected)?);
        }
        "crate" => options.krate = Crate::from_option(option)?,
        _ => {
            let known = "`with(..)`, `without(..)`, `filter(..)`, `foreign(..)`, `parallel`, `ordered`, `backends(..)`, `name = ..` and `crate = ..`";
            return Err(option.error(format!("unknown option `{name}`; `#[system]` takes {known}")));
        }
    }
    seen.push(name);
    Ok(())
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

fn backend(name: &Ident, backends: &[&'static str]) -> syn::Result<&'static str> {
    backends.iter().copied().find(|feature| name == feature).ok_or_else(|| {
        Error::new(
            name.span(),
            format!("unknown backend `{name}`; the backends are `{}`", backends.join("`, `")),
        )
    })
}
