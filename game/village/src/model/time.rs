//! Time is counted in whole ticks, so that no timer drifts.

use polyecs::prelude::*;
use serde::{Deserialize, Serialize};

pub type Ticks = u32;

pub const SECOND: Ticks = 60;

/// The length of a tick in seconds.
pub const DT: f32 = 1.0 / SECOND as f32;

/// The number of the tick in play, or of the last one. Only councils read it.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub struct Clock(pub u64);
