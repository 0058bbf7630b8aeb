use glam::Vec3;
use polyecs::prelude::*;

use super::bodies::{Destroyed, Fresh, Id, Position, Velocity};
use crate::rules::{Battle, enemies, score::Score, shots::ShotGrid, weapons::Beam};

#[derive(Component, Clone)]
pub struct Enemy;

/// To this place in the formation.
#[derive(Component, Clone)]
pub struct Rushing(pub Vec3);

/// Of the mother ship.
#[derive(Component, Clone)]
pub struct Hull(pub u32);

#[inline]
pub fn wave(battle: Battle, tick: u32) -> impl Iterator<Item = (Id, Enemy, Fresh, Position, Velocity)> {
    enemies::wave(&battle, tick)
        .map(move |id| (Id(id), Enemy, Fresh, Position(enemies::arrival(&battle, id)), Velocity::default()))
}

#[system]
pub fn arrive(#[resource] battle: &Battle, #[resource] score: &Score, commands: &mut Commands) {
    wave(*battle, score.tick).for_each(|enemy| _ = commands.spawn(enemy));
}

#[system(with(Enemy, Fresh))]
pub fn set_up_enemy(entity: Entity, id: &Id, #[resource] battle: &Battle, commands: &mut Commands) {
    commands.remove::<Fresh>(entity);
    commands.insert(entity, Rushing(enemies::slot(battle, id.0)));
}

#[system(parallel)]
pub fn rush(
    entity: Entity,
    position: &Position,
    velocity: &mut Velocity,
    rushing: &Rushing,
    commands: &mut Commands,
) {
    match enemies::rush(position.0, rushing.0) {
        Some(towards_slot) => velocity.0 = towards_slot,
        None => commands.remove::<Rushing>(entity),
    }
}

#[system(with(Enemy), without(Rushing), parallel)]
pub fn advance(position: &Position, velocity: &mut Velocity) {
    velocity.0 = enemies::advance(position.0);
}

#[system(with(Enemy), parallel)]
pub fn hit(
    (entity, position): (Entity, &Position),
    #[resource] shots: &ShotGrid<Entity>,
    #[resource] beam: &Beam,
    commands: &mut Commands,
) {
    if let Some(fate) = enemies::fate(position.0, shots, beam) {
        commands.insert(entity, Destroyed(fate));
    }
}

#[system]
pub fn damage_hull(hull: &mut Hull, #[resource] battle: &Battle, #[resource] score: &Score) {
    hull.0 = enemies::hull_after(battle, score.rammings);
}
