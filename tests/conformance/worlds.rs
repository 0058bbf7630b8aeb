use std::{marker::PhantomData, thread};

use polyecs::prelude::*;

use crate::support::*;

#[system(without(Tag))]
fn add_all(a: &mut A, others: &Query<&C>, #[resource] total: &Total, commands: &mut Commands) {
    a.0 += total.0 + others.iter().map(|c| c.0).sum::<i32>();
    commands.spawn(());
}

fn world_with<B: Backend>(total: i32, bundle: impl Bundle) -> World<B> {
    let mut world = World::new();
    world.insert_resource(Total(total));
    world.spawn(bundle);
    world
}

/// The inherent constant exists only for `Sync` types, and shadows the trait's.
struct Probe<T>(PhantomData<T>);
trait NotSync {
    const IS_SYNC: bool = false;
}
impl<T> NotSync for Probe<T> {}
impl<T: Sync> Probe<T> {
    const IS_SYNC: bool = true;
}

#[test]
fn worlds_and_schedules_are_not_sync() {
    polyecs::for_each_backend!(B => {
        assert_eq!([Probe::<World<B>>::IS_SYNC, Probe::<Schedule<B>>::IS_SYNC, Probe::<B>::IS_SYNC], [false, false, true]);
    });
}

on_every_backend! {
    fn len_counts_users_entities_only<B>() {
        let mut world = World::<B>::new();
        assert!(world.is_empty());
        world.insert_resource(Total(0));
        run(&mut world, AddAllSystem);
        assert!(world.is_empty());

        let entities = [world.spawn(()), world.spawn((A(0),)), world.spawn((Tag,))];
        assert_eq!(world.spawn_batch([(), ()]).len() + world.spawn_batch(Vec::<(A,)>::new()).len(), 2);
        assert_eq!(world.len(), 5);
        world.despawn(entities[1]).unwrap();
        assert_eq!(world.len(), 4);
    }

    fn a_batch_returns_its_handles_in_order_whatever_its_size_hint<B>() {
        let mut world = World::<B>::new();
        let entities = world.spawn_batch((0..i64::MAX).take_while(|n| *n < 100).map(|n| (A(n as i32), Tag)));
        assert!(entities.iter().map(|entity| world.get::<A>(*entity).unwrap().0).eq(0..100));
    }

    fn rule_10_a_schedule_runs_on_any_world<B>() {
        let mut schedule = Schedule::new();
        schedule.add(AddAllSystem);
        let mut first = world_with::<B>(1, (A(0), C(10)));
        let mut second = World::<B>::new();
        second.insert_resource(Handles::default());
        second.insert_resource(Total(2));
        second.spawn((Tag, C(100)));
        second.spawn((A(0),));

        for _ in 0..2 {
            schedule.run(&mut first).unwrap();
            schedule.run(&mut second).unwrap();
        }
        assert_eq!((values_of_a(&first), values_of_a(&second)), (vec![22], vec![204]));
    }

    fn rule_10_world_and_schedule_drop_in_either_order<B>() {
        let mut schedule = Schedule::new();
        schedule.add(AddAllSystem);
        // Each world may get the address of the last.
        for total in 0..3 {
            let mut world = world_with::<B>(total, (A(0),));
            schedule.run(&mut world).unwrap();
            assert_eq!(values_of_a(&world), [total]);
        }
        let mut world = world_with::<B>(1, (A(0),));
        schedule.run(&mut world).unwrap();
        drop(schedule);
        run(&mut world, AddAllSystem);
        assert_eq!(values_of_a(&world), [2]);
    }

    fn worlds_and_schedules_move_between_threads<B>() {
        let (mut world, mut schedule) = (world_with::<B>(1, (A(0),)), Schedule::new());
        schedule.add(AddAllSystem).run(&mut world).unwrap();
        let moved = thread::spawn(move || schedule.run(&mut world).map(|()| world));
        assert_eq!(values_of_a(&moved.join().unwrap().unwrap()), [2]);
    }

    fn a_timed_run_reports_each_system_in_order<B>() {
        let mut world = world_with::<B>(1, (A(0),));
        let names = names_that_run(Schedule::new().add(AddAllSystem).add(AddAllSystem), &mut world);
        assert_eq!((names, values_of_a(&world)), (vec!["add_all"; 2], vec![2]));
    }
}
