//! `Event` and `EntityEvent`.

use proc_macro2::TokenStream as Tokens;
use quote::quote;
use syn::{Error, Field, Fields, Result, Token, Type, parse_quote};

use crate::{Derive, has_attribute, options};

pub fn event(derive: &Derive) -> Result<Tokens> {
    options(&derive.input.attrs, "event", |_, _| Ok(false))?;
    Ok(derive.implement(quote!(ecs::event::Event), quote!()))
}

pub fn entity_event(derive: &Derive) -> Result<Tokens> {
    let (krate, fields) = (&derive.krate, derive.fields()?);
    let (ecs, mut way, mut is_automatic) = (quote!(#krate::ecs), None::<Type>, false);
    options(&derive.input.attrs, "entity_event", |key, option| {
        match key {
            "propagate" if option.input.peek(Token![=]) => way = Some(option.value()?.parse()?),
            "propagate" => way = Some(parse_quote!(&'static #ecs::hierarchy::ChildOf)),
            "auto_propagate" => is_automatic = true,
            _ => return Ok(false),
        }
        Ok(true)
    })?;
    let fail = |message| Error::new(derive.input.ident.span(), message);
    if is_automatic && way.is_none() {
        return Err(fail("`auto_propagate` needs `propagate` beside it"));
    }

    let find =
        |is_target: &dyn Fn(&Field) -> bool| fields.members().zip(fields).find(|(_, field)| is_target(field));
    let is_only = matches!(fields, Fields::Unnamed(_)) && fields.len() == 1;
    let (target, _) = find(&|field| has_attribute(field, "event_target"))
        .or_else(|| find(&|field| is_only || field.ident.as_ref().is_some_and(|name| name == "entity")))
        .ok_or_else(|| fail("name the target's field `entity`, or mark it with `#[event_target]`"))?;

    let deliver = match &way {
        Some(way) => {
            quote!(#ecs::event::SetEntityEventTarget::deliver_along::<#way>(self, world, #is_automatic))
        }
        None => quote!(#ecs::event::EntityEvent::deliver_to_target(self, world)),
    };
    let mut all = derive.implement(
        quote!(ecs::event::Event),
        quote!(fn deliver(&mut self, world: &mut #ecs::world::World) { #deliver }),
    );
    all.extend(derive.implement(quote!(ecs::event::EntityEvent), quote! {
        fn event_target(&self) -> #ecs::entity::Entity { #ecs::entity::ContainsEntity::entity(&self.#target) }
    }));
    all.extend(way.map(|_| derive.implement(quote!(ecs::event::SetEntityEventTarget), quote! {
        fn set_event_target(&mut self, entity: #ecs::entity::Entity) { self.#target = ::core::convert::Into::into(entity); }
    })));
    Ok(all)
}
