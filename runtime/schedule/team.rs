//! Whether a stage is worth threads.

use std::{ops::Range, time::Duration};

use crate::system::threads::WORTH_SHARING;

/// A stage that was too short for threads is timed again after so many runs.
const RUNS_UNTIMED: u32 = 64;

/// A stage of several systems, and what its last timed run has shown.
pub(super) struct Team {
    pub(super) steps: Range<usize>,
    pub(super) is_worth_threads: bool,
    pub(super) until_timed: u32,
}

impl Team {
    /// Given the time of each system.
    pub(super) fn judge(&mut self, times: impl Iterator<Item = Duration>) {
        let (sum, longest) = times.fold(Default::default(), |(sum, longest): (Duration, Duration), time| {
            (sum + time, longest.max(time))
        });
        self.is_worth_threads = sum - longest >= WORTH_SHARING;
        self.until_timed = if self.is_worth_threads { 0 } else { RUNS_UNTIMED };
    }
}
