use std::{
    fmt,
    ops::{Deref, DerefMut},
};

/// A per-entity parameter like `&mut T` that counts as a change only if it is written through.
///
/// It matters on bevy, where a plain `&mut T` makes native `Changed<T>` see every entity that the
/// system visits. On other backends the two are the same.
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
    pub(crate) written: Option<&'a mut bool>,
}

impl<'a, T> From<&'a mut T> for Mut<'a, T> {
    #[inline]
    fn from(value: &'a mut T) -> Self {
        Self { value, written: None }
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
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        if let Some(written) = &mut self.written {
            **written = true;
        }
        self.value
    }
}

impl<T: fmt::Debug> fmt::Debug for Mut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value.fmt(f)
    }
}
