//! `run_parallel` and `parallel` loops, against one thread. Rows are made slow, as short work is not shared.

use std::{
    collections::HashSet,
    sync::Mutex,
    thread::{self, ThreadId},
    time::{Duration, Instant},
};

use polyecs::{
    Error, Serial,
    filter::{Changed, With},
    prelude::*,
};
use proptest::{
    prelude::Rng,
    test_runner::{RngAlgorithm, TestRng},
};

use crate::support::{A, C, Tag, Total, panic_message, sorted};

#[derive(Component, Clone, Copy, Debug, PartialEq)]
struct D(i32);
#[derive(Component)]
struct Friend(Entity);
#[derive(Message, Clone, Debug, PartialEq)]
struct Note(i32);

/// Makes each row take a while, and notes the threads that come by.
#[derive(Resource, Default)]
struct Drag {
    per_row: Duration,
    threads: Mutex<HashSet<ThreadId>>,
}

impl Drag {
    fn new(microseconds: u64) -> Self {
        Self { per_row: Duration::from_micros(microseconds), ..Self::default() }
    }

    fn wait(&self) {
        self.threads.lock().unwrap().insert(thread::current().id());
        let began = Instant::now();
        while began.elapsed() < self.per_row {
            thread::yield_now();
        }
    }

    /// Waits for a second thread, unless this is the first row of the run, which is sampled alone.
    fn meet(&self, is_first: bool) {
        let began = Instant::now();
        self.wait();
        while !is_first && self.threads.lock().unwrap().len() < 2 && began.elapsed().as_secs() < 20 {
            thread::yield_now();
        }
    }
}

fn mix(value: &mut i32, other: i32) {
    *value = value.wrapping_mul(31).wrapping_add(other);
}

#[system(with(Tag))]
fn stir_tagged(a: &mut A, #[resource] drag: &Drag) {
    drag.wait();
    mix(&mut a.0, 1);
}

#[system(without(Tag), parallel)]
fn stir_untagged(a: &mut A, #[resource] drag: &Drag) {
    drag.wait();
    mix(&mut a.0, 2);
}

#[system(parallel)]
fn a_into_c(c: &mut C, a: &A, #[resource] drag: &Drag) {
    drag.wait();
    mix(&mut c.0, a.0);
}

#[system(parallel)]
fn visit_friend(d: &mut D, friend: &Friend, others: &Query<&C>, #[resource] drag: &Drag) {
    drag.wait();
    let eldest = others.iter_ordered().next().map_or(0, |c| c.0);
    mix(&mut d.0, others.get(friend.0).map_or(eldest, |c| c.0));
}

#[system(filter(Changed<C>))]
fn total_changes(c: &C, #[resource] total: &mut Total, #[resource] drag: &Drag) {
    drag.wait();
    total.0 = total.0.wrapping_add(c.0);
}

#[system]
fn total_into_d(d: &mut D, #[resource] total: &Total, #[resource] drag: &Drag) {
    drag.wait();
    mix(&mut d.0, total.0);
}

#[system(parallel)]
fn breed(me: Entity, d: &D, friend: &Friend, commands: &mut Commands, #[resource] drag: &Drag) {
    drag.wait();
    match d.0.rem_euclid(16) {
        0 => _ = commands.spawn((A(d.0), C(0), D(1), Friend(me))),
        1 => commands.despawn(me),
        2 => commands.remove::<Tag>(me),
        // The last to write wins.
        _ => commands.insert(friend.0, C(d.0)),
    }
}

#[system(parallel)]
fn copy_friend(
    friend: &Friend,
    others: &Query<&A, With<Tag>>,
    commands: &mut Commands,
    #[resource] drag: &Drag,
) {
    drag.wait();
    if let Some(a) = others.get(friend.0).filter(|a| a.0 % 4 == 0) {
        commands.spawn((*a, D(a.0)));
    }
}

#[system(parallel)]
fn gossip(a: &A, #[resource] post: &Post, #[resource] drag: &Drag) {
    drag.wait();
    post.publish(Note(a.0));
}

#[system]
fn listen(#[subscribe] notes: &mut Mailbox<Note>, #[resource] total: &mut Total) {
    notes.read().for_each(|note| mix(&mut total.0, note.0));
}

#[system(parallel)]
fn complain(c: &C, #[resource] drag: &Drag) -> Result<(), String> {
    drag.wait();
    if c.0.rem_euclid(400) == 7 { Err(c.0.to_string()) } else { Ok(()) }
}

#[system]
fn mislay(commands: &mut Commands, #[state] runs: &mut u32) {
    *runs += 1;
    match *runs {
        2 => commands.remove_resource::<Total>(),
        _ => commands.insert_resource(Total(3)),
    }
}

fn in_pool<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

