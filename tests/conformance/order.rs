use polyecs::{
    Error, Foreign, Serial,
    filter::{Changed, Or, With, Without},
    prelude::*,
};
use proptest::{
    collection::vec,
    test_runner::{Config, RngSeed, TestRunner},
};

use crate::{serials::numbered, support::*};

#[derive(Resource, Default)]
struct Seen(Vec<i32>);

fn seen<B: Backend>(world: &mut World<B>, schedule: &mut Schedule<B>) -> Vec<i32> {
    world.insert_resource(Seen::default());
    schedule.run(world).unwrap();
    world.remove_resource::<Seen>().unwrap().0
}

/// `A` rises with the serial, and no library visits them so.
fn scrambled<B: Backend>() -> (World<B>, Vec<Entity>) {
    let mut world = numbered::<B>();
    let doomed = world.spawn_batch((0..3).map(|_| (A(-1), C(-1), Foreign(0_u8))));
    let mut all = Vec::new();
    for n in 0..8 {
        all.push(world.spawn((A(n), C(n), Foreign(n as u8))));
        doomed.get(n as usize / 2).inspect(|entity| _ = world.despawn(**entity));
    }
    [1, 4].into_iter().for_each(|n| world.insert(all[n], Tag).unwrap());
    (world, all)
}

#[system(ordered)]
fn by_loop(
    entity: Entity,
    a: &mut A,
    tag: Option<&Tag>,
    serials: &Query<&Serial>,
    #[resource] seen: &mut Seen,
) {
    assert_eq!((serials.get(entity).unwrap().get() as i32 - 3, tag.is_some()), (a.0, [1, 4].contains(&a.0)));
    seen.0.push(a.0);
}

#[system(ordered)]
fn tracked(mut a: Mut<A>, c: Option<Mut<C>>, #[resource] seen: &mut Seen) {
    a.0 = c.unwrap().0;
    seen.0.push(a.0);
}

#[system(ordered, filter(Or<(With<Tag>, With<C>)>), foreign(u8))]
fn over_a_view(n: &u8, #[resource] seen: &mut Seen) {
    seen.0.push((*n).into());
}

#[system(ordered)]
fn by_query(all: &mut Query<&mut A>, #[resource] seen: &mut Seen) {
    let mut begun = all.iter();
    let mut read = vec![begun.next().unwrap().0];
    assert_eq!(all.iter().count(), 8);
    begun.for_each(|a| read.push(a.0));
    all.for_each_mut(|a| seen.0.push(a.0));
    assert_eq!(read, seen.0);
}

#[system]
fn by_one_query(all: &mut Query<(Entity, &mut A)>, others: &Query<&C>, #[resource] seen: &mut Seen) {
    for (entity, a) in all.iter_ordered_mut() {
        assert_eq!(others.get(entity).unwrap().0, a.0);
        seen.0.push(a.0);
    }
}

#[system(ordered, parallel)]
fn on_one_thread(a: &A, #[resource] post: &Post) {
    post.publish(Visited(a.0));
}

#[derive(Message, Clone, Debug)]
struct Visited(i32);

#[system(ordered, filter(Changed<C>))]
fn changed(a: &A, #[resource] seen: &mut Seen) {
    seen.0.push(a.0);
}

#[system]
fn counting(a: &A, #[state] calls: &mut i32, #[resource] seen: &mut Seen) {
    seen.0.push(100 * (*calls / 8) + a.0);
    *calls += 1;
}

#[system(ordered, without(Tag))]
fn untagged(a: &A, _: &C, #[resource] seen: &mut Seen) {
    seen.0.push(a.0);
}

#[system]
fn tagged(all: &Query<&A, (With<Tag>, Without<C>)>, #[resource] seen: &mut Seen) {
    seen.0.extend(all.iter_ordered().map(|a| a.0));
}

