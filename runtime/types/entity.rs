use std::{fmt, num::NonZeroU64};

/// A handle to an entity of one [`World`](crate::World).
///
/// Its value is the library's own id. A handle stays dead after a despawn. Used on another world, it names some user
/// entity there or none.
///
/// Handles are `Ord`, so that they can be keys. Like visit order, that order differs between backends and after a load. A
/// game that depends on an order should go by [`Serial`](crate::Serial).
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Entity(pub(crate) NonZeroU64);

impl Entity {
    /// A handle that is alive in no world, for a field that has no entity yet. A snapshot keeps it as it is.
    ///
    /// ```
    /// # use polyecs::prelude::*;
    /// polyecs::for_each_backend!(B => assert!(!World::<B>::new().contains(Entity::PLACEHOLDER)));
    /// ```
    pub const PLACEHOLDER: Self = Self(NonZeroU64::MAX);

    /// The handle as a number, as for a physics engine's user data. Numbers differ between backends and
    /// are not kept by a snapshot.
    #[inline]
    pub const fn to_bits(self) -> u64 {
        self.0.get()
    }

    /// The handle with this number, which is `None` for 0. Any handle is safe to use: it names some user
    /// entity or none.
    ///
    /// ```
    /// # use polyecs::prelude::*;
    /// # polyecs::for_each_backend!(B => {
    /// let oak = World::<B>::new().spawn(());
    /// assert_eq!(Entity::from_bits(oak.to_bits()), Some(oak));
    /// # });
    /// ```
    #[inline]
    pub fn from_bits(bits: u64) -> Option<Self> {
        NonZeroU64::new(bits).map(Self)
    }
}

impl fmt::Display for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{:#x}", self.0))
    }
}

impl fmt::Debug for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Entity({:#x})", self.0)
    }
}
