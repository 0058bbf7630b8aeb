//! What can be hurt, and what hurts it.

use polyecs::prelude::*;
use serde::{Deserialize, Serialize};

use crate::model::time::SECOND;

/// In whole units, so that blows add up exactly and in any order.
#[derive(Component, Clone, Copy, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub struct Health(pub i32);

impl Health {
    pub const fn points(points: i32) -> Self {
        Self(points * UNITS_PER_POINT)
    }
}

pub const UNITS_PER_POINT: i32 = 1000 * SECOND as i32;

#[derive(Component, Clone, Default, Serialize, Deserialize)]
pub struct Attack {
    pub target: Option<Entity>,
}

/// Marks an entity from its death to its removal, later in the same tick.
#[derive(Component)]
pub struct Dead;
