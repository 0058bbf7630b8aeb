//! `add_fused`, against `add`.

use std::sync::Mutex;

use polyecs::{
    Error, Foreign,
    filter::{Changed, Or, With},
    prelude::*,
};
use proptest::{
    prelude::Rng,
    test_runner::{RngAlgorithm, TestRng},
};

use crate::support::{A, C, Tag, Total, sorted};

#[derive(Component)]
struct Level(f32);
#[derive(Component)]
struct Own(Option<Entity>);
#[derive(Component)]
struct Frozen;
#[derive(Resource, Default)]
struct Trace(Mutex<Vec<u8>>);

// No two of these commute.
#[system(without(Frozen))]
fn triple(a: &mut A) {
    a.0 = a.0.wrapping_mul(3);
}

#[system(parallel)]
fn pour(level: &mut Level, a: &A, #[resource] total: &Total) {
    level.0 = level.0 * 0.37 + (a.0 % 1000 + total.0) as f32;
}

#[system(with(Tag))]
fn trade(a: &mut A, c: Option<&mut C>, #[resource] absent: Option<&Trace>) {
    a.0 = a.0.wrapping_add(c.map_or(absent.is_none().into(), |c| std::mem::replace(&mut c.0, a.0)));
}

#[system(filter(Or<(With<Frozen>, With<C>)>), foreign(u64))]
fn hash(entity: Entity, own: &mut Own, level: &Level, sum: &mut u64) {
    (own.0, *sum) = (Some(entity), sum.rotate_left(7) ^ u64::from(level.0.to_bits()));
}

#[system]
fn lower<const BY: i32>(mut a: Mut<A>, c: &C) {
    if c.0 % 2 == 0 {
        a.0 = a.0.wrapping_sub(BY);
    }
}

#[system(filter(Changed<A>))]
fn count_changes(c: &mut C) {
    c.0 += 1;
}

#[system]
fn note<const MARK: u8>(_: &A, #[resource] trace: &Trace) {
    trace.0.lock().unwrap().push(MARK);
}

#[system]
fn note_and_post(_: &A, #[resource] trace: &Trace, #[resource] _: &Post) {
    trace.0.lock().unwrap().push(9);
}

/// Enough for a pass over eight tables.
const MANY: i32 = 9000;

/// Entities of one shape come in runs of a few grains.
fn populate<B: Backend>(seed: u8, grain: u32) -> (World<B>, Vec<Entity>) {
    let (mut world, mut entities) = (World::new(), Vec::new());
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);
    world.insert_resource(Total(5));
    while entities.len() < MANY as usize {
        let (shape, len) = (random.next_u32(), (random.next_u32() % 3 + 1) * grain);
        let body = |_| (A(random.next_u32() as i32), Level(1.5), Own(None), Foreign(0_u64));
        for entity in world.spawn_batch((0..len).map(body)) {
            (shape & 1 == 0).then(|| world.insert(entity, Tag));
            (shape & 2 == 0).then(|| world.insert(entity, Frozen));
            (shape & 4 == 0).then(|| world.insert(entity, C(entities.len() as i32)));
            entities.push(entity);
        }
    }
    (world, entities)
}

fn state<B: Backend>(
    world: &World<B>,
    entities: &[Entity],
) -> Vec<impl PartialEq + std::fmt::Debug + use<B>> {
    let query = world.query::<(&A, Option<&C>, &Level, &Own, &Foreign<u64>)>();
    let row = |entity: &Entity| {
        let (a, c, level, own, sum) = query.get(*entity)?;
        Some((*a, c.copied(), level.0.to_bits(), own.0.map(|own| own == *entity), sum.0))
    };
    entities.iter().map(row).collect()
}

/// How often the pass went from one system to another.
fn turns<B: Backend>(schedule: &mut Schedule<B>) -> usize {
    turns_on(5120, schedule)
}

fn turns_on<B: Backend>(rows: i32, schedule: &mut Schedule<B>) -> usize {
    let mut world = World::<B>::new();
    world.enable_serials().unwrap();
    world.insert_resource(Trace::default());
    world.spawn_batch((0..rows).map(|n| (A(n),)));
    schedule.run(&mut world).unwrap();
    let trace = world.resource::<Trace>().unwrap().0.lock().unwrap();
    trace.windows(2).filter(|pair| pair[0] != pair[1]).count()
}

