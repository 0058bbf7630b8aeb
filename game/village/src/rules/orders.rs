//! What a player can do to the world. Orders are published between ticks, and obeyed in that order.

use glam::Vec2;
use polyecs::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    map::{
        index::{Entry, Indexes},
        terrain::Terrain,
    },
    model::{
        buildings::Village,
        identity::NextId,
        random::{Purpose, Random},
        scenario::Scenario,
        sources::Source,
        space::{Origin, Position},
    },
    rules::deer,
};

/// One that the ground does not allow has no effect.
#[derive(Message, Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Order {
    Found(Vec2),
    Plant(Source, Vec2),
    /// Removes the sources within a radius that nobody has claimed.
    Clear(Vec2, f32),
}

impl Order {
    pub fn is_possible(self, terrain: &Terrain) -> bool {
        match self {
            Self::Found(at) => terrain.biome(at).is_buildable(),
            Self::Plant(_, at) => terrain.biome(at).is_walkable(),
            Self::Clear(..) => true,
        }
    }
}

#[system]
pub fn obey(
    #[resource] orders: &mut Mailbox<Order>,
    #[resource] scenario: &Scenario,
    #[resource] terrain: &Terrain,
    #[resource] origin: &Origin,
    #[resource] indexes: &mut Indexes,
    #[resource] next_id: &mut NextId,
    commands: &mut Commands,
) {
    for order in orders.read().filter(|order| order.is_possible(terrain)) {
        let mut number = || {
            let id = next_id.take();
            (id, Random::new(origin.seed, Purpose::Order, id.0.into()))
        };
        match order {
            Order::Found(centre) => {
                let (id, random) = number();
                commands.spawn((id, Position(centre), Village::default(), random));
            }
            Order::Plant(source, position) => {
                let ((id, random), template) = (number(), scenario.template(source));
                let entity = match source {
                    Source::Deer => {
                        commands.spawn_template(template, deer::body(id, position, random, scenario))
                    }
                    _ => commands.spawn_template(template, (id, Position(position), source)),
                };
                let land = terrain.land(position).expect("it is walkable");
                indexes[source].insert(Entry { id, entity, position, land });
            }
            Order::Clear(centre, radius) => {
                for source in Source::ALL {
                    indexes[source]
                        .take_within(centre, radius)
                        .into_iter()
                        .for_each(|entity| commands.despawn(entity));
                }
            }
        }
    }
}
