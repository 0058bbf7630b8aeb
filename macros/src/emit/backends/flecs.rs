use proc_macro2::TokenStream;
use quote::quote;

use crate::{
    emit::{
        emitter::{Emitter, OwnQuery},
        site::{Library, Site},
    },
    model::{Derive, Derived},
};

pub const EMITTER: Emitter = Emitter {
    library: Library { has_own_traits: true, ..Library::plain("flecs", "Flecs") },
    own_query: Some(OwnQuery { max_tuple: usize::MAX, ty: query }),
    derive: Some(derive),
};

fn query(site: &Site<'_>) -> TokenStream {
    let Site { krate, support, .. } = site;
    let data = site.data(&quote!(#krate::Entity), usize::MAX);
    let filter = site.filter();
    quote!(#support::CachedQuery<#data, #filter>)
}

/// What flecs's derive writes, but with polyecs's registration.
fn derive(derived: Derived, derive: &Derive) -> TokenStream {
    if derived == Derived::Resource {
        return TokenStream::new();
    }
    let (krate, support) = (&derive.krate, EMITTER.library.support(&derive.krate));
    let flecs = quote!(#krate::native::flecs_ecs::core);
    let primitive = quote!(::core::primitive);

    let (is_tag, is_generic) = (derive.is_tag(), derive.is_generic());
    let (marker, tag_type) = if is_tag {
        (quote!(TagComponent), quote!(FlecsIsATag))
    } else {
        (quote!(DataComponent), quote!(FlecsNotATag))
    };
    let cache = quote!(static __INDEX: #support::IndexCache = #support::IndexCache::new(););
    let impls = [
        (quote!(#flecs::#marker), quote!()),
        (quote!(#flecs::ComponentType<#flecs::Struct>), quote!()),
        (quote!(#flecs::InternalComponentHooks), quote!()),
        (quote!(#flecs::OnComponentRegistration), quote!()),
        (
            quote!(#flecs::ComponentInfo),
            quote! {
                const IS_GENERIC: #primitive::bool = #is_generic;
                const IS_TAG: #primitive::bool = #is_tag;
                const IS_ENUM: #primitive::bool = false;
                const IMPLS_CLONE: #primitive::bool = false;
                const IMPLS_DEFAULT: #primitive::bool = false;
                const IMPLS_PARTIAL_ORD: #primitive::bool = false;
                const IMPLS_PARTIAL_EQ: #primitive::bool = false;
                const IS_REF: #primitive::bool = false;
                const IS_MUT: #primitive::bool = false;
                type TagType = #flecs::#tag_type;
            },
        ),
        (
            quote!(#flecs::ComponentId),
            quote! {
                type UnderlyingType = Self;
                type UnderlyingEnumType = #flecs::NoneEnum;
                type UnderlyingTypeOfEnum = #flecs::NoneEnum;

                fn index() -> #primitive::u32 {
                    #support::binding_index::<Self>()
                }
                #[inline]
                fn __register_or_get_id<'__w, const __CHECK: #primitive::bool>(
                    __world: impl #flecs::WorldProvider<'__w>,
                ) -> #primitive::u64 {
                    #cache
                    __INDEX.register::<Self>(__world, ::core::option::Option::None)
                }
                fn __register_or_get_id_named<'__w, const __CHECK: #primitive::bool>(
                    __world: impl #flecs::WorldProvider<'__w>,
                    __name: &#primitive::str,
                ) -> #primitive::u64 {
                    #cache
                    __INDEX.register::<Self>(__world, ::core::option::Option::Some(__name))
                }
                fn is_registered_with_world<'__w>(__world: impl #flecs::WorldProvider<'__w>) -> #primitive::bool {
                    #cache
                    __INDEX.is_registered::<Self>(__world)
                }
            },
        ),
    ];
    impls.into_iter().map(|(bound, items)| derive.implement(bound, items)).collect()
}
