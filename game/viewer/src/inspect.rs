//! What a click on a person or a building tells.

use glam::Vec2;
use polyecs::{messages::AnyMessage, prelude::*};
use village::{
    map::terrain::{Land, Terrain},
    model::{
        buildings::{Building, Crafting, Staffing, Village},
        events::{Born, Built, Delivered, Died, Fell, Harvested, Plundered, Traded},
        health::{Attack, Health, UNITS_PER_POINT},
        identity::Id,
        items::{Inventory, Trade},
        neighbours::{Errand, Leg, Role, Stance, Stances},
        scenario::Scenario,
        space::{Path, Position},
        time::{SECOND, Ticks},
        villagers::{Hunger, Villager},
    },
    rules::{
        behaviour::{self, Action, Place},
        behaviour_tree::Cursor,
        construction::next_in_queue,
    },
};

use crate::{art::Picture, camera::Camera};

#[derive(Debug)]
pub struct Inspection {
    pub title: String,
    pub facts: Vec<(&'static str, String)>,
    /// Where it stands, and then the waypoints ahead of it.
    pub route: Vec<Vec2>,
    pub picture: Picture,
}

/// A village.
pub struct Seat {
    pub id: Id,
    pub centre: Vec2,
    pub land: Option<Land>,
}

pub fn villages<B: Backend>(world: &World<B>) -> Vec<Seat> {
    let land = |centre| world.resource::<Terrain>().ok()?.land(centre);
    let villages = world.query::<(&Id, &Position, &Village)>();
    villages.iter().map(|(&id, &Position(centre), _)| Seat { id, centre, land: land(centre) }).collect()
}

/// With the centres of both villages.
pub fn decrees<B: Backend>(world: &World<B>) -> Vec<([Vec2; 2], Stance)> {
    let (bound, mut found) = (world.query::<(&Id, &Position, &Stances)>(), Vec::new());
    for (id, centre, Stances(stances)) in &bound {
        let others = bound.iter().filter(|(other, ..)| *other > id);
        found.extend(others.filter_map(|(other, at, _)| Some(([centre.0, at.0], *stances.get(other)?))));
    }
    found
}

/// The person at a point of the world, or else the building.
pub fn pick<B: Backend>(world: &World<B>, camera: &Camera, point: Vec2) -> Option<Id> {
    let hit = |id: &Id, position: &Position, picture: Picture| {
        let side = picture.side(camera.zoom());
        let distance = point.distance(position.0 - Vec2::Y * 0.35 * side);
        (distance <= 0.5 * side).then_some((distance, *id))
    };
    let nearest = |hits: &mut dyn Iterator<Item = (f32, Id)>| {
        hits.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)))
    };
    let (villagers, buildings) =
        (world.query::<(&Id, &Position, &Villager)>(), world.query::<(&Id, &Position, &Building)>());
    let envoys = world.query::<(&Id, &Position, &Errand)>();
    let villager = nearest(
        &mut villagers
            .iter()
            .filter_map(|(id, at, villager)| hit(id, at, Picture::of_villager(villager.trade, 0)))
            .chain(envoys.iter().filter_map(|(id, at, errand)| hit(id, at, Picture::of_envoy(errand.role)))),
    );
    let building = || {
        nearest(
            &mut buildings
                .iter()
                .filter_map(|(id, at, building)| hit(id, at, Picture::of_building(*building))),
        )
    };
    villager.or_else(building).map(|(_, id)| id)
}

pub fn describe<B: Backend>(world: &World<B>, id: Id) -> Option<Inspection> {
    let (entity, mut inspection) =
        villager(world, id).or_else(|| envoy(world, id)).or_else(|| building(world, id))?;
    inspection.title += &format!(" {}", id.0);
    inspection.facts.extend(world.get(entity).map(|items| ("Inventory", list(items))));
    inspection.route.insert(0, world.get::<Position>(entity)?.0);
    Some(inspection)
}

fn find<B: Backend, T: Component + Copy>(world: &World<B>, wanted: Id) -> Option<(Entity, T)> {
    let candidates = world.query::<(Entity, &Id, &T)>();
    candidates.iter().find(|(_, id, _)| **id == wanted).map(|(entity, _, found)| (entity, *found))
}

fn villager<B: Backend>(world: &World<B>, id: Id) -> Option<(Entity, Inspection)> {
    let (entity, Villager { trade, .. }) = find(world, id)?;
    let (rules, hunger) = (&world.resource::<Scenario>().ok()?.rules, world.get::<Hunger>(entity)?.0);
    let mood = match hunger {
        _ if hunger >= rules.hunger.starves.0 => "starving",
        _ if hunger >= rules.hunger.wants_to_eat.0 => "hungry",
        _ => "fed",
    };
    let source = rules.recipes[trade].source.name();
    let action = match world.get::<Cursor>(entity).and_then(behaviour::current_action) {
        Some(Action::WalkTo(Place::Claim)) => format!("walking to a {source}"),
        Some(Action::WalkTo(Place::Workplace)) => "walking to the workplace".to_owned(),
        Some(Action::WalkTo(Place::Stockpile)) => "walking to the stockpile".to_owned(),
        Some(Action::Harvest) => format!("harvesting a {source}"),
        Some(Action::CollectProduct) => format!("waiting for the {}", rules.recipes[trade].product.name()),
        _ => "looking for work".to_owned(),
    };
    let route: Vec<_> = world.get::<Path>(entity)?.0.iter().rev().copied().collect();
    let facts = vec![
        ("Trade", trade_name(trade).to_owned()),
        ("Action", action),
        ("Path", format!("{} to go", count(route.len() as u64, "waypoint"))),
        ("Hunger", format!("{mood}, {} since a meal", seconds(hunger))),
        ("Health", points(world.get(entity)?)),
    ];
    Some((
        entity,
        Inspection { title: "Villager".to_owned(), facts, route, picture: Picture::of_villager(trade, 0) },
    ))
}

