//! Where one value of a system's memory lies.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// The parameter and the journal both point to it. It is empty before its first use, and once either has gone.
pub(super) type Slot<T> = Mutex<Option<T>>;

pub(super) trait Forget: Send + Sync {
    fn forget(&self);
}

impl<T: Send> Forget for Slot<T> {
    fn forget(&self) {
        let value = lock(self).take();
        drop(value);
    }
}

/// A system that panics leaves its memory as it then was, as it does any other value.
#[inline]
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
