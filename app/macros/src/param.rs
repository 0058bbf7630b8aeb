//! `SystemParam`.

use proc_macro2::{Span, TokenStream as Tokens};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{
    Error, GenericParam, Generics, Lifetime, LitStr, Result, Type, spanned::Spanned, visit_mut::VisitMut,
};

use crate::{Derive, options};

/// Puts another lifetime in the place of each `'w` and `'s`.
struct Relife<'a>([&'a str; 2]);

impl VisitMut for Relife<'_> {
    fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
        if let Some(place) = ["w", "s"].iter().position(|name| lifetime.ident == name) {
            *lifetime = Lifetime::new(self.0[place], lifetime.span());
        }
    }
}

fn relife(ty: &Type, lifetimes: [&str; 2]) -> Type {
    let mut ty = ty.clone();
    Relife(lifetimes).visit_type_mut(&mut ty);
    ty
}

pub fn system_param(derive: &Derive) -> Result<Tokens> {
    let (Derive { input, krate }, fields) = (derive, derive.fields()?);
    if let Some(other) =
        input.generics.lifetimes().find(|it| it.lifetime.ident != "w" && it.lifetime.ident != "s")
    {
        return Err(Error::new_spanned(other, "the lifetimes of a `SystemParam` are named `'w` and `'s`"));
    }
    let (name, visibility, ecs) = (&input.ident, &input.vis, quote!(#krate::ecs));
    let (parameters, arguments, bounds) = input.generics.split_for_impl();
    let item = relife(&syn::parse2(quote!(#name #arguments))?, ["'__w", "'__s"]);

    // The state is a type of its own, so that the fields can be private types.
    let params =
        input.generics.params.iter().filter(|it| !matches!(it, GenericParam::Lifetime(_))).cloned().collect();
    let lifeless = Generics { params, ..input.generics.clone() };
    let (state_parameters, state_arguments, _) = lifeless.split_for_impl();
    let [kinds, lent] = [["'static"; 2], ["'__w", "'__s"]].map(|lifetimes| {
        let types = fields.iter().map(|field| relife(&field.ty, lifetimes));
        Vec::from_iter(types.map(|ty| quote_spanned!(ty.span()=> <#ty as #ecs::system::SystemParam>)))
    });
    let places: Vec<_> = (0..fields.len()).map(syn::Index::from).collect();
    let values: Vec<_> =
        (0..fields.len()).map(|place| format_ident!("field_{place}", span = Span::mixed_site())).collect();

    let mut blames = Vec::new();
    for (member, field) in fields.members().zip(fields) {
        let mut message = quote!(::core::option::Option::None);
        options(&field.attrs, "system_param", |key, option| {
            if key == "validation_message" {
                let text: LitStr = option.value()?.parse()?;
                message = quote!(::core::option::Option::Some(#text));
            }
            Ok(key == "validation_message")
        })?;
        let field = format!("::{}", member.to_token_stream());
        blames.push(quote!(lender.blame(::core::any::type_name::<Self>(), #field, #message)));
    }

    // Bounds on the fields themselves would be checked at once, and refuse a struct that writes.
    let reading = fields.iter().map(|field| relife(&field.ty, ["'__w", "'__s"]));
    let own_bounds = bounds.iter().flat_map(|it| &it.predicates);
    let members = fields.members();
    Ok(quote! {
        const _: () = {
            #[doc(hidden)]
            #visibility struct __State #state_parameters (#(#kinds::State),*) #bounds;

            #[automatically_derived]
            impl #parameters #ecs::system::SystemParam for #name #arguments #bounds {
                type State = __State #state_arguments;
                type Item<'__w, '__s> = #item;

                fn init_state(_world: &mut #ecs::world::World, _meta: &mut #ecs::system::SystemMeta) -> Self::State {
                    __State(#(#kinds::init_state(_world, _meta)),*)
                }

                #[inline]
                fn get_param<'__w, '__s>(
                    _state: &'__s mut Self::State,
                    #[allow(unused_variables)] lender: &mut #ecs::system::Lender<'__w>,
                ) -> ::core::option::Option<Self::Item<'__w, '__s>> {
                    #(let ::core::option::Option::Some(#values) = #lent::get_param(&mut _state.#places, lender) else {
                        #blames;
                        return ::core::option::Option::None;
                    };)*
                    ::core::option::Option::Some(#name { #(#members: #values),* })
                }

                #[inline]
                fn queues(_state: &mut Self::State, _visit: &mut dyn ::core::ops::FnMut(&mut #ecs::world::CommandQueue)) {
                    #(#kinds::queues(&mut _state.#places, _visit);)*
                }
            }

            #[automatically_derived]
            impl #parameters #ecs::system::ReadOnlySystemParam for #name #arguments
            where
                #(#own_bounds,)*
                #(for<'__w, '__s> #reading: #ecs::system::ReadOnlySystemParam,)*
            {
            }
        };
    })
}
