//! What a player can do to the world. Orders are published between ticks, and obeyed in that order.

use std::collections::BTreeMap;

use glam::Vec2;
use polyecs::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    map::{
        index::{Entry, Indexes},
        terrain::Terrain,
    },
    model::{
        buildings::{Building, Village},
        identity::{Id, NextId},
        neighbours::{Dealings, Stance, Stances},
        random::{Purpose, Random},
        scenario::Scenario,
        sources::Source,
        space::{Origin, Position},
    },
    rules::{
        deer,
        harvest::Claimable,
        removal::{Duties, Member, Removal},
    },
};

/// One that the ground does not allow has no effect.
#[derive(Message, Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Order {
    Found(Vec2),
    Plant(Source, Vec2),
    /// Removes the sources within a radius that nobody has claimed.
    Clear(Vec2, f32),
    /// A village, a building, a villager or someone on an errand.
    Remove(Id),
    /// Between two villages. `None` leaves it to them again.
    Decree([Id; 2], Option<Stance>),
}

impl Order {
    pub fn is_possible(self, terrain: &Terrain) -> bool {
        match self {
            Self::Found(at) => terrain.biome(at).is_buildable(),
            Self::Plant(_, at) => terrain.biome(at).is_walkable(),
            Self::Clear(..) | Self::Remove(_) | Self::Decree(..) => true,
        }
    }
}

#[system]
#[allow(clippy::too_many_arguments)]
pub fn obey(
    members: &Query<Member>,
    buildings: &Query<(&'static Building, &'static Position)>,
    duties: &mut Query<Duties>,
    sources: &Query<Claimable>,
    stances: &Query<&Stances>,
    #[resource] dealings: &mut Dealings,
    #[resource] orders: &mut Mailbox<Order>,
    #[resource] scenario: &Scenario,
    #[resource] terrain: &Terrain,
    #[resource] origin: &Origin,
    #[resource] indexes: &mut Indexes,
    #[resource] next_id: &mut NextId,
    commands: &mut Commands,
) {
    let mut decreed = BTreeMap::new();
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
            Order::Remove(id) => {
                let mut removal =
                    Removal { members, buildings, duties, sources, indexes, terrain, scenario, commands };
                dealings.has_meddled |= removal.remove(id).is_some();
            }
            Order::Decree([one, other], stance) => {
                let village = |id: Id| {
                    let (entity, ..) = members.iter().find(|(_, found, ..)| **found == id)?;
                    duties.get(entity)?.0.map(|_| entity)
                };
                let Some((first, second)) = village(one).zip(village(other)).filter(|_| one != other) else {
                    continue;
                };
                dealings.has_meddled = true;
                for (own, entity, towards) in [(one, first, other), (other, second, one)] {
                    let before = || (entity, stances.get(entity).cloned().unwrap_or_default());
                    let (_, Stances(all)) = decreed.entry(own).or_insert_with(before);
                    all.remove(&towards);
                    all.extend(stance.map(|stance| (towards, stance)));
                }
            }
        }
    }
    decreed.into_values().for_each(|(entity, stances)| commands.insert(entity, stances));
}
