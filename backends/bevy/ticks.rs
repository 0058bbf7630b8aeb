//! Keeps bevy's change ticks true while a function works on plain references.

use bevy_ecs::change_detection::{ContiguousMut, DetectChangesMut};

use crate::{Mut, component::Same};

/// A column for `&mut T`, with every row marked as changed.
#[inline]
pub fn written<T>(column: ContiguousMut<'_, T>) -> &mut [T] {
    ContiguousMut::split(column).0
}

/// A row for `Mut<T>`. It is marked when this is dropped, so a panic does not hide a write.
pub struct Tracked<'w, T> {
    value: bevy_ecs::change_detection::Mut<'w, T>,
    written: bool,
}

impl<'w, T> Tracked<'w, T> {
    /// A row that has not been written.
    #[inline]
    pub fn new(value: bevy_ecs::change_detection::Mut<'w, T>) -> Self {
        Self { value, written: false }
    }

    /// The function's argument.
    #[inline]
    pub fn lend<User>(&mut self) -> Mut<'_, User>
    where
        T: Same<User>,
    {
        Mut { value: self.value.bypass_change_detection().as_user_mut(), written: Some(&mut self.written) }
    }
}

impl<T> Drop for Tracked<'_, T> {
    #[inline]
    fn drop(&mut self) {
        if self.written {
            self.value.set_changed();
        }
    }
}
