//! What changes a run is an argument of it, or a field of its world.

use std::{
    collections::HashSet,
    panic::{self, AssertUnwindSafe},
    sync::Mutex,
    thread::{self, ThreadId},
    time::Duration,
};

use polyecs::{Error, Order, Run, messages::Spawned, prelude::*};

use crate::support::*;

#[derive(Resource, Default)]
struct Visits(Vec<i32>);

#[system]
fn first(a: &A, #[resource] visits: &mut Visits) {
    visits.0.push(a.0);
}

#[system(ordered)]
fn second(a: &A, #[resource] visits: &mut Visits) {
    visits.0.push(a.0);
}

fn third<B: Backend>(world: &mut World<B>) {
    let values = as_visited(world);
    world.resource_mut::<Visits>().unwrap().0.extend(values);
}

#[system]
fn explode(_: &A) {
    panic!("on purpose");
}

#[derive(Resource, Default)]
struct Threads(Mutex<HashSet<ThreadId>>);

#[system(parallel)]
fn dawdle(_: &A, #[resource] threads: &Threads) {
    thread::sleep(Duration::from_micros(100));
    threads.0.lock().unwrap().insert(thread::current().id());
}

#[system]
fn swap_post(#[resource] post: &mut Post, #[resource] next: &NextPost, commands: &mut Commands) {
    *post = next.0.clone();
    commands.spawn(());
}

#[derive(Resource)]
struct NextPost(Post);

fn as_visited<B: Backend>(world: &World<B>) -> Vec<i32> {
    world.query::<&A>().iter().map(|a| a.0).collect()
}

fn by_serial<B: Backend>() -> World<B> {
    let mut world = World::new();
    world.set_order(Order::BySerial).unwrap();
    world.insert_resource(Visits::default());
    world.spawn((A(1), Tag));
    world.spawn((A(2),));
    world.spawn((A(3), Tag));
    world
}

on_every_backend! {
    fn a_run_chooses_the_order_of_each_system_that_has_none<B>() {
        let (mut world, mut asked) = (by_serial::<B>(), Vec::new());
        let order = &mut |name| {
            asked.push(name);
            Order::Reversed
        };
        let mut schedule = Schedule::new();
        schedule.add((FirstSystem, SecondSystem)).add_exclusive(third);
        schedule.run_with(&mut world, Run { order: Some(order), ..Run::default() }).unwrap();
        assert_eq!(asked, schedule.names());
        schedule.run(&mut world).unwrap();
        let (chosen, usual) = world.resource::<Visits>().unwrap().0.split_at(9);
        assert_eq!((chosen, usual), (&[3, 2, 1, 1, 2, 3, 3, 2, 1][..], &[1, 2, 3].repeat(3)[..]));
    }

    fn an_order_ends_with_its_run_and_reaches_no_other_world<B>() {
        let (mut world, other) = (by_serial::<B>(), by_serial::<B>());
        let observer = &mut |_, _: &World<B>| assert_eq!(as_visited(&other), [1, 2, 3]);
        let run = Run { order: Some(&mut |_| Order::Reversed), observer: Some(observer), threads: None };
        let mut schedule = Schedule::new();
        schedule.add((FirstSystem, ExplodeSystem));
        let payload = panic::catch_unwind(AssertUnwindSafe(|| schedule.run_with(&mut world, run))).unwrap_err();
        assert_eq!((payload.downcast_ref(), as_visited(&world)), (Some(&"on purpose"), vec![1, 2, 3]));
    }

    fn a_world_can_be_given_an_order_until_its_start_up_ends<B>() {
        for (runs, outcome) in [(1, Ok(vec![4, 3, 2])), (2, Err(Error::SerialsTooLate))] {
            let mut world = World::<B>::new();
            world.insert_resource(Visits::default());
            let entities = world.spawn_batch([(A(1),), (A(2),)]);
            world.spawn((A(3), Tag));
            world.despawn(entities[0]).unwrap();
            world.spawn((A(4),));
            (0..runs).for_each(|_| Schedule::new().add(FirstSystem).run(&mut world).unwrap());
            assert_eq!(world.set_order(Order::Reversed).map(|()| as_visited(&world)), outcome);
        }
    }

    fn a_run_on_one_thread_shares_no_loop<B>() {
        let mut world = World::<B>::new();
        world.insert_resource(Threads::default());
        world.spawn_batch((0..256).map(|value| (A(value),)));
        Schedule::new().add(DawdleSystem).run_with(&mut world, Run { threads: Some(1), ..Run::default() }).unwrap();
        assert_eq!(*world.resource::<Threads>().unwrap().0.lock().unwrap(), [thread::current().id()].into());
    }

    fn edits_are_told_to_whichever_post_the_world_has_now<B>() {
        let ways: [fn(&mut World<B>, Post); 3] = [
            |world, post| {
                world.insert_resource(post);
                world.spawn(());
            },
            |world, post| {
                *world.resource_mut().unwrap() = post;
                world.spawn(());
            },
            |world, post| {
                world.insert_resource(NextPost(post));
                Schedule::new().add(SwapPostSystem).run(world).unwrap();
            },
        ];
        for replace_and_spawn in ways {
            let (mut world, post) = (World::<B>::new(), Post::new());
            let mut spawns = post.subscribe(Spawned::pattern());
            world.spawn(());
            replace_and_spawn(&mut world, post);
            assert_eq!(spawns.read().count(), 1);
        }
    }
}

#[cfg(feature = "serde")]
on_every_backend! {
    fn a_loaded_world_is_ordered_as_its_file_and_keeps_its_checksum<B>() {
        use polyecs::snapshot::{Form, Schema};

        #[derive(Component, serde::Serialize, serde::Deserialize)]
        struct Number(i32);

        let (schema, mut world) = (Schema::<B>::new("numbers", 1).component::<Number>("number"), World::new());
        world.spawn_batch((0..3).map(|number| (Number(number),)));
        let bytes = schema.save(&world, Form::Binary).unwrap();
        let [mut forwards, mut backwards] = [(); 2].map(|()| schema.load(&bytes[..]).unwrap());
        forwards.set_order(Order::BySerial).unwrap();
        backwards.set_order(Order::Reversed).unwrap();
        let numbers = |world: &World<B>| Vec::from_iter(world.query::<&Number>().iter().map(|number| number.0));
        assert_eq!(numbers(&forwards).len(), 3);
        assert!(numbers(&forwards).into_iter().rev().eq(numbers(&backwards)));
        assert_eq!(schema.checksum(&backwards).unwrap(), schema.checksum(&world).unwrap());
    }
}
