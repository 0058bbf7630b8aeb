//! Every component and every resource, bit for bit, with stable ids in the place of handles.
//!
//! Each component is taken apart without `..`, so a new field cannot be forgotten.

use std::hash::Hash;

use glam::Vec2;
use polyecs::prelude::*;
use polyecs_bench::Checksum;

use crate::{
    map::{
        index::{Entry, Indexes},
        terrain::Terrain,
    },
    model::{
        buildings::{Building, Crafting, Staffing, Village, Workplace},
        events::Died,
        health::{Attack, Health},
        identity::{Id, NextId},
        items::Inventory,
        neighbours::{Dealings, Errand, RestsUntil, Stances},
        random::Random,
        scenario::Scenario,
        sources::{Claimed, Source},
        space::{Mover, Path, Position},
        time::Clock,
        villagers::{Hunger, Starved, Villager},
    },
    rules::{behaviour_tree::Cursor, deer::Deer, neighbours::are_meeting, orders::Order},
};

fn bits(point: &Vec2) -> [u32; 2] {
    point.to_array().map(f32::to_bits)
}

fn all_bits(points: &[Vec2]) -> Vec<[u32; 2]> {
    points.iter().map(bits).collect()
}

struct Adder<'a, B: Backend> {
    world: &'a World<B>,
    checksum: &'a mut Checksum,
}

impl<B: Backend> Adder<'_, B> {
    fn add<T: Component, V: Hash>(&mut self, label: &str, value: impl Fn(&T) -> V) {
        self.world
            .query::<(&Id, &T)>()
            .for_each(|(id, component)| self.checksum.add((label, id, value(component))));
    }

    fn add_whole<T: Component + Hash>(&mut self, label: &str) {
        self.world.query::<(&Id, &T)>().for_each(|row| self.checksum.add((label, row)));
    }
}

/// `Newcomer` and `Dead` are left out, as none outlasts its tick, and so is `Clock` while no rule reads it.
/// The terrain stands for the origin, and sites and workplaces for the parents of buildings and villagers.
pub fn add_world<B: Backend>(world: &World<B>, checksum: &mut Checksum) {
    let ids = world.query::<&Id>();
    let id = |entity: &Entity| ids.get(*entity).copied();

    let mut all = Adder { world, checksum };
    all.add_whole::<Health>("health");
    all.add_whole::<Source>("source");
    all.add_whole::<Deer>("deer");
    all.add_whole::<Random>("random");
    all.add_whole::<Hunger>("hunger");
    all.add_whole::<Inventory>("inventory");
    all.add_whole::<Cursor>("cursor");
    all.add_whole::<Building>("building");
    all.add_whole::<Crafting>("crafting");
    all.add("position", |Position(position)| bits(position));
    all.add("path", |Path(waypoints)| all_bits(waypoints));
    all.add("mover", |Mover { destination, direction, remaining, step }| {
        (bits(destination), bits(direction), remaining.to_bits(), step.to_bits())
    });
    all.add("claimed", |Claimed { by }| id(by));
    all.add("attack", |Attack { target }| target.as_ref().map(id));
    all.add("villager", |Villager { trade, workplace, stockpile, claim }| {
        (*trade, id(workplace), id(stockpile), claim.as_ref().map(id))
    });
    all.add("village", |Village { sites, stockpile, built: _ }| {
        (all_bits(sites), stockpile.as_ref().map(id))
    });
    all.add("workplace", |Workplace { trade, stockpile }| (*trade, id(stockpile)));
    all.add("staffing", |staffing| match staffing {
        Staffing::Vacant { arrives_in } => Err(*arrives_in),
        Staffing::Filled(villager) => Ok(id(villager)),
    });
    all.add_whole::<Stances>("stances");
    all.add_whole::<RestsUntil>("rest");

    for (who, home, Errand { role, host, leg, is_forced }) in &world.query::<(&Id, &ChildOf, &Errand)>() {
        checksum.add(("errand", who, id(&home.parent()), role, id(host), leg, is_forced));
    }
    // These two add nothing to a world in which villages never met and nothing was removed.
    if let (Ok(scenario), Ok(dealings)) = (world.resource(), world.resource::<Dealings>())
        && are_meeting(scenario, dealings)
    {
        checksum.add(("dealings", dealings, world.resource::<Clock>().ok().map(|clock| clock.0)));
    }
    for (which, village) in &world.query::<(&Id, &Village)>() {
        if village.built as usize != village.sites.len() {
            checksum.add(("built", which, village.built));
        }
    }

    checksum.add((world.len(), world.resource::<NextId>().ok(), world.resource::<Starved>().ok()));
    checksum.add(world.resource::<Terrain>().ok().map(Terrain::checksum));
    if let Some(values) = world.resource().ok().and_then(Scenario::departure) {
        checksum.add(("scenario", values));
    }
    for (place, order) in
        world.resource::<Mailbox<Order>>().iter().flat_map(|orders| orders.peek()).enumerate()
    {
        checksum.add(("order", place, format!("{order:?}")));
    }
    for Died { villager, workplace, trade, vacates } in
        world.resource::<Mailbox<Died>>().iter().flat_map(|deaths| deaths.peek())
    {
        checksum.add(("death", villager, workplace, trade, id(&vacates)));
    }
    if let Ok(indexes) = world.resource::<Indexes>() {
        for source in Source::ALL {
            for Entry { id: filed_as, entity, position, land } in indexes[source].entries() {
                checksum.add(("index", source, filed_as, id(entity), bits(position), land));
            }
        }
    }
}
