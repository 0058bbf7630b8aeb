//! What a backend supplies to the macros.

use proc_macro2::TokenStream;

use super::site::{Library, RowLoop, Site};
use crate::model::{Derive, Derived};

pub struct Emitter {
    pub library: Library,
    /// The loop in the library's own types. Without one, and for `filter(..)`, the loop goes over a view.
    pub native_loop: Option<fn(&Site<'_>) -> RowLoop>,
    /// The impls of the library's own traits.
    pub derive: Option<fn(Derived, &Derive) -> TokenStream>,
}

impl Emitter {
    /// That of a backend with no types or traits of its own.
    pub const fn plain(feature: &'static str, marker: &'static str) -> Self {
        Self { library: Library::plain(feature, marker), native_loop: None, derive: None }
    }
}
