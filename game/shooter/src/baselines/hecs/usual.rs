//! Prepared queries, and whole columns for the two loops that only compute.

use polyecs::{
    Hecs,
    native::hecs::{Entity, With, World},
};

use super::{Kept, Mut, Ref};
use crate::{
    baselines::{Ticker, advance, movement},
    ecs::{
        bodies::{Destroyed, Position, Velocity},
        enemies::{Enemy, Rushing},
        projectiles::Projectile,
    },
    rules::{Battle, enemies, score::Fate, shots::ShotGrid, weapons::Beam},
};

pub fn ticker(battle: Battle, _: &mut polyecs::World<Hecs>) -> Ticker<Hecs> {
    let (mut loops, mut shots) = (LongLoops::default(), ShotGrid::new(&battle));
    super::ticker(battle, move |world, beam| {
        loops.travel(world);
        loops.age(world, &mut shots);
        loops.hit(world, &mut shots, beam);
    })
}

#[derive(Default)]
#[allow(clippy::type_complexity, reason = "a query is its type")]
struct LongLoops {
    rushing: Kept<(Entity, Ref<Position>, Mut<Velocity>, Ref<Rushing>)>,
    projectiles: Kept<(Entity, Ref<Position>, Mut<Projectile>)>,
    enemies: Kept<With<(Entity, Ref<Position>), Ref<Enemy>>>,
    noted: Vec<Entity>,
    fates: Vec<(Entity, Fate)>,
}

// Inlined into one function, they run out of registers.
impl LongLoops {
    #[inline(never)]
    fn travel(&mut self, world: &mut World) {
        for (entity, position, velocity, rushing) in self.rushing.query_mut(world) {
            match enemies::rush(position.0, rushing.0) {
                Some(towards_slot) => velocity.0 = towards_slot,
                None => self.noted.push(entity),
            }
        }
        self.noted.drain(..).for_each(|entity| _ = world.remove_one::<Rushing>(entity));

        for archetype in world.archetypes() {
            let (Some(mut positions), Some(mut velocities)) =
                (archetype.get::<&mut Position>(), archetype.get::<&mut Velocity>())
            else {
                continue;
            };
            if archetype.has::<Enemy>() && !archetype.has::<Rushing>() {
                advance(&positions, &mut velocities);
            }
            movement(&mut positions, &velocities);
        }
    }

    #[inline(never)]
    fn age(&mut self, world: &mut World, shots: &mut ShotGrid<Entity>) {
        for (entity, position, projectile) in self.projectiles.query_mut(world) {
            projectile.ticks_left -= 1;
            if projectile.ticks_left > 0 {
                shots.file(entity, position.0);
            } else {
                self.fates.push((entity, Fate::Spent));
            }
        }
        shots.index();
    }

    #[inline(never)]
    fn hit(&mut self, world: &mut World, shots: &mut ShotGrid<Entity>, beam: &Beam) {
        for (entity, position) in self.enemies.query_mut(world) {
            if let Some(fate) = enemies::fate(position.0, shots, beam) {
                self.fates.push((entity, fate));
            }
        }
        self.fates.extend(shots.clear().map(|entity| (entity, Fate::Spent)));
        self.fates.drain(..).for_each(|(entity, fate)| _ = world.insert_one(entity, Destroyed(fate)));
    }
}
