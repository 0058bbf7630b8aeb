use std::num::NonZeroU64;

use super::Bevy;
use crate::{
    messages::observers::HOOK,
    schedule::Schedule,
    types::{Entity, Error, Resources},
};

native_world!(
    Bevy,
    "bevy",
    bevy_ecs::world::World,
    bevy_ecs::entity::Entity,
    ["Its resources come with it.", "It holds the resources too.", "It holds the resources too."]
);

impl Schedule<Bevy> {
    /// As [`run`](Self::run), on a bevy world that stays yours. To put one system in a schedule of
    /// bevy's own, see [`Bevy::system`].
    ///
    /// # Errors
    ///
    /// As [`run`](Self::run).
    pub fn run_native(&mut self, world: &mut bevy_ecs::world::World) -> Result<(), Error> {
        self.run_on_host(world, &mut Resources::new(), HOOK)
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
