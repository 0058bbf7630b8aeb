//! The game as entities and systems.

pub mod bodies;
pub mod enemies;
pub mod projectiles;
pub mod ship;

use polyecs::{prelude::*, rollback::Rollback};
use polyecs_bench::{Checksum, Stats};

use self::{
    bodies::{Fresh, Id, Position, Velocity},
    enemies::{Enemy, Hull, Rushing},
    projectiles::Projectile,
    ship::Widened,
};
use crate::rules::{
    Battle, bits,
    flight::{self, Controls},
    pilot::Pilot,
    score::Score,
    shots::ShotGrid,
    weapons::Beam,
};

pub fn populate<B: Backend>(battle: Battle, world: &mut World<B>) {
    world.spawn((Controls::default(), Widened(0), Position(flight::START), Velocity::default()));
    world.spawn(Hull(battle.hull()));

    world.insert_resource(battle);
    world.insert_resource(Score::default());
    world.insert_resource(Beam::default());
}

pub fn set_up<B: Backend>(battle: Battle, pilot: Pilot, world: &mut World<B>, schedule: &mut Schedule<B>) {
    populate(battle, world);
    world.insert_resource(ShotGrid::<Entity>::new(&battle));
    if pilot == Pilot::Scripted {
        schedule.add(ship::PilotSystem);
    }
    schedule
        .add((ship::SteerSystem, ship::FireSystem, enemies::ArriveSystem))
        .add((projectiles::SetUpProjectileSystem, enemies::SetUpEnemySystem))
        .add((enemies::RushSystem, enemies::AdvanceSystem, bodies::MovementSystem))
        .add((projectiles::AgeSystem, projectiles::IndexShotsSystem, enemies::HitSystem))
        .add((projectiles::SpendSystem, bodies::DestroySystem))
        .add((enemies::DamageHullSystem, bodies::EndTickSystem));
}

/// Between two ticks nothing is `Destroyed`, and the grid is empty.
pub fn rollback<B: Backend>() -> Rollback<B> {
    Rollback::new()
        .component::<Id>()
        .component::<Position>()
        .component::<Velocity>()
        .component::<Fresh>()
        .component::<Enemy>()
        .component::<Rushing>()
        .component::<Hull>()
        .component::<Projectile>()
        .component::<Controls>()
        .component::<Widened>()
        .resource::<Battle>()
        .resource::<Score>()
        .resource::<Beam>()
        .system(ship::SteerSystem)
        .transient::<ShotGrid<Entity>>()
}

pub fn checksum<B: Backend>(world: &World<B>, checksum: &mut Checksum) {
    let motion = |position: &Position, velocity: &Velocity| (bits(position.0), bits(velocity.0));
    for (id, _, position, velocity, fresh, rushing) in
        &world.query::<(&Id, &Enemy, &Position, &Velocity, Option<&Fresh>, Option<&Rushing>)>()
    {
        checksum.add((
            "enemy",
            id.0,
            motion(position, velocity),
            fresh.is_some(),
            rushing.map(|rushing| bits(rushing.0)),
        ));
    }
    for (id, projectile, position, velocity) in &world.query::<(&Id, &Projectile, &Position, &Velocity)>() {
        checksum.add(("projectile", id.0, motion(position, velocity), projectile.ticks_left));
    }
    for (controls, widened, position, velocity) in
        &world.query::<(&Controls, &Widened, &Position, &Velocity)>()
    {
        checksum.add(("ship", motion(position, velocity), controls.bits(), widened.0));
    }
    world.query::<&Hull>().for_each(|hull| checksum.add(("hull", hull.0)));
    world.resource::<Score>().iter().for_each(|score| checksum.add(score));
}

pub fn stats<B: Backend>(world: &World<B>) -> Stats {
    let (enemies, shots) = (world.query::<&Enemy>().len(), world.query::<&Projectile>().len());
    let hull = world.query::<&Hull>().iter().map(|hull| hull.0).sum();
    world.resource::<Score>().map(|score| score.stats(enemies, shots, hull)).unwrap_or_default()
}
