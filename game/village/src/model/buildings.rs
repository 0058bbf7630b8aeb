//! Villages, and what stands in them.

use glam::Vec2;
use polyecs::prelude::*;
use serde::{Deserialize, Serialize};

use crate::model::{items::Trade, time::Ticks};

/// Its buildings are its children, and a villager is the child of its workplace.
#[derive(Component, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Village {
    /// Where its buildings stand, in the order built.
    pub sites: Vec<Vec2>,
    pub stockpile: Option<Entity>,
    /// How far it has come in its queue, with the buildings since removed.
    pub built: u32,
}

#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Building {
    Main,
    Stockpile,
    Workplace(Trade),
}

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
pub struct Workplace {
    pub trade: Trade,
    pub stockpile: Entity,
}

/// The time left on the product in hand; 0 when idle.
#[derive(Component, Clone, Default, Hash, Serialize, Deserialize)]
pub struct Crafting(pub Ticks);

#[derive(Component, Clone, Serialize, Deserialize)]
pub enum Staffing {
    Vacant { arrives_in: Ticks },
    Filled(Entity),
}
