//! Trees, rocks, deposits and deer.

use polyecs::prelude::*;
use serde::{Deserialize, Serialize};

/// A resource of the game, as opposed to one of the ECS.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Tree,
    Rock,
    Deposit,
    Deer,
}

impl Source {
    pub const ALL: [Self; 4] = [Self::Tree, Self::Rock, Self::Deposit, Self::Deer];

    pub fn name(self) -> &'static str {
        match self {
            Self::Tree => "tree",
            Self::Rock => "rock",
            Self::Deposit => "deposit",
            Self::Deer => "deer",
        }
    }
}

/// On a source that is out of the index. Nobody else attacks it, so its last blow is this one's.
#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Claimed {
    pub by: Entity,
}
