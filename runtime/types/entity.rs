use std::{fmt, num::NonZeroU64};

/// A handle to an entity of one [`World`](crate::World).
///
/// Its value is the library's own id. That differs between backends, so handles have no order: a
/// game that needs one should give its entities a number of its own. A handle stays dead after a
/// despawn. Used on another world, it names some user entity there or none.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Entity(pub(crate) NonZeroU64);

impl Entity {
    /// Stands in where a query has no `Entity` term, so that nothing reads it.
    pub(crate) const UNUSED: Self = Self(NonZeroU64::MAX);
}

impl fmt::Debug for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Entity({:#x})", self.0)
    }
}