fn envoy<B: Backend>(world: &World<B>, id: Id) -> Option<(Entity, Inspection)> {
    let (entity, Errand { role, host, leg, .. }) = find(world, id)?;
    let name = |village| {
        world.get::<Id>(village).map_or("a lost village".to_owned(), |id| format!("village {}", id.0))
    };
    let action = match (leg, role) {
        (Leg::Back, _) => "going home".to_owned(),
        _ if world.get::<Attack>(entity)?.target.is_some() => "fighting".to_owned(),
        (_, Role::Carrier { gives, wants }) => {
            format!("taking {} to {}, for {}", gives.name(), name(host), wants.name())
        }
        (_, Role::Raider) => format!("raiding {}", name(host)),
        (_, Role::Guard) => "waiting for the raiders".to_owned(),
    };
    let home = name(world.get::<ChildOf>(entity)?.parent());
    let facts = vec![("From", home), ("Action", action), ("Health", points(world.get(entity)?))];
    let (title, route) =
        (["Carrier", "Raider", "Guard"][role.kind()], world.get::<Path>(entity)?.0.iter().rev());
    let picture = Picture::of_envoy(role);
    Some((entity, Inspection { title: title.to_owned(), facts, route: route.copied().collect(), picture }))
}

fn building<B: Backend>(world: &World<B>, id: Id) -> Option<(Entity, Inspection)> {
    let (entity, building) = find(world, id)?;
    let mut facts = Vec::new();
    if let Building::Workplace(trade) = building {
        let product = world.resource::<Scenario>().ok()?.rules.recipes[trade].product.name();
        let action = match world.get::<Crafting>(entity)?.0 {
            0 => "idle".to_owned(),
            left => format!("making {product}, {} left", seconds(left)),
        };
        let worker = match world.get(entity)? {
            Staffing::Filled(villager) => format!("villager {}", world.get::<Id>(*villager)?.0),
            Staffing::Vacant { arrives_in } => format!("arrives in {}", seconds(*arrives_in)),
        };
        facts = vec![("Trade", trade_name(trade).to_owned()), ("Action", action), ("Worker", worker)];
    }
    if building == Building::Main {
        let (home, rules) =
            (world.get::<ChildOf>(entity)?.parent(), &world.resource::<Scenario>().ok()?.rules.building);
        let (number, village) = (world.get::<Id>(home)?.0, world.get::<Village>(home)?);
        facts.push(("Village", format!("{number}, of {}", count(village.sites.len() as u64, "building"))));
        if let Some((next, cost)) = next_in_queue(village.built as usize, rules) {
            facts.extend([("Next", building_name(next).to_owned()), ("Cost", list(&cost))]);
        }
    }
    let (title, picture) = (building_name(building).to_owned(), Picture::of_building(building));
    Some((entity, Inspection { title, facts, route: Vec::new(), picture }))
}

/// A message of the village, in words.
pub fn narrate(message: &AnyMessage) -> String {
    if let Some(Harvested { villager, kind, item, .. }) = message.downcast_ref() {
        format!("{} took {} from a {}", villager.0, item.name(), kind.name())
    } else if let Some(Delivered { villager, items, .. }) = message.downcast_ref() {
        format!("{} delivered {}", villager.0, list(items))
    } else if let Some(Born { villager, trade, .. }) = message.downcast_ref() {
        format!("{} came as {}", villager.0, trade_name(*trade))
    } else if let Some(Died { villager, .. }) = message.downcast_ref() {
        format!("{} starved", villager.0)
    } else if let Some(Built { kind, .. }) = message.downcast_ref() {
        format!("{} was built", building_name(*kind))
    } else if let Some(Traded { carrier, gave, got, count, .. }) = message.downcast_ref() {
        format!("{} gave {count} {} for {}", carrier.0, gave.name(), got.name())
    } else if let Some(Plundered { raider, item, count, .. }) = message.downcast_ref() {
        format!("{} took {count} {}", raider.0, item.name())
    } else if let Some(Fell { who, .. }) = message.downcast_ref() {
        format!("{} fell", who.0)
    } else {
        format!("{message:?}")
    }
}

fn trade_name(trade: Trade) -> &'static str {
    match trade {
        Trade::Woodcutter => "woodcutter",
        Trade::Hunter => "hunter",
        Trade::StoneMiner => "stone miner",
        Trade::IronMiner => "iron miner",
    }
}

fn building_name(building: Building) -> &'static str {
    match building {
        Building::Main => "Main building",
        Building::Stockpile => "Stockpile",
        Building::Workplace(Trade::Woodcutter) => "Woodcutter hut",
        Building::Workplace(Trade::Hunter) => "Hunter hut",
        Building::Workplace(Trade::StoneMiner) => "Miner hut",
        Building::Workplace(Trade::IronMiner) => "Smithy",
    }
}

fn list(items: &Inventory) -> String {
    let held: Vec<_> = items.held().map(|(item, count)| format!("{count} {}", item.name())).collect();
    if held.is_empty() { "nothing".to_owned() } else { held.join(", ") }
}

fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

fn points(health: &Health) -> String {
    format!("{:.0}", health.0 as f32 / UNITS_PER_POINT as f32)
}

fn seconds(ticks: Ticks) -> String {
    format!("{} s", ticks.div_ceil(SECOND))
}
