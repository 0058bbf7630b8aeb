//! Keeps bevy's change ticks true while a function works on plain references.

use bevy_ecs::{
    change_detection::{ContiguousMut, DetectChangesMut, MaybeLocation, Tick},
    component::Component,
};

use crate::{
    system::rows::RowLoop,
    types::{Mut, Same},
};

/// A column for `&mut T`, with every row marked as changed.
#[inline(always)]
pub fn written<'a, T: Component>(column: &'a mut ContiguousMut<'_, T>, rows: RowLoop) -> &'a mut [T] {
    /// Below this, the call costs more than AVX2 saves.
    const LONG: usize = 128;

    // bevy's own marking is not inlined, so it is left for the cases that need more than the ticks.
    if T::HAS_SUMMARY_TICK || size_of::<MaybeLocation>() > 0 {
        column.mark_all_as_changed();
    } else {
        let now = column.this_run_tick();
        match column.changed_ticks_slice_mut() {
            ticks if ticks.len() < LONG => ticks.fill(now),
            ticks => fill_long(ticks, now, rows),
        }
    }
    column.bypass_change_detection()
}

fn fill_long(ticks: &mut [Tick], now: Tick, rows: RowLoop) {
    rows.for_each((ticks,), move |(tick,)| *tick = now);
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
