//! What the village publishes. The keys are stable ids, so a message is the same on every backend.

use glam::Vec2;
use polyecs::prelude::*;
use serde::{Deserialize, Serialize};

use crate::model::{
    buildings::Building,
    identity::Id,
    items::{Inventory, Item, Trade},
    neighbours::Role,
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

#[derive(Message, Clone, Debug)]
pub struct Traded {
    #[key]
    pub carrier: Id,
    /// The village that it came to.
    #[key]
    pub host: Id,
    pub gave: Item,
    pub got: Item,
    pub count: u64,
}

#[derive(Message, Clone, Debug, Serialize, Deserialize)]
pub struct RaidBegan {
    #[key]
    pub village: Id,
    #[key]
    pub host: Id,
    pub raiders: u32,
    pub guards: u32,
    /// The host's handle.
    pub alarms: Entity,
}

#[derive(Message, Clone, Debug)]
pub struct Plundered {
    #[key]
    pub raider: Id,
    #[key]
    pub host: Id,
    pub item: Item,
    pub count: u64,
}

/// The death of someone on an errand. The items are lost.
#[derive(Message, Clone, Debug)]
pub struct Fell {
    #[key]
    pub who: Id,
    pub role: Role,
    pub items: Inventory,
}
