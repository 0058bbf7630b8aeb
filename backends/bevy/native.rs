use std::num::NonZeroU64;

use super::Bevy;
use crate::{
    schedule::Schedule,
    types::{Entity, Error, Resources},
    world::World,
};

impl World<Bevy> {
    /// Takes over a bevy world, with its resources.
    pub fn from_native(world: bevy_ecs::world::World) -> Self {
        Self::adopt(world)
    }

    /// The bevy world, which holds the resources too.
    pub fn native_mut(&mut self) -> &mut bevy_ecs::world::World {
        self.expose()
    }

    /// The bevy world, which holds the resources too.
    pub fn into_native(self) -> bevy_ecs::world::World {
        self.store
    }
}

impl Schedule<Bevy> {
    /// As [`run`](Self::run), on a bevy world that stays yours. To put one system in a schedule of
    /// bevy's own, see [`Bevy::system`].
    ///
    /// # Errors
    ///
    /// As [`run`](Self::run).
    pub fn run_native(&mut self, world: &mut bevy_ecs::world::World) -> Result<(), Error> {
        self.run_on_host(world, &mut Resources::new())
    }
}

#[inline(always)]
pub(super) fn to_native(entity: Entity) -> Option<bevy_ecs::entity::Entity> {
    bevy_ecs::entity::Entity::try_from_bits(entity.0.get())
}

impl From<bevy_ecs::entity::Entity> for Entity {
    #[inline(always)]
    fn from(entity: bevy_ecs::entity::Entity) -> Self {
        Self(NonZeroU64::new(entity.to_bits()).expect("the low half is an inverted `NonMaxU32`"))
    }
}

/// Fails for a handle of another backend that cannot be one of bevy.
impl TryFrom<Entity> for bevy_ecs::entity::Entity {
    type Error = Error;

    fn try_from(entity: Entity) -> Result<Self, Error> {
        to_native(entity).ok_or(Error::NoSuchEntity(entity))
    }
}
