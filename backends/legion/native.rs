use std::{mem, num::NonZeroU64};

use crate::types::Entity;

native_access!(super::Legion, "legion", legion::World, legion::Entity, "It has no resources yet.");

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
