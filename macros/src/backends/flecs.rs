use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::Emitter;
use crate::{
    derive::{Derive, Kind},
    system::emit::{RowLoop, Site},
};

pub struct Flecs;

impl Emitter for Flecs {
    fn feature(&self) -> &'static str {
        "flecs"
    }

    fn marker(&self) -> &'static str {
        "Flecs"
    }

    fn row_loop(&self, site: &Site<'_>) -> RowLoop {
        let Site { krate, support, system, .. } = site;
        let data = site.data(&quote!(#krate::Entity), usize::MAX);
        let filters = site.filter_calls();
        let (query, columns) = (&system.query, site.pattern(usize::MAX));
        let rows = site.for_each_row(|term| site.variable(term));
        RowLoop {
            query: quote!(#support::CachedQuery::<#data>::new() #filters),
            run: quote!(for #columns in #query { #rows }),
        }
    }

    fn entity_in_row(&self, variable: &Ident) -> TokenStream {
        quote!(*#variable)
    }

    fn has_own_traits(&self) -> bool {
        true
    }

    /// What flecs's derive writes, but with polyecs's registration.
    fn derive(&self, kind: Kind, derive: &Derive) -> TokenStream {
        if kind == Kind::Resource {
            return TokenStream::new();
        }
        let (krate, support) = (&derive.krate, super::support(self, &derive.krate));
        let flecs = quote!(#krate::native::flecs_ecs::core);
        let primitive = quote!(::core::primitive);

        let (is_tag, is_generic) = (derive.is_tag(), derive.is_generic());
        let (marker, tag_type) = match is_tag {
            true => (quote!(TagComponent), quote!(FlecsIsATag)),
            false => (quote!(DataComponent), quote!(FlecsNotATag)),
        };
        // A static in a generic impl would be shared by all its instances.
        let index = match is_generic {
            true => quote!(#support::index_of::<Self>()),
            false => quote! {
                static __INDEX: #support::IndexCache = #support::IndexCache::new();
                __INDEX.get::<Self>()
            },
        };
        let impls = [
            (quote!(#flecs::#marker), quote!()),
            (quote!(#flecs::ComponentType<#flecs::Struct>), quote!()),
            (quote!(#flecs::InternalComponentHooks), quote!()),
            (quote!(#flecs::OnComponentRegistration), quote!()),
            (quote!(#support::Indexed), quote!(#[inline] fn __index() -> #primitive::i32 { #index })),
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
                        #support::register::<Self>(__world)
                    }
                    fn __register_or_get_id_named<'__w, const __CHECK: #primitive::bool>(
                        __world: impl #flecs::WorldProvider<'__w>,
                        __name: &#primitive::str,
                    ) -> #primitive::u64 {
                        #support::register_named::<Self>(__world, __name)
                    }
                    fn is_registered_with_world<'__w>(__world: impl #flecs::WorldProvider<'__w>) -> #primitive::bool {
                        #support::is_registered::<Self>(__world)
                    }
                },
            ),
        ];
        impls.into_iter().map(|(bound, items)| derive.implement(bound, items)).collect()
    }
}
