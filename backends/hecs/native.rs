use super::Hecs;
use crate::{
    backends::archetypes::to_native,
    schedule::Schedule,
    types::{Entity, Error, Resources},
    world::World,
};

impl World<Hecs> {
    /// Takes over a hecs world, with no resources.
    pub fn from_native(world: hecs::World) -> Self {
        Self::adopt(world)
    }

    /// The hecs world. Systems match its archetypes afresh on their next run.
    pub fn native_mut(&mut self) -> &mut hecs::World {
        self.expose()
    }

    /// The hecs world. The resources, which live beside it, are dropped.
    pub fn into_native(self) -> hecs::World {
        self.store
    }
}

impl Schedule<Hecs> {
    /// As [`run`](Self::run), on a hecs world that stays yours.
    ///
    /// # Errors
    ///
    /// As [`run`](Self::run).
    pub fn run_native(&mut self, world: &mut hecs::World, resources: &mut Resources) -> Result<(), Error> {
        self.run_on_host(world, resources)
    }
}

impl From<hecs::Entity> for Entity {
    #[inline(always)]
    fn from(entity: hecs::Entity) -> Self {
        Self(entity.to_bits())
    }
}

/// Fails for a handle of another backend that cannot be one of hecs.
impl TryFrom<Entity> for hecs::Entity {
    type Error = Error;

    fn try_from(entity: Entity) -> Result<Self, Error> {
        to_native(entity).ok_or(Error::NoSuchEntity(entity))
    }
}
