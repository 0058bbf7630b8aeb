use std::hint::black_box;

use polyecs::prelude::*;

use crate::support::*;

#[derive(Component)]
struct Asleep;

#[system(with(Tag), without(C, Asleep))]
fn filtered(a: &mut A) {
    a.0 += 100;
}

#[system(with(Tag))]
fn only_with(
    entity: Entity,
    a: Option<&A>,
    #[resource] handles: &mut Handles,
    #[resource] total: &mut Total,
) {
    handles.0.push(entity);
    total.0 += a.map_or(0, |a| a.0);
}

#[system(with(Tag))]
fn no_columns(#[resource] total: &mut Total) {
    total.0 += 1000;
}

#[system]
fn add_to_optional(a: &A, c: Option<&mut C>) {
    if let Some(c) = c {
        c.0 += a.0;
    }
}

#[system]
fn tracked(mut a: Mut<A>, c: Option<Mut<'_, C>>) {
    a.0 += 1;
    if let Some(mut c) = c {
        c.0 = a.0;
    }
}

#[system]
fn count_runs(#[state] runs: &mut i32, #[resource] total: &mut Total) {
    *runs += 1;
    total.0 = total.0 * 10 + *runs;
}

#[derive(Component, Clone, Copy)]
struct Position([f32; 3]);
#[derive(Component, Clone, Copy)]
struct Velocity([f32; 3]);
#[derive(Resource)]
struct Dt(f32);

#[system]
fn movement(pos: &mut Position, vel: &Velocity, #[resource] dt: &Dt) {
    for axis in 0..3 {
        pos.0[axis] += vel.0[axis] * dt.0;
    }
}

#[system(parallel)]
fn stamp(entity: Entity, own: &mut Own, a: &A, c: Option<&mut C>, #[resource] total: &Total) {
    own.0 = Some(entity);
    if let Some(c) = c {
        c.0 += a.0 + total.0;
    }
}

#[derive(Component)]
struct Own(Option<Entity>);

on_every_backend! {
    fn filters_need_every_with_and_no_without<B>() {
        let mut world = World::<B>::new();
        world.spawn((A(1), Tag));
        world.spawn((A(2),));
        world.spawn((A(3), Tag, C(0)));
        world.spawn((A(4), Tag, Asleep));
        world.spawn((A(5), Tag, Asleep, C(0)));
        run(&mut world, FilteredSystem);
        assert_eq!(values_of_a(&world), [2, 3, 4, 5, 101]);
    }

    fn rule_8_a_with_is_enough_and_meets_only_users_entities<B>() {
        let mut world = World::<B>::new();
        world.insert_resource(Handles::default());
        world.insert_resource(Total(0));
        let tagged = [world.spawn((Tag,)), world.spawn((Tag, A(5)))];
        world.spawn((A(7),));
        world.spawn(());
        Schedule::new().add(OnlyWithSystem).add(NoColumnsSystem).run(&mut world).unwrap();

        let met = &world.resource::<Handles>().unwrap().0;
        assert!(met.len() == 2 && tagged.iter().all(|entity| met.contains(entity)));
        assert_eq!(world.resource::<Total>(), Ok(&Total(2005)));
    }

    fn optional_and_tracked_components_are_written<B>() {
        let mut world = World::<B>::new();
        let both = world.spawn((A(1), C(10)));
        world.spawn((A(2),));
        run(&mut world, AddToOptionalSystem);
        assert_eq!(world.get(both), Some(&C(11)));
        run(&mut world, TrackedSystem);
        assert_eq!((values_of_a(&world), world.get(both)), (vec![2, 3], Some(&C(2))));
    }

    fn a_kept_query_sees_tables_that_come_and_grow_later<B>() {
        let mut world = World::<B>::new();
        let mut schedule = Schedule::new();
        schedule.add(TrackedSystem).add(FilteredSystem);
        schedule.run(&mut world).unwrap();
        world.spawn((A(0), Tag));
        schedule.run(&mut world).unwrap();
        world.spawn_batch((0..1000).map(|_| (A(0), Tag)));
        world.spawn((A(0), C(0)));
        schedule.run(&mut world).unwrap();
        assert_eq!(values_of_a(&world).iter().sum::<i32>(), 202 + 1000 * 101 + 1);
    }

    fn each_added_system_keeps_its_own_state<B>() {
        let mut world = World::<B>::new();
        world.insert_resource(Total(0));
        let mut schedule = Schedule::new();
        schedule.add(CountRunsSystem).run(&mut world).unwrap();
        schedule.add(CountRunsSystem).run(&mut world).unwrap();
        assert_eq!(world.resource::<Total>(), Ok(&Total(121)));
    }

    fn a_parallel_loop_visits_each_entity_once<B>() {
        let mut world = World::<B>::new();
        world.insert_resource(Total(1));
        let mut entities = world.spawn_batch((0..1001).map(|n| (A(n), C(0), Own(None))));
        entities.push(world.spawn((A(0), Own(None))));
        run(&mut world, StampSystem);
        assert!(entities.iter().all(|entity| world.get::<Own>(*entity).unwrap().0 == Some(*entity)));
        assert!(world.query::<(&A, &C)>().iter().all(|(a, c)| c.0 == a.0 + 1));
    }

    fn rule_12_floats_round_as_in_scalar_code_without_fused_multiply_add<B>() {
        let dt = 1.0 / 60.0;
        let start = |n: usize| (Position([0.1 * n as f32, 1e-3, -7.7]), Velocity([1.0 / (n + 1) as f32, 0.37 * n as f32, 462.1]));
        let mut world = World::<B>::new();
        world.insert_resource(Dt(dt));
        let entities = world.spawn_batch((0..203).map(start));
        // Enough runs for the trial in which a system takes both copies of its loop.
        const RUNS: usize = 24;
        let mut schedule = Schedule::new();
        schedule.add(MovementSystem);
        (0..RUNS).for_each(|_| schedule.run(&mut world).unwrap());

        let mut fused_would_differ = false;
        for (n, entity) in entities.into_iter().enumerate() {
            let (Position(pos), Velocity(vel)) = start(n);
            let after = |step: fn(f32, f32, f32) -> f32| [0, 1, 2].map(|axis| (0..RUNS).fold(pos[axis], |at, _| step(at, vel[axis], dt)).to_bits());
            let expected = after(|at, vel, dt| at + black_box(vel * dt));
            assert_eq!(world.get::<Position>(entity).unwrap().0.map(f32::to_bits), expected);
            fused_would_differ |= after(|at, vel, dt| vel.mul_add(dt, at)) != expected;
        }
        assert!(fused_would_differ);
    }
}
