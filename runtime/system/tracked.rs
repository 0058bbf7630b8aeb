//! The argument for a `Mut<T>`, on a library that notes changes row by row.

use std::marker::PhantomData;

use crate::{
    backend::{Pointers, Start},
    query::{Queryable, View},
    types::{Mut, Same},
};

/// A component that is not marked as changed until it is told to be.
pub trait Unmarked {
    type Value;

    fn value(&mut self) -> &mut Self::Value;
    fn mark(&mut self);
}

/// A value, and the function that marks it.
impl<T, M: FnMut()> Unmarked for (&mut T, M) {
    type Value = T;

    #[inline(always)]
    fn value(&mut self) -> &mut T {
        self.0
    }

    #[inline(always)]
    fn mark(&mut self) {
        self.1();
    }
}

/// It marks the component when it is dropped, so a panic does not hide a write.
pub struct Tracked<C: Unmarked> {
    component: C,
    is_written: bool,
}

impl<C: Unmarked> Tracked<C> {
    /// A component that has not been written.
    #[inline(always)]
    pub fn new(component: C) -> Self {
        Self { component, is_written: false }
    }

    /// The function's argument.
    #[inline(always)]
    pub fn lend<User>(&mut self) -> Mut<'_, User>
    where
        C::Value: Same<User>,
    {
        Mut { value: self.component.value().as_user_mut(), written: Some(&mut self.is_written) }
    }
}

impl<C: Unmarked> Drop for Tracked<C> {
    #[inline(always)]
    fn drop(&mut self) {
        if self.is_written {
            self.component.mark();
        }
    }
}

/// Marks the components of one row of a view as changed.
pub struct Marker<'w, S: Queryable, P> {
    view: &'w S::View,
    start: Start,
    offset: usize,
    _pointers: PhantomData<fn(P) -> P>,
}

impl<'w, S: Queryable, P: Pointers> Marker<'w, S, P> {
    /// # Safety
    ///
    /// The view must be fresh for `P`, and the caller must be free to write the mutable terms of this row of it.
    #[inline(always)]
    pub(super) unsafe fn new(view: &'w S::View, start: Start, offset: usize) -> Self {
        Self { view, start, offset, _pointers: PhantomData }
    }

    /// `value` is the row's component for the term with this number.
    #[inline(always)]
    pub fn track<'a, T>(&'a self, term: u32, value: &'a mut T) -> Tracked<(&'a mut T, impl FnMut())> {
        let Self { view, start, offset, .. } = *self;
        // SAFETY: see `new`.
        Tracked::new((value, move || unsafe {
            view.mark::<P>(start, offset..offset + 1, 1 << term & P::WRITTEN)
        }))
    }
}
