//! The frame as systems.

use polyecs::prelude::*;

use super::{
    Game,
    script::{Body, HealSystem, Marked, Phase, Scale, Script, SpinSystem, State},
};
use crate::{
    components::{A, B, C, Counter, DT, Dt, Position, Rotation, Velocity},
    systems::{CountSystem, MovementSystem},
};

#[derive(Resource)]
struct Plan(Script<Entity>);

#[system]
fn look_up(#[resource] plan: &mut Plan, positions: &Query<&Position>) {
    plan.0.look_up(|target| positions.get(target));
}

#[system]
fn tag(#[resource] plan: &Plan, commands: &mut Commands) {
    let [off, on] = plan.0.tags();
    off.iter().for_each(|entity| commands.remove::<Marked>(*entity));
    on.iter().for_each(|entity| commands.insert(*entity, Marked));
}

#[system]
fn respawn(#[resource] plan: &mut Plan, commands: &mut Commands) {
    plan.0.respawn(|old, shot| {
        commands.despawn(old);
        commands.spawn(shot)
    });
}

struct OnBackend<E: Backend> {
    world: World<E>,
    /// By phase.
    schedules: [Schedule<E>; 4],
}

pub fn start<E: Backend>(scale: Scale) -> Box<dyn Game> {
    fn insert_any<E: Backend>(world: &mut World<E>, entity: Entity, value: Option<impl Component>) {
        value.into_iter().for_each(|value| world.insert(entity, value).expect("it is alive"));
    }

    let mut world = World::<E>::new();
    let script = Script::new(scale, |body| {
        let (entity, (a, b, c)) =
            (world.spawn((Position(body.position), Velocity(body.velocity))), body.values());
        insert_any(&mut world, entity, body.rotation.map(Rotation));
        insert_any(&mut world, entity, body.counter.map(Counter));
        insert_any(&mut world, entity, a);
        insert_any(&mut world, entity, b);
        insert_any(&mut world, entity, c);
        entity
    });
    world.insert_resource(Plan(script));
    world.insert_resource(Dt(DT));

    let mut schedules = Phase::ALL.map(|_| Schedule::new());
    let [loops, lookups, tags, respawns] = &mut schedules;
    loops.add((MovementSystem, SpinSystem, CountSystem, HealSystem));
    lookups.add(LookUpSystem);
    tags.add(TagSystem);
    respawns.add(RespawnSystem);
    Box::new(OnBackend { world, schedules })
}

impl<E: Backend> Game for OnBackend<E> {
    fn play(&mut self, phase: Phase) {
        self.schedules[phase as usize].run(&mut self.world).expect("it has its resources");
    }

    fn state(&self) -> State {
        let world = &self.world;
        world.resource::<Plan>().expect("it was inserted").0.state(world.len(), |entity| Body {
            position: world.get::<Position>(entity).expect("each has one").0,
            velocity: world.get::<Velocity>(entity).expect("each has one").0,
            rotation: world.get::<Rotation>(entity).map(|it| it.0),
            counter: world.get::<Counter>(entity).map(|it| it.0),
            values: [
                world.get::<A>(entity).map(|it| it.0),
                world.get::<B>(entity).map(|it| it.0),
                world.get::<C>(entity).map(|it| it.0),
            ],
            is_marked: world.get::<Marked>(entity).is_some(),
        })
    }
}
