//! What enemies, projectiles and the ship have in common.

use glam::Vec3;
use polyecs::prelude::*;

use crate::rules::{
    self, Battle,
    score::{Fate, Score},
};

#[derive(Component, Clone)]
pub struct Id(pub u64);

#[derive(Component, Clone)]
pub struct Position(pub Vec3);

#[derive(Component, Clone, Default)]
pub struct Velocity(pub Vec3);

/// On an entity until a system has set it up.
#[derive(Component, Clone)]
pub struct Fresh;

/// On an entity until `destroy` removes it.
#[derive(Component)]
pub struct Destroyed(pub Fate);

#[system(parallel)]
pub fn movement(position: &mut Position, velocity: &Velocity) {
    position.0 = rules::moved(position.0, velocity.0);
}

#[system]
pub fn end_tick(#[resource] score: &mut Score, #[resource] battle: &Battle) {
    score.end_tick(battle);
}

#[system]
pub fn destroy(
    (entity, id, position, destroyed): (Entity, &Id, &Position, &Destroyed),
    #[resource] score: &mut Score,
    commands: &mut Commands,
) {
    score.record(destroyed.0, id.0, position.0);
    commands.despawn(entity);
}
