use polyecs::prelude::*;

use super::bodies::{Destroyed, Fresh, Id, Position, Velocity};
use crate::rules::{
    Battle,
    score::{Fate, Score},
    shots::ShotGrid,
    weapons,
};

#[derive(Component)]
pub struct Projectile {
    pub ticks_left: u32,
}

/// It leaves the gun straight along the axis, and gets its spread here.
#[system(with(Projectile, Fresh))]
pub fn set_up_projectile(
    entity: Entity,
    id: &Id,
    velocity: &mut Velocity,
    #[resource] battle: &Battle,
    commands: &mut Commands,
) {
    velocity.0 = weapons::shot_velocity(battle, id.0, velocity.0.z);
    commands.remove::<Fresh>(entity);
}

#[system]
pub fn age(
    (entity, id, position, projectile): (Entity, &Id, &Position, &mut Projectile),
    #[resource] shots: &mut ShotGrid<Entity>,
    #[resource] score: &mut Score,
    commands: &mut Commands,
) {
    projectile.ticks_left -= 1;
    if projectile.ticks_left > 0 {
        shots.file(entity, position.0);
    } else {
        score.record(Fate::Spent, id.0, position.0);
        commands.insert(entity, Destroyed);
    }
}

#[system]
pub fn spend(
    #[resource] shots: &mut ShotGrid<Entity>,
    bodies: &Query<(&Id, &Position)>,
    #[resource] score: &mut Score,
    commands: &mut Commands,
) {
    for (entity, (id, position)) in shots.clear().filter_map(|entity| Some((entity, bodies.get(entity)?))) {
        score.record(Fate::Spent, id.0, position.0);
        commands.insert(entity, Destroyed);
    }
}
