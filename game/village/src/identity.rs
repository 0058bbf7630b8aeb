//! Stable ids. Entity handles differ between backends, so every contest is settled by these.

use polyecs::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    construction::Building,
    events::{Born, Built},
    movement::Position,
    villagers::Villager,
};

#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Id(pub u32);

#[derive(Resource, Default, Hash, Serialize, Deserialize)]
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

/// With its id, a newcomer can be announced.
#[system]
#[allow(clippy::type_complexity)]
pub fn number_newcomers(
    newcomers: &Query<(Entity, &Newcomer, &Position, Option<&Villager>, Option<&Building>)>,
    #[resource] next_id: &mut NextId,
    #[resource] post: &Post,
    #[state] order: &mut IdOrder,
    commands: &mut Commands,
) {
    for &(maker, entity) in
        order.sort(newcomers.iter().map(|(entity, newcomer, ..)| (newcomer.maker, entity)))
    {
        let id = next_id.take();
        commands.remove::<Newcomer>(entity);
        commands.insert(entity, id);
        match newcomers.get(entity) {
            Some((.., Some(villager), _)) => {
                post.publish(Born { villager: id, workplace: maker, trade: villager.trade })
            }
            Some((_, _, at, _, Some(&kind))) => {
                post.publish(Built { building: id, village: maker, kind, position: at.0 })
            }
            _ => {}
        }
    }
}