on_every_backend! {
    fn loops_and_queries_go_by_serial<B>() {
        let ((mut world, _), rising) = (scrambled::<B>(), Vec::from_iter(0..8));
        assert_ne!(world.query::<&A>().iter().map(|a| a.0).collect::<Vec<_>>(), rising);
        assert_eq!(world.query::<&A>().iter_ordered().map(|a| a.0).collect::<Vec<_>>(), rising);
        assert_eq!(world.query_mut::<&mut A>().iter_ordered_mut().map(|a| a.0).collect::<Vec<_>>(), rising);

        let mut schedule = Schedule::new();
        schedule.add((ByLoopSystem, TrackedSystem, OverAViewSystem, ByOneQuerySystem));
        assert_eq!(seen(&mut world, &mut schedule), rising.repeat(4));
        assert_eq!(seen(&mut world, Schedule::new().add(ByQuerySystem)), rising);

        let mut visits = world.subscribe(Visited::pattern());
        run(&mut world, OnOneThreadSystem);
        assert_eq!(visits.read().map(|visit| visit.0).collect::<Vec<_>>(), rising);
    }

    fn changes_come_by_serial<B>() {
        let ((mut world, all), mut schedule) = (scrambled::<B>(), Schedule::new());
        assert_eq!(seen(&mut world, schedule.add(ChangedSystem)), Vec::from_iter(0..8));
        [7, 1, 6, 0].into_iter().for_each(|n| world.get_mut::<C>(all[n]).unwrap().0 += 1);
        assert_eq!(seen(&mut world, &mut schedule), [0, 1, 6, 7]);
        assert!(seen(&mut world, &mut schedule).is_empty());
    }

    fn the_order_is_switched_while_the_state_stays<B>() {
        let ((mut world, _), mut schedule) = (scrambled::<B>(), Schedule::new());
        let native = seen(&mut world, schedule.add(CountingSystem));
        schedule.set_ordered(CountingSystem, true).unwrap();
        assert_eq!(seen(&mut world, &mut schedule), Vec::from_iter(100..108));
        schedule.set_ordered(CountingSystem, false).unwrap();
        assert_eq!(seen(&mut world, &mut schedule), native.iter().map(|a| a + 200).collect::<Vec<_>>());
        assert!(!native.is_sorted());
        assert!(matches!(schedule.set_ordered(TaggedSystem, true), Err(Error::NoSuchSystem { .. })));
    }

    fn without_serials_the_error_gives_the_remedy<B>() {
        let (mut world, mut schedule) = (World::<B>::new(), Schedule::new());
        world.insert_resource(Seen::default());
        let error = schedule.add(UntaggedSystem).run(&mut world).unwrap_err().to_string();
        assert!(error.starts_with("system `untagged`: ") && error.contains("`enable_serials`"), "{error}");
        assert!(panic_message(|| _ = world.query::<&A>().iter_ordered()).contains("`enable_serials`"));
        assert!(panic_message(|| run(&mut world, TaggedSystem)).contains("`enable_serials`"));

        world.enable_serials().unwrap();
        world.spawn((A(4), C(0)));
        assert_eq!(seen(&mut world, &mut schedule), [4]);
    }

    fn the_order_of_one_world_is_not_used_on_another<B>() {
        let mut schedule = Schedule::new();
        schedule.add(UntaggedSystem);
        for recycled in [[0, 1, 2], [2, 0, 1], [1, 2, 0]] {
            let mut world = numbered::<B>();
            let first = world.spawn_batch([(), (), ()]);
            recycled.into_iter().for_each(|n| world.despawn(first[n]).unwrap());
            (0..3).for_each(|n| _ = world.spawn((A(n), C(0))));
            assert_eq!(seen(&mut world, &mut schedule), [0, 1, 2]);
        }
    }

    fn the_kept_order_follows_random_edits<B>() {
        let config = Config { cases: 16, rng_seed: RngSeed::Fixed(14), failure_persistence: None, ..Config::default() };
        let ticks = vec(vec((0..7_u8, 0..1000_usize), 0..12), 1..25);
        let play = |ticks: Vec<Vec<(u8, usize)>>| {
            let (mut world, mut schedule) = (numbered::<B>(), Schedule::new());
            schedule.add((UntaggedSystem, TaggedSystem));
            let (mut live, mut spawned) = (Vec::<(Entity, i32)>::new(), 0..);
            for edits in ticks {
                for (edit, which) in edits {
                    match (edit, which.checked_rem(live.len())) {
                        (0, _) | (_, None) => {
                            let numbers: Vec<_> = spawned.by_ref().take(which % 20).collect();
                            live.extend(world.spawn_batch(numbers.iter().map(|n| (A(*n), C(0)))).into_iter().zip(numbers));
                        }
                        (1 | 2, Some(at)) => world.despawn(live.remove(at).0).unwrap(),
                        (3, Some(at)) => world.insert(live[at].0, Tag).unwrap(),
                        (4, Some(at)) => world.remove::<Tag>(live[at].0).unwrap(),
                        (5, Some(at)) => world.insert(live[at].0, Foreign(0_u8)).unwrap(),
                        (_, Some(at)) => world.remove::<C>(live[at].0).unwrap(),
                    }
                }
                let having = |tag, c| {
                    let has = |entity| (world.get::<Tag>(entity).is_some(), world.get::<C>(entity).is_some());
                    live.iter().filter(|(entity, _)| has(*entity) == (tag, c)).map(|(_, n)| *n).collect::<Vec<_>>()
                };
                let expected = [having(false, true), having(true, false)].concat();
                assert_eq!(seen(&mut world, &mut schedule), expected);
            }
            Ok(())
        };
        TestRunner::new(config).run(&ticks, play).unwrap();
    }
}
