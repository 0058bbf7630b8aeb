//! What can be told of a type from its tokens.

use quote::ToTokens;
use syn::{GenericArgument, Lifetime, PathArguments, Type, ext::IdentExt};

/// A type as text, for comparing and for messages.
pub fn text(ty: &Type) -> String {
    let spaced = bare(ty).to_token_stream().to_string();
    [" :: ", ":: ", " <", "< ", " >", " ,"].iter().fold(spaced, |text, gap| text.replace(gap, gap.trim()))
}

/// It may be a user's own `Foreign`, so this can only choose between ways that work for any type.
pub fn is_spelt_foreign(ty: &Type) -> bool {
    Named::matching(ty, "Foreign", 1).is_some()
}

/// Looks through brackets, and through the invisible ones around a `macro_rules` `$ty`.
pub fn bare(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => bare(&group.elem),
        Type::Paren(paren) => bare(&paren.elem),
        ty => ty,
    }
}

/// A path's last name, with what stands in its angle brackets.
pub struct Named<'a> {
    pub name: String,
    pub lifetimes: Vec<&'a Lifetime>,
    pub types: Vec<&'a Type>,
}

impl<'a> Named<'a> {
    pub fn of(ty: &'a Type) -> Option<Self> {
        let Type::Path(path) = bare(ty) else { return None };
        let last = path.path.segments.last().filter(|_| path.qself.is_none())?;
        let mut named =
            Self { name: last.ident.unraw().to_string(), lifetimes: Vec::new(), types: Vec::new() };
        if let PathArguments::AngleBracketed(brackets) = &last.arguments {
            for argument in &brackets.args {
                match argument {
                    GenericArgument::Lifetime(lifetime) => named.lifetimes.push(lifetime),
                    GenericArgument::Type(ty) => named.types.push(ty),
                    _ => return None,
                }
            }
        }
        Some(named)
    }

    /// The type if it is `name` with this many type arguments.
    pub fn matching(ty: &'a Type, name: &str, types: usize) -> Option<Self> {
        Self::of(ty).filter(|named| named.name == name && named.types.len() == types)
    }
}
