use std::{mem, num::NonZeroU64};

use super::Legion;
use crate::{
    schedule::Schedule,
    types::{Entity, Error, Resources},
    world::World,
};

impl World<Legion> {
    /// Takes over a legion world, with no resources.
    pub fn from_native(world: legion::World) -> Self {
        Self::adopt(world)
    }

    /// The legion world.
    pub fn native_mut(&mut self) -> &mut legion::World {
        self.expose()
    }

    /// The legion world. The resources, which live beside it, are dropped.
    pub fn into_native(self) -> legion::World {
        self.store
    }
}

impl Schedule<Legion> {
    /// As [`run`](Self::run), on a legion world that stays yours.
    ///
    /// # Errors
    ///
    /// As [`run`](Self::run).
    pub fn run_native(&mut self, world: &mut legion::World, resources: &mut Resources) -> Result<(), Error> {
        self.run_on_host(world, resources)
    }
}

#[inline(always)]
pub(super) fn to_native(entity: Entity) -> legion::Entity {
    // SAFETY: legion's handle is a transparent `NonZeroU64`, for which it has no constructor.
    unsafe { mem::transmute::<NonZeroU64, legion::Entity>(entity.0) }
}

impl From<legion::Entity> for Entity {
    #[inline(always)]
    fn from(entity: legion::Entity) -> Self {
        // SAFETY: as in `to_native`.
        Self(unsafe { mem::transmute::<legion::Entity, NonZeroU64>(entity) })
    }
}

/// Every handle can be one of this version of legion; the conversion is fallible like the others.
impl TryFrom<Entity> for legion::Entity {
    type Error = Error;

    fn try_from(entity: Entity) -> Result<Self, Error> {
        Ok(to_native(entity))
    }
}
