use std::{any::TypeId, fmt};

use polyecs_macros::Component;

/// An entity's place in the order of spawning, which is the same on every backend.
///
/// After [`World::enable_serials`](crate::World::enable_serials), each entity has one. A number is never
/// used again, and snapshots keep it. It cannot be written, inserted or removed, and one in a bundle is ignored.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(transparent))]
pub struct Serial(pub(crate) u64);

impl Serial {
    /// The number of entities that were spawned before this one.
    #[inline]
    pub const fn get(self) -> u64 {
        self.0
    }
}

impl fmt::Display for Serial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[inline(always)]
pub(crate) fn is_serial(id: TypeId) -> bool {
    id == TypeId::of::<Serial>()
}