fn random_schedule<B: Backend>(random: &mut TestRng) -> Schedule<B> {
    let mut schedule = Schedule::new();
    for _ in 0..9 {
        match random.next_u32() % 15 {
            0 => schedule.add(StirTaggedSystem),
            1 => schedule.add(StirUntaggedSystem),
            2 => schedule.add(AIntoCSystem),
            3 => schedule.add(VisitFriendSystem),
            4 => schedule.add(TotalChangesSystem),
            5 => schedule.add(TotalIntoDSystem),
            6 => schedule.add(BreedSystem),
            7 => schedule.add(CopyFriendSystem),
            8 => schedule.add(GossipSystem),
            9 => schedule.add(ListenSystem),
            10 => schedule.add(ComplainSystem),
            11 => schedule.add((MislaySystem, TotalIntoDSystem, StirTaggedSystem)),
            12 => schedule.add_if(|total: &Total| total.0 % 2 == 0, (StirUntaggedSystem, TotalIntoDSystem)),
            13 => schedule.add_fused((StirTaggedSystem, AIntoCSystem)),
            _ => schedule.add_exclusive(|world: &mut World<B>| _ = world.spawn((A(1), C(2)))),
        };
    }
    schedule
}

/// After each run its error, its messages and the state, and at the end the number of threads that took part.
fn play<B: Backend>(seed: u8, threads: usize) -> (Vec<String>, usize) {
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);
    let (mut world, mut schedule) = (World::<B>::new(), random_schedule::<B>(&mut random));
    world.enable_serials().unwrap();
    world.insert_resource(Total(0));
    world.insert_resource(Drag::new(if threads == 1 { 0 } else { 2 }));
    let entities = world
        .spawn_batch((0..64).map(|n| (A(n), C(-n), D(n * 7), Friend(Entity::from_bits(1 << 40).unwrap()))));
    for (place, entity) in entities.iter().enumerate() {
        world.insert(*entity, Friend(entities[random.next_u32() as usize % 64])).unwrap();
        (place >= 32).then(|| world.insert(*entity, Tag));
    }
    let mut notes = world.subscribe(Note::pattern());

    let record = |_| {
        let outcome = if threads == 1 { schedule.run(&mut world) } else { schedule.run_parallel(&mut world) };
        let query = world.query::<(&Serial, Option<&A>, Option<&C>, Option<&D>, Option<&Tag>)>();
        let rows: Vec<_> = query.iter_ordered().collect();
        format!("{outcome:?} {:?} {:?} {rows:?}", notes.read().collect::<Vec<_>>(), world.resource::<Total>())
    };
    let history = (0..4).map(record).collect();
    (history, world.resource::<Drag>().unwrap().threads.lock().unwrap().len())
}

#[system(parallel)]
fn meet_in_a_loop(a: &A, commands: &mut Commands, #[resource] drag: &Drag) {
    drag.meet(a.0 == 0);
    commands.spawn((C(a.0),));
    assert!(a.0 < 1000, "row {}", a.0);
}

#[system]
fn meet<const WHO: u8>(#[resource] drag: &Drag, #[state] runs: &mut u32) {
    *runs += 1;
    drag.meet(*runs == 1);
}

#[system(parallel)]
fn note_thread(_: &A, #[resource] drag: &Drag) {
    drag.threads.lock().unwrap().insert(thread::current().id());
}

fn slow_world<B: Backend>(values: impl Iterator<Item = i32>) -> World<B> {
    let mut world = World::new();
    world.enable_serials().unwrap();
    world.insert_resource(Drag::new(100));
    world.spawn_batch(values.map(|n| (A(n),)));
    world
}

fn threads_seen<B: Backend>(world: &World<B>) -> usize {
    world.resource::<Drag>().unwrap().threads.lock().unwrap().len()
}

fn shares_a_loop_with_commands<B: Backend>() -> bool {
    !["specs", "boxed", "naive"].contains(&B::NAME)
}

fn runs_systems_at_once<B: Backend>() -> bool {
    !["flecs", "naive"].contains(&B::NAME)
}

