//! The names that generated code declares.

use proc_macro2::{Ident, Span};
use syn::ext::IdentExt;

/// `movement` and `movement_system` both give `MovementSystem`.
pub fn type_name(function: &Ident) -> Ident {
    let mut name = String::new();
    for word in function.unraw().to_string().split('_') {
        let mut letters = word.chars();
        name.extend(letters.next().into_iter().flat_map(char::to_uppercase).chain(letters));
    }
    if !name.ends_with("System") {
        name.push_str("System");
    }
    // After `_`, a name may go on with what cannot start one, as in `_2d`.
    if !name.starts_with(char::is_alphabetic) {
        name.insert(0, '_');
    }
    Ident::new(&name, Span::call_site().located_at(function.span()))
}

/// Gives out variable names. They are hygienic, and also distinct from each other and from the
/// function, so that the text that `cargo expand` prints means the same.
pub struct Variables(Vec<String>);

impl Variables {
    pub fn new(function: &Ident) -> Self {
        Self(vec![function.unraw().to_string()])
    }

    pub fn fresh(&mut self, wanted: &str) -> Ident {
        let mut name = wanted.to_owned();
        // Parsing fails for a keyword, which the user wrote as a raw identifier.
        while self.0.contains(&name) || syn::parse_str::<Ident>(&name).is_err() || name == "gen" {
            name.push('_');
        }
        let ident = Ident::new(&name, Span::mixed_site());
        self.0.push(name);
        ident
    }
}
