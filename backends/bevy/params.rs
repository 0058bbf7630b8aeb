//! A system's loop and resources on bevy.

use std::marker::PhantomData;

use bevy_ecs::{
    component::{ComponentId, Mutable, RequiredComponentsRegistrator},
    query::{QueryData, QueryFilter, QueryState},
    resource::{IsResource, Resource},
    system::Query,
    world::World,
};

use super::Bevy;
use crate::{
    Error,
    query::{Access, Columns, Data, EntityColumn, Term},
    system::param::{Context, Param},
};

/// A `QueryState`, made for the first world that its system meets and again for each other.
pub struct Kept<State>(Option<State>);

impl<State> Kept<State> {
    /// A query that has met no world yet.
    pub fn new() -> Self {
        Self(None)
    }
}

impl Data for bevy_ecs::entity::Entity {
    type Columns = EntityColumn;
}

// SAFETY: the item reaches the components of `D` and nothing else.
unsafe impl<D: QueryData + Data + 'static, F: QueryFilter + 'static> Param<Bevy> for Kept<QueryState<D, F>> {
    type Item<'w> = Query<'w, 'w, D, F>;

    fn terms(&self, terms: &mut Vec<Term>) {
        D::Columns::visit(terms);
    }

    fn bind(&mut self, world: &mut World) -> Result<(), Error> {
        self.0 = Some(QueryState::new(world));
        Ok(())
    }

    #[inline]
    unsafe fn fetch<'w>(&'w mut self, context: &Context<'w, Bevy>) -> Result<Self::Item<'w>, Error> {
        // SAFETY: `bind` made the state for this world, and the caller promises the access.
        Ok(unsafe { self.0.as_mut().unwrap_unchecked().query_unchecked(context.cell) })
    }
}

pub struct ResourceParam<R, const MUTABLE: bool> {
    id: Option<ComponentId>,
    _resource: PhantomData<R>,
}

/// `#[resource] &R`.
pub fn resource<R: Resource>() -> ResourceParam<R, false> {
    ResourceParam { id: None, _resource: PhantomData }
}

/// `#[resource] &mut R`.
pub fn resource_mut<R: Resource<Mutability = Mutable>>() -> ResourceParam<R, true> {
    ResourceParam { id: None, _resource: PhantomData }
}

// SAFETY: the item is the resource that the term names.
unsafe impl<R: Resource> Param<Bevy> for ResourceParam<R, false> {
    type Item<'w> = &'w R;

    fn terms(&self, terms: &mut Vec<Term>) {
        terms.push(Term::singleton::<R>(Access::Read));
    }

    fn bind(&mut self, world: &mut World) -> Result<(), Error> {
        self.id = Some(world.register_component::<R>());
        Ok(())
    }

    #[inline]
    unsafe fn fetch<'w>(&'w mut self, context: &Context<'w, Bevy>) -> Result<&'w R, Error> {
        // SAFETY: the id is that of `R` in this world, and the caller promises the access.
        let found = self.id.and_then(|id| unsafe { Some(context.cell.get_resource_by_id(id)?.deref()) });
        found.ok_or_else(Error::missing_resource::<R>)
    }
}

// SAFETY: the item is the resource that the term names.
unsafe impl<R: Resource<Mutability = Mutable>> Param<Bevy> for ResourceParam<R, true> {
    type Item<'w> = &'w mut R;

    fn terms(&self, terms: &mut Vec<Term>) {
        terms.push(Term::singleton::<R>(Access::Write));
    }

    fn bind(&mut self, world: &mut World) -> Result<(), Error> {
        self.id = Some(world.register_component::<R>());
        Ok(())
    }

    #[inline]
    unsafe fn fetch<'w>(&'w mut self, context: &Context<'w, Bevy>) -> Result<&'w mut R, Error> {
        // SAFETY: the id is that of `R` in this world, and the caller promises the access.
        let found =
            self.id.and_then(|id| unsafe { Some(context.cell.get_resource_mut_by_id(id)?.with_type::<R>()) });
        Ok(found.ok_or_else(Error::missing_resource::<R>)?.into_inner())
    }
}

/// bevy finds a resource through the `IsResource` beside it, which its type has to require.
pub fn require_is_resource(id: ComponentId, required: &mut RequiredComponentsRegistrator<'_, '_>) {
    required.register_required(move || IsResource::new(id));
}
