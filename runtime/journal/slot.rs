//! Where one value of a system's memory lies.

use std::{
    any::Any,
    ops::{Deref, DerefMut},
    sync::{Mutex, MutexGuard, PoisonError},
};

/// It is empty before its first use, and once its system or its world has gone.
pub(crate) struct Slot<T, Seed = ()> {
    /// What the first value is made from.
    pub(crate) seed: Seed,
    value: Mutex<Option<T>>,
}

impl<T, Seed> Slot<T, Seed> {
    pub(crate) fn new(seed: Seed) -> Self {
        Self { seed, value: Mutex::new(None) }
    }

    #[inline]
    pub(crate) fn lend(&self, first: impl FnOnce() -> T) -> Lent<'_, T> {
        let mut value = lock(&self.value);
        value.get_or_insert_with(first);
        Lent(value)
    }

    #[inline]
    pub(crate) fn if_any(&self) -> Option<Lent<'_, T>> {
        let value = lock(&self.value);
        value.is_some().then(|| Lent(value))
    }
}

/// A slot without its types.
pub(crate) trait AnySlot: Any + Send + Sync {
    /// Empties it, or puts a value of its type there.
    fn set(&self, value: Option<Box<dyn Any>>);
}

impl<T: Send + 'static, Seed: Send + Sync + 'static> AnySlot for Slot<T, Seed> {
    fn set(&self, value: Option<Box<dyn Any>>) {
        let mut value = value.map(|value| *value.downcast().expect("a value for this slot"));
        // The old value is dropped without the lock.
        std::mem::swap(&mut *lock(&self.value), &mut value);
    }
}

impl dyn AnySlot {
    #[inline]
    pub(crate) fn downcast<T: 'static, Seed: 'static>(&self) -> Option<&Slot<T, Seed>> {
        (self as &dyn Any).downcast_ref()
    }
}

/// The value of a slot, under its lock.
pub struct Lent<'a, T>(MutexGuard<'a, Option<T>>);

impl<T> Deref for Lent<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.0.as_ref().expect("it was filled under this lock")
    }
}

impl<T> DerefMut for Lent<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        self.0.as_mut().expect("it was filled under this lock")
    }
}

/// A system that panics leaves its memory as it then was, as it does any other value.
#[inline]
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
