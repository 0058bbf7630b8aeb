use proc_macro2::TokenStream;
use quote::quote;

use super::Emitter;
use crate::derive::{Derive, Kind};

pub struct Shipyard;

impl Emitter for Shipyard {
    fn feature(&self) -> &'static str {
        "shipyard"
    }

    fn marker(&self) -> &'static str {
        "Shipyard"
    }

    fn has_own_traits(&self) -> bool {
        true
    }

    fn derive(&self, kind: Kind, derive: &Derive) -> TokenStream {
        if kind == Kind::Resource {
            return TokenStream::new();
        }
        let krate = &derive.krate;
        let shipyard = quote!(#krate::native::shipyard);
        derive.implement(quote!(#shipyard::Component), quote!(type Tracking = #shipyard::track::Untracked;))
    }
}
