use proc_macro2::TokenStream;
use quote::quote;

use crate::{
    emit::{emitter::Emitter, site::Library},
    model::{Derive, Derived},
};

pub const EMITTER: Emitter = Emitter {
    library: Library { has_own_traits: true, ..Library::plain("shipyard", "Shipyard") },
    own_query: None,
    derive: Some(derive),
};

fn derive(derived: Derived, derive: &Derive) -> TokenStream {
    if derived == Derived::Resource {
        return TokenStream::new();
    }
    let krate = &derive.krate;
    let shipyard = quote!(#krate::native::shipyard);
    derive.implement(quote!(#shipyard::Component), quote!(type Tracking = #shipyard::track::Untracked;))
}
