//! Counts the ticks.

use polyecs::prelude::*;

use crate::model::time::Clock;

#[system]
pub fn advance_clock(#[resource] clock: &mut Clock) {
    clock.0 += 1;
}
