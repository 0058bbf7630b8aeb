//! Stable ids. Entity handles differ between backends, so every contest is settled by these.

use polyecs::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Id(pub u32);

#[derive(Resource, Clone, Default, Hash, Serialize, Deserialize)]
pub struct NextId(u32);

impl NextId {
    pub fn peek(&self) -> Id {
        Id(self.0)
    }

    pub fn take(&mut self) -> Id {
        self.0 += 1;
        Id(self.0 - 1)
    }
}

/// Marks an entity until it gets its id, later in the same tick. No maker makes two in a tick.
#[derive(Component)]
pub struct Newcomer {
    pub maker: Id,
}

/// Sorts entities by id, in a buffer that is kept between ticks.
#[derive(Default)]
pub struct IdOrder(Vec<(Id, Entity)>);

impl IdOrder {
    pub fn sort(&mut self, entities: impl Iterator<Item = (Id, Entity)>) -> &[(Id, Entity)] {
        self.0.clear();
        entities.for_each(|entry| self.0.push(entry));
        // Storage order is mostly id order, and this sort makes use of that.
        self.0.sort_by_key(|(id, _)| *id);
        &self.0
    }
}
