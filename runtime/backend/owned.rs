//! Values of one type, without that type.

use std::{any::Any, ptr::NonNull};

/// A `Vec` of components.
pub(crate) trait Owned: Any + Send {
    /// Forgets the values, which stay where they are, and gives the first.
    fn forget(&mut self) -> NonNull<u8>;
}

impl<T: Send + 'static> Owned for Vec<T> {
    fn forget(&mut self) -> NonNull<u8> {
        // SAFETY: shortening is sound, and a vector's pointer is never null.
        unsafe {
            self.set_len(0);
            NonNull::new_unchecked(self.as_mut_ptr()).cast()
        }
    }
}
