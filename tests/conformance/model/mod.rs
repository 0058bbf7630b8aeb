//! Random edits, commands and system runs, played on a backend and on a plain list. Two worlds share every schedule.

mod filters;
mod plain;
mod queries;
mod readers;
mod writers;

use std::sync::Mutex;

use polyecs::prelude::*;
use proptest::{
    prelude::*,
    sample::Index,
    test_runner::{Config, RngSeed, TestRunner},
};

use self::plain::{Fact, Kind, Model, Row};
use crate::support::*;

/// An entity is named by its place among all that were ever spawned, dead ones too.
#[derive(Clone, Copy, Debug)]
enum Edit {
    Spawn {
        shape: u8,
        value: i32,
    },
    Despawn(usize),
    InsertA(usize, i32),
    InsertCounted(usize),
    InsertTag(usize),
    RemoveA(usize),
    RemoveCounted(usize),
    RemoveTag(usize),
    InsertForeign(usize, u8),
    RemoveForeign(usize),
    /// `A` and a foreign value.
    InsertBundle(usize, u8),
    /// `A`, a `Counted` and a `Tag`, nested.
    InsertNested(usize, i32),
    /// A component that requires an `A` and a `Tag`.
    InsertNeedy(usize),
    /// `A` and `Counted`.
    RemovePair(usize),
    /// The foreign value, the `Tag` and the parent.
    RemoveMixed(usize),
    RemoveAllTags,
    /// A child, and its parent.
    Attach(usize, usize),
    SpawnChild(usize),
    Detach(usize),
}

#[derive(Clone, Debug)]
enum Step {
    Direct(Edit),
    Commands(Vec<Edit>),
    Batch(usize),
    /// Writes `A` in one of the ways of `writers`, maybe for just one entity.
    Write(Index, usize),
    Cull,
    Take(usize),
    Clear,
    /// Runs the schedule of `readers`.
    Read(readers::Run),
    /// Goes on in the other world.
    Switch,
    /// Checks the filter at this place among all that are generated.
    Filter(Index),
}

fn edit() -> impl Strategy<Value = Edit> {
    let target = || 0..64_usize;
    prop_oneof![
        4 => (0..5_u8, 0..100).prop_map(|(shape, value)| Edit::Spawn { shape, value }),
        2 => target().prop_map(Edit::Despawn),
        3 => (target(), 0..10).prop_map(|(target, value)| Edit::InsertA(target, value)),
        2 => target().prop_map(Edit::InsertCounted),
        1 => target().prop_map(Edit::InsertTag),
        2 => target().prop_map(Edit::RemoveA),
        1 => target().prop_map(Edit::RemoveCounted),
        1 => target().prop_map(Edit::RemoveTag),
        1 => (target(), 0..3_u8).prop_map(|(target, value)| Edit::InsertForeign(target, value)),
        1 => target().prop_map(Edit::RemoveForeign),
        1 => (target(), 0..3_u8).prop_map(|(target, value)| Edit::InsertBundle(target, value)),
        1 => (target(), 0..10).prop_map(|(target, value)| Edit::InsertNested(target, value)),
        1 => target().prop_map(Edit::InsertNeedy),
        1 => target().prop_map(Edit::RemovePair),
        1 => target().prop_map(Edit::RemoveMixed),
        1 => Just(Edit::RemoveAllTags),
        3 => (target(), target()).prop_map(|(child, parent)| Edit::Attach(child, parent)),
        2 => target().prop_map(Edit::SpawnChild),
        1 => target().prop_map(Edit::Detach),
    ]
}

fn step() -> impl Strategy<Value = Step> {
    prop_oneof![
        16 => edit().prop_map(Step::Direct),
        6 => prop::collection::vec(edit(), 0..8).prop_map(Step::Commands),
        1 => (0..5_usize).prop_map(Step::Batch),
        5 => (any::<Index>(), 0..64_usize).prop_map(|(way, target)| Step::Write(way, target)),
        1 => Just(Step::Switch),
        1 => Just(Step::Cull),
        2 => (0..64_usize).prop_map(Step::Take),
        1 => prop_oneof![1 => Just(Step::Clear), 3 => Just(Step::Batch(70))],
        8 => readers::run().prop_map(Step::Read),
        4 => any::<Index>().prop_map(Step::Filter),
    ]
}

#[derive(Default)]
struct Player {
    handles: Vec<Entity>,
    made: u32,
    drops: Drops,
    queued: Vec<Edit>,
}