fn noting<B: Backend>() -> Schedule<B> {
    let mut schedule = Schedule::new();
    schedule.add_fused((NoteSystem::<1>::default(), NoteSystem::<2>::default()));
    schedule
}

on_every_backend! {
    fn fused_systems_end_bit_for_bit_as_those_added_one_by_one<B>() {
        let systems = (TripleSystem, PourSystem, (TradeSystem, HashSystem), LowerSystem::<7>::default(), TripleSystem);
        // On specs, only runs that fill whole words of a bit set are long.
        for (seed, grain) in [(0, 1024), (1, 37)] {
            let [plain, fused] = [false, true].map(|is_fused| {
                let ((mut world, entities), mut schedule) = (populate::<B>(seed, grain), Schedule::new());
                if is_fused { schedule.add_fused(systems) } else { schedule.add(systems) };
                // Enough runs for both copies of the loop.
                for run in 0..8 {
                    schedule.run(&mut world).unwrap();
                    if run >= 4 {
                        world.despawn(entities[run * 131]).unwrap();
                        world.insert(entities[run * 131 + 1], Frozen).unwrap();
                    }
                }
                state(&world, &entities)
            });
            assert!(plain == fused, "seed {seed}");
        }
    }

    fn fused_systems_take_turns_on_a_long_stretch_where_the_backend_has_one<B>() {
        let has_long_stretches = !["shipyard", "boxed", "naive"].contains(&B::NAME);
        assert_eq!(turns(&mut noting::<B>()) > 1, has_long_stretches);
        assert_eq!(turns_on(1024, &mut noting::<B>()), 1);
    }

    fn a_fused_system_can_be_switched_off_ordered_and_replaced<B>() {
        let second = NoteSystem::<2>::default();
        let mut schedule = noting::<B>();
        schedule.set_enabled(second, false).unwrap();
        assert_eq!(turns(&mut schedule), 0);

        let mut schedule = noting::<B>();
        schedule.set_ordered(second, true).unwrap();
        assert_eq!(turns(&mut schedule), 1);
        assert_eq!(schedule.plan().to_string(), "1. note+note (not fused, as note is ordered)\n");

        let mut schedule = noting::<B>();
        schedule.replace(second, TripleSystem).unwrap();
        assert_eq!(turns(&mut schedule), 0);
        assert!(format!("{schedule:?}").contains("note+triple"));
    }

    fn systems_are_not_fused_where_that_could_be_seen<B>() {
        assert_eq!(turns(Schedule::<B>::new().add_fused((NoteSystem::<1>::default(), NoteAndPostSystem))), 1);

        let mut world = World::<B>::new();
        world.spawn_batch((0..5120).map(|n| (A(n % 2), C(0))));
        let mut schedule = Schedule::new();
        schedule.add_fused((TripleSystem, CountChangesSystem));
        (0..3).for_each(|_| schedule.run(&mut world).unwrap());
        assert!(world.query::<(&A, &C)>().iter().all(|(a, c)| c.0 == if a.0 == 0 { 1 } else { 3 }));
    }

    fn rule_9_a_fused_system_that_cannot_start_leaves_the_effects_of_those_before_it<B>() {
        let mut world = World::<B>::new();
        world.spawn_batch((0..5120).map(|_| (A(1), Level(0.0))));
        let error = Schedule::new().add_fused((TripleSystem, PourSystem, TripleSystem)).run(&mut world).unwrap_err();
        assert!(matches!(error, Error::MissingResource { system: Some("pour"), .. }), "{error}");
        assert_eq!(sorted(world.query::<&A>().iter().map(|a| a.0)), [3; 5120]);
    }

    fn fused_systems_are_timed_as_one<B>() {
        let mut schedule = Schedule::new();
        schedule.add_fused((TripleSystem, TradeSystem)).add(TripleSystem);
        let names = crate::support::names_that_run(&mut schedule, &mut World::<B>::new());
        assert_eq!(names, ["triple+trade", "triple"]);
    }
}
