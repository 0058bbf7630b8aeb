//! The argument for a `Mut<T>` of a loop.

use std::{cell::Cell, marker::PhantomData};

use crate::{
    backend::Pointers,
    query::{Mut, Spot, Trace},
    types::Same,
};

/// A component of a library's own query, which is not marked as changed until it is told to be.
pub trait Unmarked {
    type Value;

    fn value(&mut self) -> &mut Self::Value;
    fn mark(&mut self);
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
        Mut { value: self.component.value().as_user_mut(), trace: Trace::Flag(&mut self.is_written) }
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

/// Makes the `Mut`s of one row of a view.
pub struct Marker<'w> {
    spot: Spot,
    /// A bit for each mutable term that has no `Mut` yet. Two for one term could mark it from two threads.
    written: Cell<u32>,
    _run: PhantomData<&'w ()>,
}

impl Marker<'_> {
    /// # Safety
    ///
    /// The spot's view must be fresh for `P` while this lives, and the caller must be free to write its mutable terms.
    #[inline(always)]
    pub(super) unsafe fn new<P: Pointers>(spot: Spot) -> Self {
        Self { spot, written: Cell::new(P::WRITTEN), _run: PhantomData }
    }

    /// `value` is the row's component for the term with this number.
    #[inline(always)]
    pub fn track<'a, User, T: Same<User>>(&'a self, term: u32, value: &'a mut T) -> Mut<'a, User> {
        let bit = 1 << term & self.written.replace(self.written.get() & !(1 << term));
        Mut { value: value.as_user_mut(), trace: Trace::Row(self.spot, bit) }
    }
}
