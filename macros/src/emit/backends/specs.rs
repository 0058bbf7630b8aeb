use proc_macro2::TokenStream;
use quote::quote;

use crate::{
    emit::{
        emitter::Emitter,
        site::{Library, RowLoop, Site},
    },
    model::{Derive, Derived},
};

pub const EMITTER: Emitter = Emitter {
    library: Library { has_own_traits: true, ..Library::plain("specs", "Specs") },
    native_loop: Some(native_loop),
    derive: Some(derive),
};

fn native_loop(site: &Site<'_>) -> RowLoop {
    let krate = site.krate;
    site.set_loop(&quote!(#krate::native::specs::ReadStorage), &quote!(#krate::native::specs::WriteStorage))
}

fn derive(derived: Derived, derive: &Derive) -> TokenStream {
    if derived == Derived::Resource {
        return TokenStream::new();
    }
    let krate = &derive.krate;
    let specs = quote!(#krate::native::specs);
    derive.implement(quote!(#specs::Component), quote!(type Storage = #specs::VecStorage<Self>;))
}
