//! The argument for a `Mut<T>`, on a library that notes changes row by row.

use crate::types::{Mut, Same};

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
