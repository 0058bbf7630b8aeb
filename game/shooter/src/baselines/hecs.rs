//! On hecs: whole columns for the two loops that only compute, prepared queries for the rest, and edits from plain
//! lists, which beat its `CommandBuffer`.

use glam::Vec3;
use polyecs::{
    Hecs,
    native::hecs::{Entity, PreparedQuery, With, World},
};

use super::{Ticker, advance, movement};
use crate::{
    ecs::{
        bodies::{Destroyed, Fresh, Id, Position, Velocity},
        enemies::{Enemy, Hull, Rushing, wave},
        projectiles::Projectile,
        ship::{self, Widened},
    },
    rules::{
        Battle, enemies,
        flight::Controls,
        pilot::script,
        score::{Fate, Score},
        shots::ShotGrid,
        weapons::{self, Beam},
    },
};

type Kept<Q> = PreparedQuery<Q>;
type Ref<T> = &'static T;
type Mut<T> = &'static mut T;

#[derive(Default)]
#[allow(clippy::type_complexity, reason = "they are hecs's queries")]
struct Systems {
    ship: Kept<(Mut<Controls>, Ref<Position>, Mut<Velocity>, Mut<Widened>)>,
    new_projectiles: Kept<With<(Entity, Ref<Id>, Mut<Velocity>), (Ref<Projectile>, Ref<Fresh>)>>,
    new_enemies: Kept<With<(Entity, Ref<Id>), (Ref<Enemy>, Ref<Fresh>)>>,
    rushing: Kept<(Entity, Ref<Position>, Mut<Velocity>, Ref<Rushing>)>,
    projectiles: Kept<(Entity, Ref<Position>, Mut<Projectile>)>,
    enemies: Kept<With<(Entity, Ref<Position>), Ref<Enemy>>>,
    destroyed: Kept<(Entity, Ref<Id>, Ref<Position>, Ref<Destroyed>)>,
    hulls: Kept<Mut<Hull>>,
    noted: Vec<Entity>,
    slots: Vec<(Entity, Vec3)>,
    fates: Vec<(Entity, Fate)>,
}

pub fn ticker(battle: Battle, _: &mut polyecs::World<Hecs>) -> Ticker<Hecs> {
    let (mut systems, mut shots, mut score) = (Systems::default(), ShotGrid::new(&battle), Score::default());
    Box::new(move |world| {
        let native = world.native_mut();
        let beam = systems.fly(native, &battle, &score);
        systems.set_up(native, &battle);
        systems.travel(native);
        systems.age(native, &mut shots);
        systems.hit(native, &mut shots, &beam);
        systems.end_tick(native, &battle, &mut score);
        // For the checksum.
        *world.resource_mut().expect("it has one") = score;
    })
}

// Inlined into one function, the long loops run out of registers.
impl Systems {
    fn fly(&mut self, world: &mut World, battle: &Battle, score: &Score) -> Beam {
        let (controls, position, velocity, widened) =
            self.ship.query_mut(world).next().expect("there is a ship");
        script(battle, score.tick, position.0, controls.heading)
            .into_iter()
            .for_each(|input| controls.obey(input));
        velocity.0 = controls.fly();
        let (beam, salvo) = ship::shoot(controls, position, widened, battle, score);
        world.spawn_batch(salvo);
        world.spawn_batch(wave(*battle, score.tick));
        beam
    }

    fn set_up(&mut self, world: &mut World, battle: &Battle) {
        self.new_projectiles.query_mut(world).for_each(|(entity, id, velocity)| {
            velocity.0 = weapons::shot_velocity(battle, id.0, velocity.0);
            self.noted.push(entity);
        });
        self.noted.drain(..).for_each(|entity| _ = world.remove_one::<Fresh>(entity));

        self.slots.extend(
            self.new_enemies.query_mut(world).map(|(entity, id)| (entity, enemies::slot(battle, id.0))),
        );
        self.slots
            .drain(..)
            .for_each(|(entity, slot)| _ = world.exchange_one::<Fresh, _>(entity, Rushing(slot)));
    }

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

    fn end_tick(&mut self, world: &mut World, battle: &Battle, score: &mut Score) {
        self.destroyed.query_mut(world).for_each(|(entity, id, position, destroyed)| {
            score.record(destroyed.0, id.0, position.0);
            self.noted.push(entity);
        });
        self.noted.drain(..).for_each(|entity| _ = world.despawn(entity));
        self.hulls.query_mut(world).for_each(|hull| hull.0 = enemies::hull_after(battle, score.rammings));
        score.end_tick(battle);
    }
}
