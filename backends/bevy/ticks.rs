//! Keeps bevy's change ticks true while a function works on plain references.

use bevy_ecs::{
    change_detection::{ContiguousMut, MaybeLocation, Tick},
    component::Component,
    world::World,
};

use crate::{
    backend::{Pointer, Span},
    system::{rows::RowLoop, source::FromColumns},
};

/// Every row is marked as changed.
impl<T: Component> FromColumns<ContiguousMut<'_, T>> for Pointer<T, true> {
    #[inline(always)]
    fn from_columns(mut column: ContiguousMut<'_, T>, span: &mut Span) -> Self {
        // bevy's own marking is not inlined, so it is left for the cases that need more than the ticks.
        if const { T::HAS_SUMMARY_TICK || size_of::<MaybeLocation>() > 0 } {
            column.mark_all_as_changed();
        } else {
            let now = column.this_run_tick();
            fill(column.changed_ticks_slice_mut(), now);
        }
        Self::from_columns(column.bypass_change_detection(), span)
    }
}

#[inline]
fn fill(ticks: &mut [Tick], now: Tick) {
    /// Below this, the call costs more than AVX2 saves.
    const LONG: usize = 128;

    if ticks.len() < LONG { ticks.fill(now) } else { fill_long(ticks, now) }
}

fn fill_long(ticks: &mut [Tick], now: Tick) {
    RowLoop::<World>::new().for_each((ticks,), move |(tick,)| *tick = now);
}
