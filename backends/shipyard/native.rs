use std::num::NonZeroU64;

use shipyard::EntityId;

use super::Shipyard;
use crate::{
    backend::{ComponentType, known_types},
    types::Entity,
};

native_access!(Shipyard, "shipyard", shipyard::World, shipyard::EntityId, "It has no resources yet.");

impl Shipyard {
    /// Makes `Foreign<T>` and `foreign(T)` mean a host's own storage for `T`, in every shipyard world from now on.
    /// Call it before they are first used.
    pub fn share<T: shipyard::Component<Tracking = shipyard::track::Untracked> + Send + Sync>() {
        known_types::meet(&ComponentType::<shipyard::World>::of::<T>());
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
