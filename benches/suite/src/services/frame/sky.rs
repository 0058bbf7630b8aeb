//! The frame on sky_ecs. Its edits are made at once, which is faster than by its commands.

use std::hint::black_box;

use sky_ecs::{EntityId, PreparedEntityAccessor, PreparedQuery, World};

use super::{
    Game,
    script::{Body, Marked, Phase, Scale, Script, State, heal, spin},
};
use crate::{
    components::{A, B, C, Counter, DT, Dt, Position, Rotation, Velocity},
    systems::{count, movement},
};

/// The tuned form loops over chunks with AVX2, and keeps its accessor.
struct Sky<const IS_TUNED: bool> {
    world: World,
    script: Script<EntityId>,
    moving: PreparedQuery<(&'static mut Position, &'static Velocity)>,
    spinning: PreparedQuery<(&'static mut Rotation, &'static Velocity)>,
    counting: PreparedQuery<&'static mut Counter>,
    healing: PreparedQuery<(&'static mut A, &'static B)>,
    positions: PreparedEntityAccessor<Position>,
}

pub fn start<const IS_TUNED: bool>(scale: Scale) -> Box<dyn Game> {
    let mut world = World::new();
    let script = Script::new(scale, |body| {
        let (entity, (a, b, c)) =
            (world.spawn((Position(body.position), Velocity(body.velocity))), body.values());
        body.rotation.map(|rotation| world.insert(entity, Rotation(rotation)));
        body.counter.map(|counter| world.insert(entity, Counter(counter)));
        a.map(|a| world.insert(entity, a));
        b.map(|b| world.insert(entity, b));
        c.map(|c| world.insert(entity, c));
        entity
    });
    Box::new(Sky::<IS_TUNED> {
        world,
        script,
        moving: PreparedQuery::new(),
        spinning: PreparedQuery::new(),
        counting: PreparedQuery::new(),
        healing: PreparedQuery::new(),
        positions: PreparedEntityAccessor::new(),
    })
}

impl<const IS_TUNED: bool> Game for Sky<IS_TUNED> {
    fn play(&mut self, phase: Phase) {
        let (world, script, dt) = (&mut self.world, &mut self.script, black_box(Dt(DT)));
        match phase {
            Phase::Loops if IS_TUNED => {
                self.moving.for_each_chunk(&mut *world, |pos, vel| {
                    wide!(pos: mut Position, vel: ref Velocity => movement(pos, vel, &dt));
                });
                self.spinning.for_each_chunk(&mut *world, |rotation, vel| {
                    wide!(rotation: mut Rotation, vel: ref Velocity => spin(rotation, vel, &dt));
                });
                self.counting
                    .for_each_chunk(&mut *world, |counter| wide!(counter: mut Counter => count(counter)));
                self.healing.for_each_chunk(world, |a, b| wide!(a: mut A, b: ref B => heal(a, b)));
            }
            Phase::Loops => {
                self.moving.for_each(&mut *world, |pos, vel| movement(pos, vel, &dt));
                self.spinning.for_each(&mut *world, |rotation, vel| spin(rotation, vel, &dt));
                self.counting.for_each(&mut *world, count);
                self.healing.for_each(world, heal);
            }
            Phase::Lookups if IS_TUNED => {
                let positions = self.positions.bind(world);
                script.look_up(|target| positions.get(target));
            }
            Phase::Lookups => {
                let positions = world.accessor::<Position>();
                script.look_up(|target| positions.get(target));
            }
            Phase::Tags => {
                let [off, on] = script.tags();
                off.iter().for_each(|entity| _ = world.remove::<Marked>(*entity));
                on.iter().for_each(|entity| _ = world.insert(*entity, Marked));
            }
            Phase::Respawns => script.respawn(|old, shot| {
                world.despawn(old);
                world.spawn(shot)
            }),
        }
    }

    fn state(&self) -> State {
        let world = &self.world;
        self.script.state(world.entity_count(), |entity| Body {
            position: world.get::<Position>(entity).expect("each has one").0,
            velocity: world.get::<Velocity>(entity).expect("each has one").0,
            rotation: world.get::<Rotation>(entity).map(|it| it.0),
            counter: world.get::<Counter>(entity).map(|it| it.0),
            values: [
                world.get::<A>(entity).map(|it| it.0),
                world.get::<B>(entity).map(|it| it.0),
                world.get::<C>(entity).map(|it| it.0),
            ],
            is_marked: world.has::<Marked>(entity),
        })
    }
}
