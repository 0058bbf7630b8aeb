//! Saved games.

use std::{collections::HashSet, fs::File, io::Read, path::Path};

use glam::Vec2;
use polyecs::{
    prelude::*,
    snapshot::{Form, SnapshotError},
};
use polyecs_bench::{Failure, files};

use crate::{
    app::{lineage, state::schema},
    map::{
        index::Indexes,
        terrain::{Relief, Terrain},
    },
    model::{
        buildings::Village,
        events::Died,
        health::Health,
        identity::{Id, NextId},
        items::Inventory,
        neighbours::Dealings,
        scenario::Scenario,
        sources::Source,
        space::{Mover, Origin, Path as Waypoints, Position, check_side},
        time::Clock,
        villagers::{Hunger, Starved},
    },
    rules::{behaviour, deer::Deer, orders::Order},
};

pub fn snapshot<B: Backend>(world: &World<B>, form: Form) -> Result<Vec<u8>, SnapshotError> {
    schema().save(world, form)
}

/// Text for a name that ends in `.ron` or `.txt`, and otherwise binary.
pub fn write<B: Backend>(world: &World<B>, path: &Path) -> Result<(), Failure> {
    let is_text =
        path.extension().is_some_and(|end| ["ron", "txt"].iter().any(|text| end.eq_ignore_ascii_case(text)));
    let bytes = snapshot(world, if is_text { Form::Text } else { Form::Binary }).map_err(Failure::other)?;
    files::write_whole(path, &bytes)
}

pub fn read<B: Backend>(path: &Path) -> Result<World<B>, Failure> {
    let world = File::open(path).map_err(|error| error.to_string()).and_then(restore);
    world.map_err(|reason| Failure::input(format!("cannot load {}: {reason}", path.display())))
}

pub fn restore<B: Backend>(input: impl Read) -> Result<World<B>, String> {
    let mut world = schema().load(input).map_err(|error| error.to_string())?;
    // Version 1 has no dealings and no parents.
    if world.resource::<Dealings>().is_err() {
        world.insert_resource(Dealings::default());
    }
    lineage::adopt_orphans(&mut world);
    let origin =
        check(&world).map_err(|reason| format!("it is no state that the game can be in: {reason}"))?;
    world.insert_resource(Terrain::generate(origin.side, &Relief::new(origin.seed)));
    Ok(world)
}

/// The text form can be edited, so all that the systems take for granted is checked.
fn check<B: Backend>(world: &World<B>) -> Result<Origin, String> {
    fn present<B: Backend, R: Resource>(world: &World<B>) -> Result<&R, String> {
        world.resource().map_err(|_| format!("it lacks the resource {}", std::any::type_name::<R>()))
    }
    fn all<B: Backend, T: Component>(
        world: &World<B>,
        fault: &str,
        holds: impl FnMut(&T) -> bool,
    ) -> Result<(), String> {
        if world.query::<&T>().iter().all(holds) { Ok(()) } else { Err(fault.to_owned()) }
    }

    let origin = *present::<B, Origin>(world)?;
    check_side(origin.side.into())?;
    present::<B, Scenario>(world)?;
    present::<B, Indexes>(world)?;
    present::<B, Mailbox<Order>>(world)?;
    present::<B, Mailbox<Died>>(world)?;

    // Half of each range is left for the game to count on in.
    let next_id = present::<B, NextId>(world)?.peek();
    let Dealings { trades, raids, .. } = *present::<B, Dealings>(world)?;
    let counters = [present::<B, Clock>(world)?.0, present::<B, Starved>(world)?.0, trades, raids];
    if next_id.0 > u32::MAX / 2 || counters.iter().any(|count| *count > u64::MAX / 2) {
        return Err("a counter is too large".to_owned());
    }
    let mut ids = HashSet::new();
    all(world, "an id is used twice, or is not below the next", |id: &Id| *id < next_id && ids.insert(*id))?;
    if ids.len() != world.len() {
        return Err("an entity has no id".to_owned());
    }
    if !Source::ALL.iter().all(|source| {
        present::<B, Indexes>(world).is_ok_and(|all| all[*source].entries().all(|entry| entry.id < next_id))
    }) {
        return Err("the index has an id that is not below the next".to_owned());
    }

    // A walker's position is rounded, and may end a hair outside.
    let inside = |point: &Vec2| {
        point.cmpge(Vec2::NEG_ONE).all() && point.cmple(Vec2::splat(origin.side as f32 + 1.0)).all()
    };
    let outside = "something is outside the world";
    all(world, outside, |Position(position)| inside(position))?;
    all(world, outside, |Waypoints(waypoints)| waypoints.iter().all(inside))?;
    all(world, outside, |village: &Village| village.sites.iter().all(inside))?;
    all(world, "a counter is too large", |village: &Village| village.built < u32::MAX / 2)?;
    all(world, "a walk is out of range", |mover: &Mover| {
        let lengths = [mover.remaining, mover.step, mover.direction.length()];
        inside(&mover.destination) && lengths.iter().all(|length| (0.0..1e6).contains(length))
    })?;
    all(world, "a health is out of range", |health: &Health| health.0 > i32::MIN / 2)?;
    all(world, "a hunger is out of range", |hunger: &Hunger| hunger.0 < u32::MAX / 2)?;
    all(world, "an inventory is out of range", |items: &Inventory| {
        items.held().all(|(_, count)| count < 1 << 40)
    })?;
    all(world, "a deer's timer is 0", |deer: &Deer| deer.refresh_in > 0)?;
    all(world, "a villager is at no step of its behaviour", behaviour::is_valid)?;
    Ok(origin)
}
