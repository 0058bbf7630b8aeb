//! What enemies, projectiles and the ship have in common.

use glam::Vec3;
use polyecs::prelude::*;

use crate::rules::{self, Battle, score::Score};

#[derive(Component)]
pub struct Id(pub u64);

#[derive(Component)]
pub struct Position(pub Vec3);

#[derive(Component, Default)]
pub struct Velocity(pub Vec3);

/// On an entity until a system has set it up.
#[derive(Component)]
pub struct Fresh;

/// On an entity until the last system removes it.
#[derive(Component)]
pub struct Destroyed;

#[system]
pub fn movement(position: &mut Position, velocity: &Velocity) {
    position.0 = rules::moved(position.0, velocity.0);
}

#[system]
pub fn end_tick(#[resource] score: &mut Score, #[resource] battle: &Battle) {
    score.end_tick(battle);
}

#[system(with(Destroyed))]
pub fn destroy(entity: Entity, commands: &mut Commands) {
    commands.despawn(entity);
}
