//! The post's lock. Users' code runs under it, and would wait for itself if it used the post.

use std::{
    ops::{Deref, DerefMut},
    ptr,
    sync::{
        Mutex, MutexGuard, PoisonError,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

#[derive(Default)]
pub(super) struct Lock<T> {
    value: Mutex<T>,
    /// The thread that has it, or 0. A thread can only ever read its own number here while it does.
    holder: AtomicUsize,
}

pub(super) struct Guard<'a, T>(MutexGuard<'a, T>, &'a AtomicUsize);

/// `thread::current` would count a reference on each call.
#[inline]
fn this_thread() -> usize {
    thread_local!(static PLACE: u8 = const { 0 });
    PLACE.with(|place| ptr::from_ref(place).addr())
}

impl<T> Lock<T> {
    #[inline]
    pub(super) fn lock(&self) -> Guard<'_, T> {
        let thread = this_thread();
        assert!(
            self.holder.load(Relaxed) != thread,
            "a message's `Clone` or `Drop`, or a key's `Eq` or `Hash`, has used the `Post` that is delivering it"
        );
        let value = self.value.lock().unwrap_or_else(PoisonError::into_inner);
        self.holder.store(thread, Relaxed);
        Guard(value, &self.holder)
    }
}

impl<T> Drop for Guard<'_, T> {
    #[inline]
    fn drop(&mut self) {
        self.1.store(0, Relaxed);
    }
}

impl<T> Deref for Guard<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for Guard<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}
