//! Generated code repeats the user's names and types, and must not set off a lint that the user's item does not.

use proc_macro2::{Ident, Span};
use syn::{Attribute, Meta, Token, VisRestricted, Visibility, parse_quote, punctuated::Punctuated};

/// The same name, as a macro's. Most lints leave a macro's names alone, and `deprecated` those of a derive.
/// An `allow` would do too, but a crate may forbid one.
pub fn quiet(name: &Ident) -> Ident {
    let mut name = name.clone();
    name.set_span(Span::call_site().located_at(name.span()));
    name
}

/// As [`quiet`], for the word at which an item starts.
pub fn quiet_visibility(visibility: &Visibility) -> Visibility {
    let mut visibility = visibility.clone();
    if let Visibility::Public(word) | Visibility::Restricted(VisRestricted { pub_token: word, .. }) =
        &mut visibility
    {
        word.span = Span::call_site();
    }
    visibility
}

/// An `allow` for every lint that these attributes lower. The user's own item still warns, or meets its `expect`.
pub fn allowances<'a>(attributes: impl IntoIterator<Item = &'a Attribute>) -> Vec<Attribute> {
    let allowance = |attribute: &Attribute| {
        let level = ["allow", "expect", "warn"].into_iter().find(|level| attribute.path().is_ident(level))?;
        let lints = attribute.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated).ok()?;
        // Code that may be dead counts as used, and so would the user's item that it names.
        let keeps_alive = |lint: &Meta| ["dead_code", "unused"].iter().any(|name| lint.path().is_ident(name));
        let lints: Vec<_> = lints.iter().filter(|lint| level == "allow" || !keeps_alive(lint)).collect();
        lints.iter().any(|lint| matches!(lint, Meta::Path(_))).then(|| parse_quote!(#[allow(#(#lints),*)]))
    };
    attributes.into_iter().filter_map(allowance).collect()
}