impl Player {
    fn make(&mut self) -> Counted {
        self.made += 1;
        self.drops.make(self.made)
    }

    fn handle(&self, target: usize) -> Entity {
        self.handles[target % self.handles.len()]
    }
}

/// A world and `Commands` have the same method names, but share no trait.
macro_rules! play {
    ($on:ident, $player:ident, $edit:ident, $spawned:expr) => {
        match $edit {
            Edit::Spawn { shape, value } => {
                let entity = match shape {
                    0 => $on.spawn(()),
                    1 => $on.spawn(A(value)),
                    4 => $on.spawn(Needy),
                    2 => $on.spawn(($player.make(), Tag)),
                    _ => $on.spawn(($player.make(), A(value))),
                };
                $player.handles.push(entity);
                $spawned
            }
            Edit::Despawn(target) => $on.despawn($player.handle(target)),
            Edit::InsertA(target, value) => $on.insert($player.handle(target), A(value)),
            Edit::InsertCounted(target) => $on.insert($player.handle(target), $player.make()),
            Edit::InsertTag(target) => $on.insert($player.handle(target), Tag),
            Edit::RemoveA(target) => $on.remove::<A>($player.handle(target)),
            Edit::RemoveCounted(target) => $on.remove::<Counted>($player.handle(target)),
            Edit::RemoveTag(target) => $on.remove::<Tag>($player.handle(target)),
            Edit::InsertForeign(target, value) => $on.insert($player.handle(target), Foreign(vec![value])),
            Edit::RemoveForeign(target) => $on.remove::<Foreign<Vec<u8>>>($player.handle(target)),
            Edit::InsertBundle(target, value) => {
                $on.insert($player.handle(target), (A(value.into()), Foreign(vec![value])))
            }
            Edit::InsertNested(target, value) => {
                $on.insert($player.handle(target), (A(value), ($player.make(), Tag)))
            }
            Edit::InsertNeedy(target) => $on.insert($player.handle(target), Needy),
            Edit::RemovePair(target) => $on.remove::<(A, Counted)>($player.handle(target)),
            Edit::RemoveMixed(target) => {
                $on.remove::<(Foreign<Vec<u8>>, (Tag, ChildOf))>($player.handle(target))
            }
            Edit::RemoveAllTags => {
                $on.remove_all::<Tag>();
                $spawned
            }
            Edit::Attach(child, parent) => {
                $on.insert($player.handle(child), ChildOf::new($player.handle(parent)))
            }
            Edit::Detach(child) => $on.remove::<ChildOf>($player.handle(child)),
            Edit::SpawnChild(parent) => {
                let child = $on.spawn((Foreign(vec![0_u8]), ChildOf::new($player.handle(parent))));
                $player.handles.push(child);
                $spawned
            }
        }
    };
}

#[derive(Resource)]
struct Shared(std::sync::Arc<Mutex<Player>>);

#[derive(Component)]
#[require(A(5), Tag = Tag)]
struct Needy;

#[derive(polyecs::SystemParam)]
struct Stage<'w> {
    #[resource]
    shared: &'w Shared,
    commands: Commands<'w>,
}

#[system]
fn play_queued(#[param] Stage { shared, mut commands }: Stage) {
    let mut player = shared.0.lock().unwrap();
    for edit in std::mem::take(&mut player.queued) {
        play!(commands, player, edit, ());
    }
}

#[system]
fn cull(entity: Entity, a: &A, commands: &mut Commands) {
    if a.0 % 3 == 0 {
        commands.despawn(entity);
    }
}

fn schedule_of<B: Backend>(system: impl System) -> Schedule<B> {
    let mut schedule = Schedule::new();
    schedule.add(system);
    schedule
}

fn compare<B: Backend>(world: &World<B>, player: &Player, model: &mut Model) {
    let place = |entity: &Entity| player.handles.iter().position(|other| other == entity).unwrap();
    let read = |entity: Entity| Row {
        foreign: world.get::<Foreign<Vec<u8>>>(entity).map(|bytes| bytes[0]),
        parent: world.get::<ChildOf>(entity).map(|link| place(&link.parent())),
        a: world.get::<A>(entity).map(|a| a.0),
        counted: world.get::<Counted>(entity).map(|counted| counted.number),
        tag: world.get::<Tag>(entity).is_some(),
    };
    let rows: Vec<_> =
        player.handles.iter().map(|entity| world.contains(*entity).then(|| read(*entity))).collect();
    assert_eq!(rows, model.rows);
    let lists = sorted(
        world
            .query::<(Entity, &Children)>()
            .iter()
            .map(|(parent, list)| (place(&parent), list.iter().map(place).collect())),
    );
    let parents = model.attached.iter().map(|child| model.rows[*child].unwrap().parent.unwrap());
    let parents: std::collections::BTreeSet<_> = parents.collect();
    assert_eq!(lists, parents.into_iter().map(|parent| (parent, model.children(parent))).collect::<Vec<_>>());
    assert_eq!(values_of_a(world), sorted(model.rows.iter().flatten().filter_map(|row| row.a)));
    assert_eq!(player.drops.take(), sorted(model.dropped.drain(..)));
}

