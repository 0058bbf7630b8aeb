//! On hecs. The two versions differ in their long loops. Both make their edits from plain lists, which beat hecs's
//! `CommandBuffer`, and from the back, so that fewer rows move.

pub mod tuned;
pub mod usual;

use glam::Vec3;
use polyecs::{
    Hecs,
    native::hecs::{Entity, PreparedQuery, With, World},
};

use super::Ticker;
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
        score::Score,
        weapons::{self, Beam},
    },
};

type Kept<Q> = PreparedQuery<Q>;
type Ref<T> = &'static T;
type Mut<T> = &'static mut T;

/// `long_loops` moves every body, and marks those that have ended.
fn ticker(battle: Battle, mut long_loops: impl FnMut(&mut World, &Beam) + 'static) -> Ticker<Hecs> {
    let (mut systems, mut score) = (ShortLoops::default(), Score::default());
    Box::new(move |world| {
        let native = world.native_mut();
        let beam = systems.fly(native, &battle, &score);
        systems.set_up(native, &battle);
        long_loops(native, &beam);
        systems.end_tick(native, &battle, &mut score);
        // For the checksum.
        *world.resource_mut().expect("it has one") = score;
    })
}

#[derive(Default)]
#[allow(clippy::type_complexity, reason = "they are hecs's queries")]
struct ShortLoops {
    ship: Kept<(Mut<Controls>, Ref<Position>, Mut<Velocity>, Mut<Widened>)>,
    new_projectiles: Kept<With<(Entity, Ref<Id>, Mut<Velocity>), (Ref<Projectile>, Ref<Fresh>)>>,
    new_enemies: Kept<With<(Entity, Ref<Id>), (Ref<Enemy>, Ref<Fresh>)>>,
    destroyed: Kept<(Entity, Ref<Id>, Ref<Position>, Ref<Destroyed>)>,
    hulls: Kept<Mut<Hull>>,
    noted: Vec<Entity>,
    slots: Vec<(Entity, Vec3)>,
}

impl ShortLoops {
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
        self.noted.drain(..).rev().for_each(|entity| _ = world.remove_one::<Fresh>(entity));

        self.slots.extend(
            self.new_enemies.query_mut(world).map(|(entity, id)| (entity, enemies::slot(battle, id.0))),
        );
        self.slots
            .drain(..)
            .rev()
            .for_each(|(entity, slot)| _ = world.exchange_one::<Fresh, _>(entity, Rushing(slot)));
    }

    fn end_tick(&mut self, world: &mut World, battle: &Battle, score: &mut Score) {
        self.destroyed.query_mut(world).for_each(|(entity, id, position, destroyed)| {
            score.record(destroyed.0, id.0, position.0);
            self.noted.push(entity);
        });
        self.noted.drain(..).rev().for_each(|entity| _ = world.despawn(entity));
        self.hulls.query_mut(world).for_each(|hull| hull.0 = enemies::hull_after(battle, score.rammings));
        score.end_tick(battle);
    }
}
