use crate::{backends::archetypes::to_native, types::Entity};

native_access!(super::Hecs, "hecs", hecs::World, hecs::Entity, "It has no resources yet.");

impl From<hecs::Entity> for Entity {
    #[inline(always)]
    fn from(entity: hecs::Entity) -> Self {
        Self(entity.to_bits())
    }
}