struct Game<B: Backend> {
    world: World<B>,
    shared: std::sync::Arc<Mutex<Player>>,
    model: Model,
    memory: readers::Memory,
}

fn play_all<B: Backend>(steps: Vec<Step>) {
    let (mut queued, mut cull) = (schedule_of(PlayQueuedSystem), schedule_of(CullSystem));
    let (mut filters, mut readers, mut writers) =
        (filters::all::<B>(), readers::schedule::<B>(), writers::all::<B>());
    let mut games = [(); 2].map(|()| {
        let (mut world, shared) = (World::<B>::new(), std::sync::Arc::new(Mutex::new(Player::default())));
        world.insert_resource(Shared(shared.clone()));
        readers.prepare(&mut world);
        Game { world, shared, model: Model::default(), memory: readers::Memory::default() }
    });

    for step in [Step::Batch(1), Step::Switch, Step::Batch(1)].into_iter().chain(steps) {
        let Game { world, shared, model, memory } = &mut games[0];
        match step {
            Step::Direct(edit) => {
                let mut player = shared.lock().unwrap();
                assert_eq!(play!(world, player, edit, Ok(())).is_ok(), model.apply(edit));
            }
            Step::Commands(edits) => {
                let is_ok = model.apply_commands(&edits);
                shared.lock().unwrap().queued = edits;
                assert_eq!(queued.run(world).is_ok(), is_ok);
            }
            Step::Batch(len) => {
                let mut player = shared.lock().unwrap();
                let entities = world.spawn_batch((0..len).map(|_| (A(7), player.make())));
                player.handles.extend(entities);
                (0..len).for_each(|_| _ = model.apply(Edit::Spawn { shape: 3, value: 7 }));
            }
            Step::Write(way, target) => {
                let target = target % model.rows.len();
                way.get_mut(&mut writers).play(world, shared.lock().unwrap().handles[target], model, target);
            }
            Step::Switch => {
                games.reverse();
                continue;
            }
            Step::Filter(place) => {
                place.get_mut(&mut filters).check(world, &shared.lock().unwrap().handles, &model.rows);
                queries::check(world, &shared.lock().unwrap().handles, model);
            }
            Step::Cull => {
                cull.run(world).unwrap();
                for target in 0..model.rows.len() {
                    if model.rows[target].is_some_and(|row| row.a.is_some_and(|a| a % 3 == 0)) {
                        model.apply(Edit::Despawn(target));
                    }
                }
            }
            Step::Take(target) => {
                let taken = world.take::<Counted>(shared.lock().unwrap().handle(target));
                assert_eq!(
                    taken.map(|counted| counted.number),
                    model.rows[target % model.rows.len()].and_then(|row| row.counted)
                );
                model.apply(Edit::RemoveCounted(target));
            }
            Step::Clear => {
                world.clear();
                (0..model.rows.len()).for_each(|target| _ = model.apply(Edit::Despawn(target)));
            }
            Step::Read(run) => memory.check(&mut readers, world, run, &shared.lock().unwrap().handles, model),
        }
        compare(world, &shared.lock().unwrap(), model);
    }

    for Game { world, shared, model, .. } in games {
        assert_eq!(world.entities().len(), world.len());
        assert_eq!(world.len(), model.rows.iter().flatten().count());
        drop(world);
        let counted = model.rows.iter().flatten().filter_map(|row| row.counted);
        assert_eq!(shared.lock().unwrap().drops.take(), sorted(counted));
    }
}

on_every_backend! {
    fn random_play_agrees_with_the_model<B>() {
        let config = Config { cases: 48, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Config::default() };
        let outcome = TestRunner::new(config).run(&prop::collection::vec(step(), 0..150), |steps| {
            play_all::<B>(steps);
            Ok(())
        });
        outcome.unwrap();
    }
}
