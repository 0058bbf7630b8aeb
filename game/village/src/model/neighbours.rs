//! How villages stand to each other, and those whom they send out.

use std::collections::BTreeMap;

use polyecs::prelude::*;
use serde::{Deserialize, Serialize};

use crate::model::{identity::Id, items::Item};

/// What the player has decreed between two villages.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Stance {
    Trade,
    War,
    /// Neither.
    Apart,
}

/// On a village, by the other village's id. With one that is not listed, it does as it sees fit.
#[derive(Component, Clone, Default, PartialEq, Hash, Serialize, Deserialize)]
pub struct Stances(pub BTreeMap<Id, Stance>);

/// On a village that has raided: it starts no raid before this tick.
#[derive(Component, Clone, Hash, Serialize, Deserialize)]
pub struct RestsUntil(pub u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Role {
    Carrier { gives: Item, wants: Item },
    Raider,
    Guard,
}

impl Role {
    pub const NAMES: [&str; 3] = ["carrier", "raider", "guard"];

    /// Its place in `NAMES`.
    pub fn kind(self) -> usize {
        match self {
            Self::Carrier { .. } => 0,
            Self::Raider => 1,
            Self::Guard => 2,
        }
    }

    pub fn name(self) -> &'static str {
        Self::NAMES[self.kind()]
    }

    /// Whether it may set out under a decree.
    pub fn is_allowed(self, stance: Option<Stance>) -> bool {
        matches!(
            (self, stance),
            (_, None)
                | (Self::Guard, _)
                | (Self::Carrier { .. }, Some(Stance::Trade))
                | (Self::Raider, Some(Stance::War))
        )
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Leg {
    Out,
    /// At the host's stockpile, where raiders and guards fight.
    There,
    Back,
}

/// Of a carrier, a raider or a guard. Each is a child of its own village, and leaves the world when it is back there.
#[derive(Component, Clone, Copy, Serialize, Deserialize)]
pub struct Errand {
    pub role: Role,
    /// The village that it goes to. A guard's is its own.
    pub host: Entity,
    pub leg: Leg,
    /// By a decree, which makes it take what the host would keep.
    pub is_forced: bool,
}

#[derive(Resource, Clone, Default, PartialEq, Hash, Serialize, Deserialize)]
pub struct Dealings {
    /// Exchanges made.
    pub trades: u64,
    /// Bands that have set out.
    pub raids: u64,
    /// Whether the player has ever made a decree or a removal. What follows from those is then looked after, in
    /// any scenario.
    pub has_meddled: bool,
}
