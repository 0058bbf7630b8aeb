//! What a backend supplies to the macros.

use proc_macro2::TokenStream;

use super::site::{Library, Site};
use crate::model::{Derive, Derived};

pub struct Emitter {
    pub library: Library,
    /// The library's own query for a loop. Without one, and for `filter(..)`, the loop goes over a view.
    pub own_query: Option<OwnQuery>,
    /// The impls of the library's own traits.
    pub derive: Option<fn(Derived, &Derive) -> TokenStream>,
}

#[derive(Clone, Copy)]
pub struct OwnQuery {
    /// The most parts that one of the library's tuples can have.
    pub max_tuple: usize,
    /// The query's type.
    pub ty: fn(&Site<'_>) -> TokenStream,
}

impl Emitter {
    /// That of a backend with no types or traits of its own.
    pub const fn plain(feature: &'static str, marker: &'static str) -> Self {
        Self { library: Library::plain(feature, marker), own_query: None, derive: None }
    }
}
