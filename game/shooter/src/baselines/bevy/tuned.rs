//! Kept queries, whole columns, and edits from plain lists, which beat bevy's `Commands`. The lists go from the back, so
//! that fewer rows move. The game reads no change tick, so without `TICKS` the long loops write none.

use polyecs::{
    Bevy,
    native::bevy_ecs::{change_detection::ContiguousMut, prelude::*},
};

use super::{IN_TABLES, New};
use crate::{
    baselines::{Ticker, columns},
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
        weapons,
    },
};

fn written<const TICKS: bool, T>(mut column: ContiguousMut<'_, T>) -> &mut [T] {
    if TICKS {
        let now = column.this_run_tick();
        columns::fill(column.changed_ticks_slice_mut(), now);
    }
    ContiguousMut::bypass_change_detection_split(column).0
}

pub fn ticker<const TICKS: bool>(battle: Battle, world: &mut polyecs::World<Bevy>) -> Ticker<Bevy> {
    let world = world.native_mut();
    let mut ship = world.query::<(&mut Controls, &Position, &mut Velocity, &mut Widened)>();
    let mut new_projectiles = world.query_filtered::<(Entity, &Id, &mut Velocity), New<Projectile>>();
    let mut new_enemies = world.query_filtered::<(Entity, &Id), New<Enemy>>();
    let mut rushing = world.query::<(Entity, &Position, &mut Velocity, &Rushing)>();
    let mut advancing = world.query_filtered::<(&Position, &mut Velocity), (With<Enemy>, Without<Rushing>)>();
    let mut moving = world.query::<(&mut Position, &Velocity)>();
    let mut projectiles = world.query::<(Entity, &Position, &mut Projectile)>();
    let mut targets = world.query_filtered::<(Entity, &Position), With<Enemy>>();
    let mut destroyed = world.query::<(Entity, &Id, &Position, &Destroyed)>();
    let mut hulls = world.query::<&mut Hull>();
    let (mut shots, mut score) = (ShotGrid::new(&battle), Score::default());
    let (mut noted, mut slots, mut fates) = (Vec::new(), Vec::new(), Vec::new());

    Box::new(move |outer| {
        let world = outer.native_mut();
        let (mut controls, position, mut velocity, mut widened) =
            ship.single_mut(world).expect("there is a ship");
        script(&battle, score.tick, position.0, controls.heading)
            .into_iter()
            .for_each(|input| controls.obey(input));
        velocity.0 = controls.fly();
        let (beam, salvo) = ship::shoot(&controls, position, &mut widened, &battle, &score);
        world.spawn_batch(salvo);
        world.spawn_batch(wave(battle, score.tick));

        new_projectiles.iter_mut(world).for_each(|(entity, id, mut velocity)| {
            velocity.0 = weapons::shot_velocity(&battle, id.0, velocity.0);
            noted.push(entity);
        });
        new_enemies.iter(world).for_each(|(entity, id)| {
            slots.push((entity, Rushing(enemies::slot(&battle, id.0))));
            noted.push(entity);
        });
        noted.drain(..).rev().for_each(|entity| _ = world.entity_mut(entity).remove::<Fresh>());
        world.insert_batch(slots.drain(..).rev());

        for (keys, positions, velocities, slots) in rushing.contiguous_iter_mut(world).expect(IN_TABLES) {
            columns::rush(keys, positions, written::<TICKS, _>(velocities), slots, &mut noted);
        }
        noted.drain(..).rev().for_each(|entity| _ = world.entity_mut(entity).remove::<Rushing>());
        for (positions, velocities) in advancing.contiguous_iter_mut(world).expect(IN_TABLES) {
            columns::advance(positions, written::<TICKS, _>(velocities));
        }
        for (positions, velocities) in moving.contiguous_iter_mut(world).expect(IN_TABLES) {
            columns::movement(written::<TICKS, _>(positions), velocities);
        }

        for (keys, positions, projectiles) in projectiles.contiguous_iter_mut(world).expect(IN_TABLES) {
            columns::age(keys, positions, written::<TICKS, _>(projectiles), &mut shots, &mut fates);
        }
        shots.index();
        for (keys, positions) in targets.contiguous_iter(world).expect(IN_TABLES) {
            columns::hit(keys, positions, &shots, &beam, &mut fates);
        }
        fates.extend(shots.clear().map(|entity| (entity, Fate::Spent)));
        world.insert_batch(fates.drain(..).rev().map(|(entity, fate)| (entity, Destroyed(fate))));

        destroyed.iter(world).for_each(|(entity, id, position, destroyed)| {
            score.record(destroyed.0, id.0, position.0);
            noted.push(entity);
        });
        noted.drain(..).rev().for_each(|entity| world.entity_mut(entity).despawn());
        hulls.iter_mut(world).for_each(|mut hull| hull.0 = enemies::hull_after(&battle, score.rammings));
        score.end_tick(&battle);
        // As an app does each frame. Otherwise the log of removals grows for ever.
        world.clear_trackers();
        // For the checksum.
        *outer.resource_mut().expect("it has one") = score;
    })
}
