//! Whole columns in every long loop. Those note ids, and a handle is made only for the few entities that need one.

use polyecs::{
    Hecs,
    native::hecs::{Archetype, World},
};

use crate::{
    baselines::{Ticker, columns},
    ecs::{
        bodies::{Destroyed, Position, Velocity},
        enemies::{Enemy, Rushing},
        projectiles::Projectile,
    },
    rules::{Battle, score::Fate, shots::ShotGrid, weapons::Beam},
};

pub fn ticker(battle: Battle, _: &mut polyecs::World<Hecs>) -> Ticker<Hecs> {
    let (mut shots, mut arrived, mut fates) = (ShotGrid::new(&battle), Vec::new(), Vec::new());
    super::ticker(battle, move |world, beam| {
        travel(world, &mut arrived);
        collide(world, beam, &mut shots, &mut fates);
    })
}

fn filled(world: &World) -> impl Iterator<Item = &Archetype> {
    world.archetypes().filter(|archetype| !archetype.is_empty())
}

fn travel(world: &mut World, arrived: &mut Vec<u32>) {
    for table in filled(world) {
        if let Some(slots) = table.get::<&Rushing>()
            && let Some(positions) = table.get::<&Position>()
            && let Some(mut velocities) = table.get::<&mut Velocity>()
        {
            columns::rush(table.ids(), &positions, &mut velocities, &slots, arrived);
        }
    }
    for id in arrived.drain(..).rev() {
        // SAFETY: nothing has been despawned since the id was read.
        _ = world.remove_one::<Rushing>(unsafe { world.find_entity_from_id(id) });
    }

    for table in filled(world) {
        if let Some(mut positions) = table.get::<&mut Position>()
            && let Some(mut velocities) = table.get::<&mut Velocity>()
        {
            if table.has::<Enemy>() && !table.has::<Rushing>() {
                columns::advance(&positions, &mut velocities);
            }
            columns::movement(&mut positions, &velocities);
        }
    }
}

fn collide(world: &mut World, beam: &Beam, shots: &mut ShotGrid<u32>, fates: &mut Vec<(u32, Fate)>) {
    for table in filled(world) {
        if let Some(mut projectiles) = table.get::<&mut Projectile>()
            && let Some(positions) = table.get::<&Position>()
        {
            columns::age(table.ids(), &positions, &mut projectiles, shots, fates);
        }
    }
    shots.index();
    for table in filled(world).filter(|table| table.has::<Enemy>()) {
        if let Some(positions) = table.get::<&Position>() {
            columns::hit(table.ids(), &positions, shots, beam, fates);
        }
    }
    fates.extend(shots.clear().map(|id| (id, Fate::Spent)));
    for (id, fate) in fates.drain(..).rev() {
        // SAFETY: nothing has been despawned since the id was read.
        _ = world.insert_one(unsafe { world.find_entity_from_id(id) }, Destroyed(fate));
    }
}
