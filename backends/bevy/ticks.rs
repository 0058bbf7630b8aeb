//! Keeps bevy's change ticks true while a function works on plain references.

use bevy_ecs::{
    change_detection::{ContiguousMut, DetectChangesMut, MaybeLocation, Mut, Tick},
    component::Component,
};

use crate::system::{rows::RowLoop, tracked::Unmarked};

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

impl<T> Unmarked for Mut<'_, T> {
    type Value = T;

    #[inline]
    fn value(&mut self) -> &mut T {
        self.bypass_change_detection()
    }

    #[inline]
    fn mark(&mut self) {
        self.set_changed();
    }
}
