//! Time is counted in whole ticks, so that no timer drifts.

pub type Ticks = u32;

pub const SECOND: Ticks = 60;

/// The length of a tick in seconds.
pub const DT: f32 = 1.0 / SECOND as f32;
