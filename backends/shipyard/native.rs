use std::num::NonZeroU64;

use shipyard::EntityId;

use super::Shipyard;
use crate::{
    schedule::Schedule,
    types::{Entity, Error, Resources},
    world::World,
};

impl World<Shipyard> {
    /// Takes over a shipyard world, with no resources.
    pub fn from_native(world: shipyard::World) -> Self {
        Self::adopt(world)
    }

    /// The shipyard world.
    pub fn native_mut(&mut self) -> &mut shipyard::World {
        self.expose()
    }

    /// The shipyard world. The resources, which live beside it, are dropped.
    pub fn into_native(self) -> shipyard::World {
        self.store
    }
}

impl Schedule<Shipyard> {
    /// As [`run`](Self::run), on a shipyard world that stays yours.
    ///
    /// # Errors
    ///
    /// As [`run`](Self::run).
    pub fn run_native(
        &mut self,
        world: &mut shipyard::World,
        resources: &mut Resources,
    ) -> Result<(), Error> {
        self.run_on_host(world, resources)
    }
}

/// shipyard cannot count past this generation, and an entity that has it stays alive when deleted. So
/// one that gets it is left empty for good, and counts as nobody's.
pub(super) const RETIRED: u16 = u16::MAX - 2;

#[inline(always)]
pub(super) fn to_native(entity: Entity) -> Option<EntityId> {
    // The low 48 bits are the index plus one.
    let has_index = entity.0.get() << 16 != 0;
    EntityId::from_inner(entity.0.get()).filter(|id| has_index && id.r#gen() < RETIRED)
}

impl From<EntityId> for Entity {
    #[inline(always)]
    fn from(id: EntityId) -> Self {
        Self(NonZeroU64::new(id.inner()).expect("an id is not zero"))
    }
}

/// Fails for a handle of another backend that cannot be one of shipyard.
impl TryFrom<Entity> for EntityId {
    type Error = Error;

    fn try_from(entity: Entity) -> Result<Self, Error> {
        to_native(entity).ok_or(Error::NoSuchEntity(entity))
    }
}
