use polyecs::prelude::*;

use super::bodies::{Destroyed, Fresh, Id, Position, Velocity};
use crate::rules::{Battle, score::Fate, shots::ShotGrid, weapons};

#[derive(Component, Clone)]
pub struct Projectile {
    pub ticks_left: u32,
}

/// It leaves the gun straight ahead, and gets its spread here.
#[system(with(Projectile, Fresh))]
pub fn set_up_projectile(
    entity: Entity,
    id: &Id,
    velocity: &mut Velocity,
    #[resource] battle: &Battle,
    commands: &mut Commands,
) {
    velocity.0 = weapons::shot_velocity(battle, id.0, velocity.0);
    commands.remove::<Fresh>(entity);
}

#[system]
pub fn age(
    (entity, position, projectile): (Entity, &Position, &mut Projectile),
    #[resource] shots: &mut ShotGrid<Entity>,
    commands: &mut Commands,
) {
    projectile.ticks_left -= 1;
    if projectile.ticks_left > 0 {
        shots.file(entity, position.0);
    } else {
        commands.insert(entity, Destroyed(Fate::Spent));
    }
}

#[system]
pub fn index_shots(#[resource] shots: &mut ShotGrid<Entity>) {
    shots.index();
}

#[system]
pub fn spend(#[resource] shots: &mut ShotGrid<Entity>, commands: &mut Commands) {
    shots.clear().for_each(|entity| commands.insert(entity, Destroyed(Fate::Spent)));
}
