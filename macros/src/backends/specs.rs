use proc_macro2::TokenStream;
use quote::quote;

use super::Emitter;
use crate::derive::{Derive, Kind};

pub struct Specs;

impl Emitter for Specs {
    fn feature(&self) -> &'static str {
        "specs"
    }

    fn marker(&self) -> &'static str {
        "Specs"
    }

    fn has_own_traits(&self) -> bool {
        true
    }

    fn derive(&self, kind: Kind, derive: &Derive) -> TokenStream {
        if kind == Kind::Resource {
            return TokenStream::new();
        }
        let krate = &derive.krate;
        let specs = quote!(#krate::native::specs);
        derive.implement(quote!(#specs::Component), quote!(type Storage = #specs::VecStorage<Self>;))
    }
}
