//! In bevy's own schedule. The long loops take whole columns. All keep change ticks, as polyecs does.

use polyecs::{
    Bevy,
    native::bevy_ecs::{change_detection::ContiguousMut, prelude::*},
};

use super::{IN_TABLES, New};
use crate::{
    baselines::{self, Ticker},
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

type Advancing = (With<Enemy>, Without<Rushing>);

pub fn ticker(battle: Battle, world: &mut polyecs::World<Bevy>) -> Ticker<Bevy> {
    let (native, mut schedule) = (world.native_mut(), Schedule::default());
    native.insert_resource(ShotGrid::<Entity>::new(&battle));
    let (set_up, collide) = ((set_up_projectiles, set_up_enemies), (age, hit, spend));
    schedule.add_systems(
        (
            fly,
            set_up.chain_ignore_deferred(),
            rush,
            advance,
            movement,
            collide.chain_ignore_deferred(),
            end_tick,
        )
            .chain(),
    );
    schedule.initialize(native).expect("a chain has no cycle");
    Box::new(move |world| {
        let native = world.native_mut();
        schedule.run(native);
        // As an app does each frame. Otherwise the log of removals grows for ever.
        native.clear_trackers();
    })
}

fn fly(
    ship: Single<(&mut Controls, &Position, &mut Velocity, &mut Widened)>,
    (battle, score, mut beam): (Res<Battle>, Res<Score>, ResMut<Beam>),
    mut commands: Commands,
) {
    let (mut controls, position, mut velocity, mut widened) = ship.into_inner();
    script(&battle, score.tick, position.0, controls.heading)
        .into_iter()
        .for_each(|input| controls.obey(input));
    velocity.0 = controls.fly();
    let salvo;
    (*beam, salvo) = ship::shoot(&controls, position, &mut widened, &battle, &score);
    commands.spawn_batch(salvo);
    commands.spawn_batch(wave(*battle, score.tick));
}

fn set_up_projectiles(
    mut projectiles: Query<(Entity, &Id, &mut Velocity), New<Projectile>>,
    battle: Res<Battle>,
    mut commands: Commands,
) {
    projectiles.iter_mut().for_each(|(entity, id, mut velocity)| {
        velocity.0 = weapons::shot_velocity(&battle, id.0, velocity.0);
        commands.entity(entity).remove::<Fresh>();
    });
}

fn set_up_enemies(new: Query<(Entity, &Id), New<Enemy>>, battle: Res<Battle>, mut commands: Commands) {
    let slots: Vec<_> =
        new.iter().map(|(entity, id)| (entity, Rushing(enemies::slot(&battle, id.0)))).collect();
    slots.iter().for_each(|(entity, _)| _ = commands.entity(*entity).remove::<Fresh>());
    commands.insert_batch(slots);
}

fn rush(mut rushing: Query<(Entity, &Position, &mut Velocity, &Rushing)>, mut commands: Commands) {
    for (entities, positions, velocities, slots) in rushing.contiguous_iter_mut().expect(IN_TABLES) {
        let rows = entities.iter().zip(positions).zip(ContiguousMut::split(velocities).0).zip(slots);
        for (((entity, position), velocity), slot) in rows {
            match enemies::rush(position.0, slot.0) {
                Some(towards_slot) => velocity.0 = towards_slot,
                None => _ = commands.entity(*entity).remove::<Rushing>(),
            }
        }
    }
}

fn advance(mut advancing: Query<(&Position, &mut Velocity), Advancing>) {
    for (positions, velocities) in advancing.contiguous_iter_mut().expect(IN_TABLES) {
        baselines::advance(positions, ContiguousMut::split(velocities).0);
    }
}

fn movement(mut moving: Query<(&mut Position, &Velocity)>) {
    for (positions, velocities) in moving.contiguous_iter_mut().expect(IN_TABLES) {
        baselines::movement(ContiguousMut::split(positions).0, velocities);
    }
}

fn age(
    mut projectiles: Query<(Entity, &Position, &mut Projectile)>,
    shots: ResMut<ShotGrid<Entity>>,
    mut commands: Commands,
) {
    let (shots, mut spent) = (shots.into_inner(), Vec::new());
    for (entities, positions, projectiles) in projectiles.contiguous_iter_mut().expect(IN_TABLES) {
        let rows = entities.iter().zip(positions).zip(ContiguousMut::split(projectiles).0);
        for ((entity, position), projectile) in rows {
            projectile.ticks_left -= 1;
            if projectile.ticks_left > 0 {
                shots.file(*entity, position.0);
            } else {
                spent.push((*entity, Destroyed(Fate::Spent)));
            }
        }
    }
    shots.index();
    commands.insert_batch(spent);
}

fn hit(
    targets: Query<(Entity, &Position), With<Enemy>>,
    (shots, beam): (Res<ShotGrid<Entity>>, Res<Beam>),
    mut commands: Commands,
) {
    let (shots, beam, mut ended) = (shots.into_inner(), *beam, Vec::new());
    for (entities, positions) in targets.contiguous_iter().expect(IN_TABLES) {
        for (entity, position) in entities.iter().zip(positions) {
            if let Some(fate) = enemies::fate(position.0, shots, &beam) {
                ended.push((*entity, Destroyed(fate)));
            }
        }
    }
    commands.insert_batch(ended);
}

fn spend(mut shots: ResMut<ShotGrid<Entity>>, mut commands: Commands) {
    commands.insert_batch(Vec::from_iter(shots.clear().map(|entity| (entity, Destroyed(Fate::Spent)))));
}

fn end_tick(
    ended: Query<(Entity, &Id, &Position, &Destroyed)>,
    (battle, mut score, mut hull): (Res<Battle>, ResMut<Score>, Single<&mut Hull>),
    mut commands: Commands,
) {
    ended.iter().for_each(|(entity, id, position, destroyed)| {
        score.record(destroyed.0, id.0, position.0);
        commands.entity(entity).despawn();
    });
    hull.0 = enemies::hull_after(&battle, score.rammings);
    score.end_tick(&battle);
}
