//! [`AnyWorld`] itself.

use std::{
    any::Any,
    cell::Cell,
    fmt,
    ptr::NonNull,
    sync::atomic::{AtomicU64, Ordering},
};

use super::{
    row::{ComponentInfo, Row},
    typed::Typed,
};
use crate::{
    backend::Named,
    backends::BackendId,
    query::Order,
    types::{Component, Entity, Error, Resource},
    world::{Backend, World, find, or_panic},
};

/// A [`World`] of any enabled backend. Make one with `From`.
///
/// Its calls mean what those of a `World` do, and fail or panic as those do.
pub struct AnyWorld {
    pub(super) backend: BackendId,
    pub(super) typed: Box<dyn Any + Send>,
    pub(super) id: u64,
    /// The number of loans so far.
    pub(super) turns: Cell<u64>,
}

/// One that no other world, and no other group of parameters, has.
#[inline]
pub(super) fn new_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl<B: Backend> From<World<B>> for AnyWorld {
    fn from(world: World<B>) -> Self {
        Self {
            backend: B::__Store::ID,
            typed: Box::new(Typed::new(world)),
            id: new_id(),
            turns: Cell::new(0),
        }
    }
}

impl AnyWorld {
    /// The [name](Backend::NAME) of its backend.
    #[inline]
    pub fn backend(&self) -> &'static str {
        dispatch!(self.backend, type B => B::NAME)
    }

    /// The world with its type. A handle that is still only reserved is dead there.
    ///
    /// # Errors
    ///
    /// It gives itself back, if its backend is not `B`.
    pub fn into_world<B: Backend>(self) -> Result<World<B>, Self> {
        match self.typed.downcast::<Typed<B>>() {
            Ok(typed) => Ok(typed.into_world()),
            Err(typed) => Err(Self { typed, ..self }),
        }
    }

    /// A handle for an entity that [`spawn_reserved`](Self::spawn_reserved) is to make. Until then, it is not alive.
    ///
    /// ```
    /// # use polyecs::{any::{AnyWorld, Row}, prelude::*};
    /// # #[derive(Component)] struct Egg;
    /// # polyecs::for_each_backend!(B => {
    /// let mut world = AnyWorld::from(World::<B>::new());
    /// let egg = world.reserve();
    /// assert!(world.is_reserved(egg) && !world.contains(egg));
    /// world.spawn_reserved(egg, Row::new().add(Egg)).unwrap();
    /// assert!(world.contains(egg));
    /// # });
    /// ```
    #[inline]
    pub fn reserve(&self) -> Entity {
        with_typed!(&self, typed: B => typed.reserve())
    }

    /// Whether the handle has been reserved, and not been spawned.
    #[inline]
    pub fn is_reserved(&self, entity: Entity) -> bool {
        with_typed!(&self, typed: B => typed.is_reserved(entity))
    }

    /// Creates an entity, and empties the row.
    ///
    /// # Errors
    ///
    /// Where [`World::spawn`] would panic for the library's sake.
    #[inline]
    pub fn spawn(&mut self, row: &mut Row) -> Result<Entity, Error> {
        with_typed!(&mut self, typed: B => typed.spawn(None, row))
    }

    /// As [`spawn`](Self::spawn), with a handle from [`reserve`](Self::reserve).
    ///
    /// # Errors
    ///
    /// If the handle is not reserved, and as `spawn`, after which it is dead.
    #[inline]
    pub fn spawn_reserved(&mut self, entity: Entity, row: &mut Row) -> Result<(), Error> {
        with_typed!(&mut self, typed: B => typed.spawn(Some(entity), row).map(drop))
    }

    /// Gives an entity the components of a row, in one move, and empties that.
    ///
    /// # Errors
    ///
    /// As [`World::insert`].
    #[inline]
    pub fn insert(&mut self, entity: Entity, row: &mut Row) -> Result<(), Error> {
        with_typed!(&mut self, typed: B => typed.insert(entity, row))
    }

    /// Drops those of the components that the entity has.
    ///
    /// # Errors
    ///
    /// As [`World::remove`].
    #[inline]
    pub fn remove(&mut self, entity: Entity, components: &[ComponentInfo]) -> Result<(), Error> {
        with_typed!(&mut self, typed: B => {
            let world = typed.world_for(entity)?;
            world.edit(|world| match components {
                [only] => world.remove(entity, only.description()),
                _ => world.remove_each(entity, &Vec::from_iter(components.iter().map(|info| info.description()))),
            })?;
            world.count_removals(components.len());
            Ok(())
        })
    }

    /// As [`World::take`].
    pub fn take<T: Component>(&mut self, entity: Entity) -> Option<T> {
        with_typed!(&mut self, typed: B => typed.world_for(entity).ok()?.take(entity))
    }

    /// As [`World::despawn`].
    ///
    /// # Errors
    ///
    /// If the entity is not alive.
    #[inline]
    pub fn despawn(&mut self, entity: Entity) -> Result<(), Error> {
        with_typed!(&mut self, typed: B => typed.world_for(entity)?.despawn(entity))
    }

    /// Whether the entity is alive.
    #[inline]
    pub fn contains(&self, entity: Entity) -> bool {
        with_typed!(&self, typed: B => typed.world().contains(entity) && !typed.is_reserved(entity))
    }

    /// As [`World::get`].
    #[inline]
    pub fn get<T: Component>(&self, entity: Entity) -> Option<&T> {
        // SAFETY: it is a `T`, and nothing writes while the world is borrowed.
        Some(unsafe { self.find(entity, ComponentInfo::of::<T>())?.cast().as_ref() })
    }

    /// As [`World::get_mut`].
    #[inline]
    pub fn get_mut<T: Component>(&mut self, entity: Entity) -> Option<&mut T> {
        // SAFETY: it is a `T`, and the world is borrowed exclusively.
        Some(unsafe { self.find_mut(entity, ComponentInfo::of::<T>())?.cast().as_mut() })
    }

    #[inline]
    fn find(&self, entity: Entity, info: ComponentInfo) -> Option<NonNull<u8>> {
        with_typed!(&self, typed: B => {
            let store = &typed.world().store;
            find(store, entity, or_panic(info.description().storage(store)))
        })
    }

    #[inline]
    fn find_mut(&mut self, entity: Entity, info: ComponentInfo) -> Option<NonNull<u8>> {
        with_typed!(&mut self, typed: B => typed.world_mut().find_mut(entity, info.description()))
    }

    /// As [`World::insert_resource`].
    pub fn insert_resource<R: Resource>(&mut self, resource: R) {
        with_typed!(&mut self, typed: B => typed.world_mut().insert_resource(resource))
    }

    /// As [`World::remove_resource`].
    pub fn remove_resource<R: Resource>(&mut self) -> Option<R> {
        with_typed!(&mut self, typed: B => typed.world_mut().remove_resource())
    }

    /// As [`World::resource`].
    ///
    /// # Errors
    ///
    /// If the world has none of this type.
    pub fn resource<R: Resource>(&self) -> Result<&R, Error> {
        with_typed!(&self, typed: B => typed.world().resource())
    }

    /// As [`World::resource_mut`].
    ///
    /// # Errors
    ///
    /// If the world has none of this type.
    pub fn resource_mut<R: Resource>(&mut self) -> Result<&mut R, Error> {
        with_typed!(&mut self, typed: B => typed.world_mut().resource_mut())
    }

    /// As [`World::set_order`].
    ///
    /// # Errors
    ///
    /// If it is too late to number the entities, which it is also while a handle is reserved.
    #[inline]
    pub fn set_order(&mut self, order: Order) -> Result<(), Error> {
        with_typed!(&mut self, typed: B => {
            if typed.has_reserved() && typed.world().tally.order().is_none() {
                return Err(Error::SerialsTooLate);
            }
            typed.world_mut().set_order(order)
        })
    }

    /// Call it after each frame. It ends the world's start-up, and frees what the library keeps of past edits.
    #[inline]
    pub fn end_frame(&mut self) {
        with_typed!(&mut self, typed: B => {
            let world = typed.world_mut();
            if world.tally.journal().start_up.is_on() {
                world.tally.journal().start_up.end();
            }
            world.tidy();
        })
    }
}

impl fmt::Debug for AnyWorld {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AnyWorld").field("backend", &self.backend()).finish_non_exhaustive()
    }
}
