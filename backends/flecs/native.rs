use std::num::NonZeroU64;

use super::{
    Flecs,
    world::{FlecsWorld, Raw},
};
use crate::{
    schedule::Schedule,
    types::{Entity, Error, Resources},
    world::World,
};

impl World<Flecs> {
    /// Takes over a flecs world, with no resources.
    ///
    /// # Safety
    ///
    /// A flecs world can be reached through clones of its handle, and through its queries and entity
    /// views, none of which the borrow checker ties to this value. So:
    ///
    /// - Use those only while the result of [`native_mut`](Self::native_mut) is live, or after
    ///   [`into_native`](Self::into_native), and never from another thread than this world's.
    /// - Leave the world neither deferred nor read-only, with no component borrowed.
    /// - A component with polyecs's derive has no default value. Give it one with `set`, never with
    ///   `add` or a `With` trait, and do not read it in an `on_add` or `on_replace` hook. If it is
    ///   `DontFragment`, do not read or overwrite it before `OnSet` either.
    /// - polyecs registers components and keeps its queries as entities. An observer must not delete
    ///   those or change a component's traits, and must not edit other entities when it is told of those.
    pub unsafe fn from_native(world: flecs_ecs::core::World) -> Self {
        Self::adopt(FlecsWorld::new(world))
    }

    /// The flecs world. It counts as shared from now on.
    ///
    /// # Safety
    ///
    /// As [`from_native`](Self::from_native).
    pub unsafe fn native_mut(&mut self) -> &mut flecs_ecs::core::World {
        self.expose().handle_mut()
    }

    /// A whole `World` over a flecs world that stays yours, for the length of `scope`.
    ///
    /// It [catches up](Self::catch_up) first. Pass the same `resources` with that world each time: they get a
    /// [`Post`](crate::Post) unless they have one. You get both back also if `scope` panics.
    ///
    /// # Safety
    ///
    /// As [`from_native`](Self::from_native), for the length of the call. So it cannot be made from inside a flecs
    /// system or query.
    #[inline]
    pub unsafe fn borrow<T>(
        world: &mut flecs_ecs::core::World,
        resources: &mut Resources,
        scope: impl FnOnce(&mut Self) -> T,
    ) -> T {
        Self::over(FlecsWorld::from_mut(world), resources, scope)
    }

    /// The flecs world. The resources, which live beside it, are dropped.
    pub fn into_native(mut self) -> flecs_ecs::core::World {
        self.expose().handle().clone()
    }
}

impl Schedule<Flecs> {
    /// [`run`](Self::run) inside `World::borrow`, on a flecs world that stays yours.
    ///
    /// # Errors
    ///
    /// As [`run`](Self::run), and [`Error::WorldReplaced`].
    ///
    /// # Safety
    ///
    /// As [`World::from_native`], for the length of the call. So it cannot be made from inside a
    /// flecs system or query.
    pub unsafe fn run_native(
        &mut self,
        world: &flecs_ecs::core::World,
        resources: &mut Resources,
    ) -> Result<(), Error> {
        let mut lent = FlecsWorld::new(world.clone());
        World::over(&mut lent, resources, |world| self.run(world))?;
        if lent.raw().ptr == Raw::of(world).ptr { Ok(()) } else { Err(Error::WorldReplaced) }
    }
}

/// Fails for flecs's null entity.
impl TryFrom<flecs_ecs::core::Entity> for Entity {
    type Error = Error;

    fn try_from(entity: flecs_ecs::core::Entity) -> Result<Self, Error> {
        NonZeroU64::new(*entity).map(Self).ok_or(Error::NullEntity)
    }
}

/// Fails for a handle of another backend that flecs would read as a pair or a flagged id.
impl TryFrom<Entity> for flecs_ecs::core::Entity {
    type Error = Error;

    fn try_from(entity: Entity) -> Result<Self, Error> {
        const ID_BITS: u32 = 48;
        let fits = entity.0.get() >> ID_BITS == 0;
        fits.then(|| Self::new(entity.0.get())).ok_or(Error::NoSuchEntity(entity))
    }
}
