use std::num::NonZeroU64;

use super::Bevy;
use crate::{
    schedule::Schedule,
    types::{Entity, Error, Resources},
    world::World,
};

native_world!(
    Bevy,
    "bevy",
    bevy_ecs::world::World,
    bevy_ecs::entity::Entity,
    ["Its resources come with it.", "It holds the resources too.", "It holds the resources too."]
);

impl World<Bevy> {
    /// A whole `World` over a bevy world that stays yours, for the length of `scope`.
    ///
    /// It [catches up](Self::catch_up) first. The first call adds a [`Post`](crate::Post) unless there is one. You get your
    /// world back also if `scope` panics.
    ///
    /// ```
    /// use polyecs::{native::bevy_ecs, prelude::*};
    /// # #[derive(Component)] struct Tree;
    ///
    /// let mut host = bevy_ecs::world::World::new();
    /// let oak = World::<Bevy>::borrow(&mut host, |world| world.spawn(Tree));
    /// assert!(host.get::<Tree>(oak.try_into().unwrap()).is_some());
    /// ```
    #[inline]
    pub fn borrow<T>(world: &mut bevy_ecs::world::World, scope: impl FnOnce(&mut Self) -> T) -> T {
        Self::over(world, &mut Resources::new(), scope)
    }
}

impl Schedule<Bevy> {
    /// [`run`](Self::run) inside `World::borrow`, on a bevy world that stays yours. For a schedule of
    /// bevy's own, see [`Bevy::system`] and [`Bevy::schedule`].
    ///
    /// # Errors
    ///
    /// As [`run`](Self::run).
    pub fn run_native(&mut self, world: &mut bevy_ecs::world::World) -> Result<(), Error> {
        World::<Bevy>::borrow(world, |world| self.run(world))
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
