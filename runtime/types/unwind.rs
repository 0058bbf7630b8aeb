//! Keeps users' panics out of the middle of a library's work.

use std::{
    any::Any,
    mem,
    panic::{self, AssertUnwindSafe},
    process,
};

/// Runs a change to a world that may drop components.
///
/// If a `Drop` unwinds, each library is left with a half-moved row: it would drop a value again or
/// lend one that is gone. Aborting is the one sound answer that they share.
#[inline]
pub(crate) fn abort_on_panic<T>(change: impl FnOnce() -> T) -> T {
    struct Abort;
    impl Drop for Abort {
        #[cold]
        fn drop(&mut self) {
            eprintln!(
                "polyecs: a `Drop`, a `#[require]` or a native hook panicked while the world was being changed; aborting"
            );
            process::abort();
        }
    }

    let guard = Abort;
    let result = change();
    mem::forget(guard);
    result
}

/// Ends an iterator at its first panic, and keeps the panic until the library has finished.
pub(crate) struct UntilPanic<I> {
    inner: I,
    ended: bool,
    panic: Option<Box<dyn Any + Send>>,
    expected: usize,
}

impl<I: Iterator> UntilPanic<I> {
    pub(crate) fn new(inner: I) -> Self {
        Self { expected: inner.size_hint().0, inner, ended: false, panic: None }
    }

    pub(crate) fn resume_panic(self) {
        if let Some(payload) = self.panic {
            panic::resume_unwind(payload);
        }
    }
}

impl<I: Iterator> Iterator for UntilPanic<I> {
    type Item = I::Item;

    #[inline]
    fn next(&mut self) -> Option<I::Item> {
        // A store may poll again after the end.
        if self.ended {
            return None;
        }
        let item = panic::catch_unwind(AssertUnwindSafe(|| self.inner.next())).unwrap_or_else(|payload| {
            self.panic = Some(payload);
            None
        });
        self.ended = item.is_none();
        self.expected = if self.ended { 0 } else { self.expected.saturating_sub(1) };
        item
    }

    /// Only a guide for reserving room. It has no upper bound, as a library may reserve that
    /// much even for a filter that passes nothing.
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.expected, None)
    }
}
