use super::Hecs;
use crate::{backends::archetypes::to_native, journal::Carried, types::Entity, world::World};

native_access!(
    Hecs,
    "hecs",
    hecs::World,
    hecs::Entity,
    "It has no resources yet.",
    "If it has serials, it gets one more entity, which carries their count until polyecs has it again.",
    carry_serials
);

/// A hecs world has no other place for the journal, which has the count.
fn carry_serials(world: &mut World<Hecs>) {
    if world.tally.serials.is_some() {
        world.store.spawn((Carried(world.tally.journal().clone()),));
    }
}

impl From<hecs::Entity> for Entity {
    #[inline(always)]
    fn from(entity: hecs::Entity) -> Self {
        Self(entity.to_bits())
    }
}
