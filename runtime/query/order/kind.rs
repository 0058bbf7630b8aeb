use crate::{
    backend::{Access, Store},
    types::{Entity, Serial},
};

/// How loops and queries go through their entities, for [`Run::order`](crate::Run::order) and
/// [`World::set_order`](crate::World::set_order). The last two expose a dependence on order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// The library's own, which is the fastest.
    Library,
    /// From the lowest [`Serial`] to the highest.
    BySerial,
    /// From the highest serial to the lowest.
    Reversed,
    /// An order that depends on the serials and on this seed alone.
    Shuffled(u32),
}

impl Order {
    /// Rearranges what has been sorted by serial.
    pub(crate) fn disturb<T>(self, sorted: &mut [T]) {
        match self {
            Self::Library | Self::BySerial => {}
            Self::Reversed => sorted.reverse(),
            Self::Shuffled(seed) => {
                let mut state = u64::from(seed);
                for last in (1..sorted.len()).rev() {
                    // Knuth's generator for MMIX, whose high bits are the good ones.
                    state =
                        state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
                    sorted.swap(last, ((u128::from(state) * (last as u128 + 1)) >> 64) as usize);
                }
            }
        }
    }
}

/// What an entity is sorted by. One that native code made has no serial, and comes last.
///
/// # Safety
///
/// Nothing may be editing the world of the cell.
pub(crate) unsafe fn sort_key<S: Store>(cell: S::Cell<'_>, entity: Entity) -> u64 {
    // SAFETY: it is a `Serial`, which nothing writes.
    unsafe {
        let serial = (S::describe::<Serial>().find)(cell, entity, Access::Read);
        serial.map_or(entity.to_bits() | 1 << 63, |serial| serial.cast::<Serial>().read().get())
    }
}
