use proc_macro2::TokenStream;
use quote::quote;

use crate::{
    emit::{
        emitter::{Emitter, OwnQuery},
        site::{Library, Site, nest},
    },
    model::{Derive, Derived},
};

const MAX_TUPLE: usize = 15;

pub const EMITTER: Emitter = Emitter {
    library: Library {
        has_own_traits: true,
        has_resources: true,
        marks_rows: true,
        ..Library::plain("bevy", "Bevy")
    },
    own_query: Some(OwnQuery { max_tuple: MAX_TUPLE, ty: query }),
    derive: Some(derive),
};

fn query(site: &Site<'_>) -> TokenStream {
    let Site { krate, system, .. } = site;
    let bevy = quote!(#krate::native::bevy_ecs);
    let data = site.data(&quote!(#bevy::entity::Entity), MAX_TUPLE);
    let with = system.with.iter().map(|ty| site.native(ty)).map(|ty| quote!(#bevy::query::With<#ty>));
    let without =
        system.without.iter().map(|ty| site.native(ty)).map(|ty| quote!(#bevy::query::Without<#ty>));
    let filter = nest(with.chain(without), MAX_TUPLE);
    quote!(#bevy::query::QueryState<#data, #filter>)
}

fn derive(derived: Derived, derive: &Derive) -> TokenStream {
    let (krate, support) = (&derive.krate, EMITTER.library.support(&derive.krate));
    let component = quote!(#krate::native::bevy_ecs::component);
    let stored_in = |storage: TokenStream| {
        quote! {
            const STORAGE_TYPE: #component::StorageType = #component::StorageType::#storage;
            type Mutability = #component::Mutable;

            fn clone_behavior() -> #component::ComponentCloneBehavior {
                use #component::{DefaultCloneBehaviorBase as _, DefaultCloneBehaviorViaClone as _};
                let __choice = <#component::DefaultCloneBehaviorSpecialization<Self> as ::core::default::Default>::default();
                #support::clone_behavior::<Self>((&&&__choice).default_clone_behavior())
            }
        }
    };
    if derived == Derived::Component {
        let storage = stored_in(quote!(Table));
        let requirements = derive.has_requirements().then(|| {
            quote! {
                fn register_required_components(
                    _: #component::ComponentId,
                    __required: &mut #component::RequiredComponentsRegistrator<'_, '_>,
                ) {
                    #support::register_required::<Self>(__required);
                }
            }
        });
        return derive.implement(quote!(#component::Component), quote!(#storage #requirements));
    }
    let storage = stored_in(quote!(SparseSet));
    let as_component = derive.implement(
        quote!(#component::Component),
        quote! {
            #storage

            fn register_required_components(
                __id: #component::ComponentId,
                __required: &mut #component::RequiredComponentsRegistrator<'_, '_>,
            ) {
                #support::require_is_resource(__id, __required);
            }
        },
    );
    let as_resource = derive.implement(quote!(#krate::native::bevy_ecs::resource::Resource), quote!());
    quote!(#as_component #as_resource)
}
