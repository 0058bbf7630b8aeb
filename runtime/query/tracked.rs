//! [`Mut`], and how it tells of a write.

use std::{
    fmt, mem,
    ops::{Deref, DerefMut},
};

use super::view::AnyView;
use crate::{
    backend::{Pointers, Start},
    types::Entity,
};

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
    /// It sets this.
    #[allow(dead_code, reason = "only a library that marks rows by itself needs it")]
    Flag(&'a mut bool),
    /// It marks the terms of the row whose bits are set. The view is fresh for as long as the value is lent.
    Row(Spot, u32),
}

// SAFETY: a view that has given a row, and a scribe, may be used from any thread. Each `Mut` marks only its own value.
unsafe impl Send for Trace<'_> {}
// SAFETY: nothing can be done with a shared one.
unsafe impl Sync for Trace<'_> {}

/// One row of a view.
#[derive(Clone, Copy)]
pub struct Spot {
    view: AnyView,
    start: Start,
    offset: usize,
    width: usize,
    /// It may be `UNUSED`, unless the start is from `locate`.
    pub(super) entity: Entity,
}

impl Spot {
    /// `P` is the pointers of the view.
    #[inline(always)]
    pub(crate) fn new<P: Pointers>(view: AnyView, start: Start, offset: usize, entity: Entity) -> Self {
        Self { view, start, offset, width: P::TERMS, entity }
    }

    /// Tells the library and the watchers of a write to the terms whose bits are set.
    ///
    /// # Safety
    ///
    /// The view must be fresh, and the caller must be free to write those terms of this row.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) unsafe fn write(self, terms: u32) {
        let Self { view, start, offset, width, entity } = self;
        // SAFETY: passed on to the caller.
        unsafe {
            view.mark(start, width, offset..offset + 1, terms);
            match view.scribe().filter(|_| terms != 0) {
                None => {}
                Some(_) if entity == Entity::UNUSED => view.record(start, offset..offset + 1, terms),
                Some(scribe) => scribe.record_one(terms, entity),
            }
        }
    }
}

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
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        match mem::replace(&mut self.trace, Trace::None) {
            Trace::None => {}
            Trace::Flag(is_written) => *is_written = true,
            // SAFETY: the view is fresh, and those terms are this value.
            Trace::Row(spot, terms) => unsafe { spot.write(terms) },
        }
        self.value
    }
}

impl<T: fmt::Debug> fmt::Debug for Mut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value.fmt(f)
    }
}
