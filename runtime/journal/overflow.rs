//! The limit on what a system has not read yet.

use std::mem;

/// Of a system's messages, or of its removals.
pub(crate) const MOST_UNREAD: usize = 1 << 20;

/// Goes off once each time that a system's queue fills up and leaves something out.
#[derive(Clone, Copy, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Alarm {
    left_out: u64,
    is_raised: bool,
}

impl Alarm {
    /// `left_out` counts all that the queue has ever left out.
    pub(crate) fn goes_off(&mut self, left_out: u64, unread: usize) -> bool {
        let goes_off = mem::replace(&mut self.left_out, left_out) < left_out && !self.is_raised;
        self.is_raised = (self.is_raised || goes_off) && unread >= MOST_UNREAD;
        goes_off
    }
}
