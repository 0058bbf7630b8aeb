//! [`Mut`], and how it tells of a write.

use std::{
    fmt, mem,
    ops::{Deref, DerefMut},
};

use super::any::Spot;

/// Like `&mut T`, in a system's loop or in a query, but it counts as a write only if it is written through.
///
/// A plain `&mut T` makes [`Written<T>`](crate::filter::Written), and bevy's own `Changed<T>`, pass every entity
/// that it is lent for.
///
/// ```
/// # use polyecs::prelude::*;
/// # #[derive(Component)] struct Health(f32);
/// #[system]
/// fn clamp(mut health: Mut<'_, Health>) {
///     if health.0 > 100.0 {
///         health.0 = 100.0;
///     }
/// }
///
/// let mut health = Health(120.0);
/// clamp(Mut::from(&mut health));
/// assert_eq!(health.0, 100.0);
/// ```
pub struct Mut<'a, T> {
    pub(crate) value: &'a mut T,
    pub(crate) trace: Trace<'a>,
}

/// What the first write does.
pub(crate) enum Trace<'a> {
    None,
    /// It sets this, which a loop reads after the stretch.
    Flag(&'a mut bool),
    /// It notes a write to the terms of a query's row whose bits are set.
    Row(Spot<'a>, u32),
}

// SAFETY: a view that has given a row, and a scribe, may be used from any thread. Each `Mut` marks only its own value.
unsafe impl Send for Trace<'_> {}
// SAFETY: nothing can be done with a shared one.
unsafe impl Sync for Trace<'_> {}

impl<'a, T> From<&'a mut T> for Mut<'a, T> {
    #[inline]
    fn from(value: &'a mut T) -> Self {
        Self { value, trace: Trace::None }
    }
}

impl<T> Deref for Mut<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.value
    }
}

impl<T> DerefMut for Mut<'_, T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn deref_mut(&mut self) -> &mut T {
        match mem::replace(&mut self.trace, Trace::None) {
            Trace::None => {}
            Trace::Flag(is_written) => *is_written = true,
            // SAFETY: those terms are this value.
            Trace::Row(spot, terms) => unsafe { spot.note_write(terms) },
        }
        self.value
    }
}

impl<T: fmt::Debug> fmt::Debug for Mut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value.fmt(f)
    }
}