on_every_backend! {
    fn random_schedules_end_as_on_one_thread<B>() {
        let (mut most_threads, mut errors) = (0, 0);
        for seed in 0..12 {
            let (expected, _) = in_pool(1, || play::<B>(seed, 1));
            errors += expected.iter().filter(|run| run.starts_with("Err")).count();
            for threads in [2, 8] {
                let (history, seen) = in_pool(threads, || play::<B>(seed, threads));
                assert_eq!(history, expected, "seed {seed} on {threads} threads");
                most_threads = most_threads.max(seen);
            }
        }
        assert!((1..24).contains(&errors), "{errors}");
        assert_eq!(most_threads > 1, B::NAME != "naive");
    }

    fn a_slow_loop_is_shared_and_its_commands_keep_their_order<B>() {
        if shares_a_loop_with_commands::<B>() {
            let mut world = slow_world::<B>(0..64);
            in_pool(2, || Schedule::new().add(MeetInALoopSystem).run(&mut world)).unwrap();
            assert_eq!(threads_seen(&world), 2);
            assert!(world.query::<&C>().iter_ordered().map(|c| c.0).eq(0..64));
        }
    }

    fn rule_9_a_panic_on_another_thread_drops_the_commands_of_all<B>() {
        if shares_a_loop_with_commands::<B>() {
            let mut world = slow_world::<B>((0..63).chain([1000]));
            let message = panic_message(|| _ = in_pool(2, || Schedule::new().add(MeetInALoopSystem).run(&mut world)));
            assert_eq!((&*message, world.len(), world.entities().len()), ("row 1000", 64, 64));
        }
    }

    fn a_shared_loop_gives_the_error_of_its_first_failing_row<B>() {
        let mut world = World::<B>::new();
        world.insert_resource(Drag::new(20));
        world.spawn_batch((0..200).map(|n| (C(if n < 90 { 0 } else { 7 + 400 * n }),)));
        let error = in_pool(8, || Schedule::new().add(ComplainSystem).run(&mut world)).unwrap_err();
        assert!(matches!(error, Error::Failed { .. }) && error.to_string().contains("complain"));
        assert_eq!(std::error::Error::source(&error).unwrap().to_string(), "36007");
    }

    fn a_loop_that_fails_has_written_the_rows_before_and_no_other<B>() {
        #[system(parallel)]
        fn bump(c: &mut C, #[resource] drag: &Drag) -> Result<(), &'static str> {
            drag.wait();
            c.0 = if c.0 == 20 { return Err("bad row") } else { -1 };
            Ok(())
        }

        let mut world = World::<B>::new();
        world.insert_resource(Drag::new(200));
        world.spawn_batch((0..640).map(|n| (C(n),)));
        in_pool(8, || Schedule::new().add(BumpSystem).run(&mut world)).unwrap_err();
        assert_eq!(sorted(world.query::<&C>().iter().map(|c| c.0).filter(|c| *c >= 0)), Vec::from_iter(20..640));
    }

    fn slow_systems_run_at_once<B>() {
        if runs_systems_at_once::<B>() {
            let (mut world, mut schedule) = (slow_world::<B>(0..0), Schedule::new());
            schedule.add((MeetSystem::<0>::default(), MeetSystem::<1>::default()));
            in_pool(2, || (0..2).try_for_each(|_| schedule.run_parallel(&mut world))).unwrap();
            assert_eq!(threads_seen(&world), 2);
        }
    }

    fn rule_9_a_system_that_has_run_beside_a_panic_keeps_its_commands<B>() {
        #[system]
        fn stumble(#[resource] drag: &Drag, #[state] runs: &mut u32) {
            meet::<0>(drag, runs);
            assert!(*runs == 1, "stumbled");
        }
        #[system]
        fn build(#[resource] drag: &Drag, #[state] runs: &mut u32, commands: &mut Commands) {
            meet::<1>(drag, runs);
            commands.spawn((Tag,));
        }

        if runs_systems_at_once::<B>() {
            let (mut world, mut schedule) = (slow_world::<B>(0..0), Schedule::new());
            schedule.add((StumbleSystem, BuildSystem));
            let message = panic_message(|| _ = in_pool(2, || (0..2).try_for_each(|_| schedule.run_parallel(&mut world))));
            assert_eq!((&*message, world.len()), ("stumbled", 2));
        }
    }

    fn a_loop_that_publishes_stays_on_the_calling_thread<B>() {
        let mut world = slow_world::<B>(0..64);
        let mut notes = world.subscribe(Note::pattern());
        in_pool(8, || Schedule::new().add(GossipSystem).run(&mut world)).unwrap();
        assert_eq!(threads_seen(&world), 1);
        assert_eq!(sorted(notes.read().map(|note| note.0)), Vec::from_iter(0..64));
    }

    fn the_plan_names_what_keeps_systems_apart<B>() {
        let mut schedule = Schedule::<B>::new();
        schedule
            .add((StirTaggedSystem, TotalIntoDSystem, AIntoCSystem, ListenSystem, BreedSystem, ComplainSystem))
            .add((StirTaggedSystem, GossipSystem))
            .add_if(|_: &Total| true, (TotalIntoDSystem, NoteThreadSystem))
            .add(ComplainSystem)
            .add_fused((StirTaggedSystem, AIntoCSystem));
        let expected = [
            "1. stir_tagged, total_into_d",
            "2. a_into_c, listen, breed (after stir_tagged: `conformance::support::A`)",
            "3. complain (after breed: its commands apply first)",
            "4. stir_tagged (after complain: it can return an error)",
            "5. gossip (after stir_tagged: `conformance::support::A`)",
            "6. a condition on the next 2 of the systems",
            "7. total_into_d, note_thread",
            "8. complain",
            "9. stir_tagged+a_into_c (fused)\n",
        ];
        match runs_systems_at_once::<B>() {
            true => assert_eq!(schedule.plan().to_string(), expected.join("\n")),
            false => assert!(schedule.plan().to_string().contains("runs one system at a time")),
        }
    }

    fn filters_keep_two_writers_apart_on_tables<B>() {
        let plan = Schedule::<B>::new().add((StirTaggedSystem, StirUntaggedSystem)).plan().to_string();
        assert_eq!(plan.lines().count() == 1, ["hecs", "bevy", "legion", "boxed", "dense"].contains(&B::NAME), "{plan}");
    }
}
