//! The people.

use polyecs::prelude::*;
use serde::{Deserialize, Serialize};

use crate::model::{items::Trade, time::Ticks};

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
pub struct Villager {
    pub trade: Trade,
    pub workplace: Entity,
    pub stockpile: Entity,
    pub claim: Option<Entity>,
}

/// The time since the last meal.
#[derive(Component, Clone, Default, Hash, Serialize, Deserialize)]
pub struct Hunger(pub Ticks);

/// How many villagers have starved to death.
#[derive(Resource, Clone, Default, Hash, Serialize, Deserialize)]
pub struct Starved(pub u64);
