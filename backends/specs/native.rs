use std::{mem, num::NonZeroU64};

use crate::types::Entity;

native_access!(
    super::Specs,
    "specs",
    specs::World,
    specs::Entity,
    "It has no resources yet. It must come from `WorldExt::new`."
);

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
