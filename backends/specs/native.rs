use std::{mem, num::NonZeroU64};

use super::Specs;
use crate::{
    schedule::Schedule,
    types::{Entity, Error, Resources},
    world::World,
};

impl World<Specs> {
    /// Takes over a specs world, with no resources. It must come from `WorldExt::new`.
    pub fn from_native(world: specs::World) -> Self {
        Self::adopt(world)
    }

    /// The specs world.
    pub fn native_mut(&mut self) -> &mut specs::World {
        self.expose()
    }

    /// The specs world. The resources, which live beside it, are dropped.
    pub fn into_native(self) -> specs::World {
        self.store
    }
}

impl Schedule<Specs> {
    /// As [`run`](Self::run), on a specs world that stays yours.
    ///
    /// # Errors
    ///
    /// As [`run`](Self::run).
    pub fn run_native(&mut self, world: &mut specs::World, resources: &mut Resources) -> Result<(), Error> {
        self.run_on_host(world, resources)
    }
}

/// specs's bit sets hold no more, and panic for a higher id.
const IDS: u32 = 1 << (4 * usize::BITS.ilog2());

/// specs makes a handle only from a world, so this makes one from its two fields.
#[inline(always)]
pub(super) fn to_native(entity: Entity) -> Option<specs::Entity> {
    let (id, generation) = (entity.0.get() as u32, (entity.0.get() >> 32) as u32);
    // SAFETY: a handle is a `u32` and a `NonZeroI32`. Their order is found with two values that suit
    // either, and a live generation is positive.
    unsafe {
        let is_id_first = mem::transmute::<[u32; 2], specs::Entity>([1, 2]).id() == 1;
        let fields = if is_id_first { [id, generation] } else { [generation, id] };
        (id < IDS && generation.cast_signed() > 0).then(|| mem::transmute::<[u32; 2], specs::Entity>(fields))
    }
}

impl From<specs::Entity> for Entity {
    #[inline(always)]
    fn from(entity: specs::Entity) -> Self {
        let bits = u64::from(entity.r#gen().id().cast_unsigned()) << 32 | u64::from(entity.id());
        Self(NonZeroU64::new(bits).expect("a generation is not zero"))
    }
}

/// Fails for a handle of another backend that cannot be one of specs.
impl TryFrom<Entity> for specs::Entity {
    type Error = Error;

    fn try_from(entity: Entity) -> Result<Self, Error> {
        to_native(entity).ok_or(Error::NoSuchEntity(entity))
    }
}
