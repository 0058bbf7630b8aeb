//! What the village publishes. The keys are stable ids, so a message is the same on every backend.

use glam::Vec2;
use polyecs::prelude::*;
use serde::{Deserialize, Serialize};

use crate::model::{
    buildings::Building,
    identity::Id,
    items::{Inventory, Item, Trade},
    sources::Source,
};

#[derive(Message, Clone, Debug)]
pub struct Harvested {
    #[key]
    pub villager: Id,
    #[key]
    pub source: Id,
    #[key]
    pub kind: Source,
    pub item: Item,
}

#[derive(Message, Clone, Debug)]
pub struct Delivered {
    #[key]
    pub villager: Id,
    #[key]
    pub stockpile: Id,
    pub items: Inventory,
}

#[derive(Message, Clone, Debug)]
pub struct Built {
    #[key]
    pub building: Id,
    #[key]
    pub village: Id,
    pub kind: Building,
    pub position: Vec2,
}

#[derive(Message, Clone, Debug)]
pub struct Born {
    #[key]
    pub villager: Id,
    #[key]
    pub workplace: Id,
    pub trade: Trade,
}

/// Of hunger, as nothing else harms a villager.
#[derive(Message, Clone, Debug, Serialize, Deserialize)]
pub struct Died {
    #[key]
    pub villager: Id,
    #[key]
    pub workplace: Id,
    pub trade: Trade,
    /// The workplace's handle.
    pub vacates: Entity,
}
