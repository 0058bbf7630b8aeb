use polyecs::{Error, prelude::*};

use crate::support::*;

type AlsoA = A;
type AlsoTotal = Total;
type WritesA<'a> = (Entity, &'a mut A);

#[system]
fn increment(a: &mut A) {
    a.0 += 1;
}

#[system]
fn hidden_in_the_loop(a: &mut A, _: &AlsoA) {
    a.0 = -1;
}

#[system]
fn hidden_in_a_query(_: &A, _: &mut Query<WritesA>) {
    panic!("ran");
}

#[system]
fn hidden_in_resources(#[resource] _: &Total, #[resource] _: &mut AlsoTotal) {
    panic!("ran");
}

#[system]
fn swap<First: Component, Second: Component>(_: &mut First, _: Option<&Second>) {}

#[system]
fn read_twice(a: &A, same: &AlsoA, all: &Query<&A>) {
    assert_eq!((a, all.iter().count()), (same, 1));
}

#[system]
fn needs_total(#[resource] total: &mut Total, _: &C) {
    total.0 += 1;
}

#[derive(Resource)]
struct Fuse(bool, Drops);

#[system]
fn explode(
    entity: Entity,
    a: &mut A,
    others: &mut Query<&mut C>,
    #[resource] fuse: &Fuse,
    #[resource] handles: &mut Handles,
    commands: &mut Commands,
) {
    if fuse.0 {
        let mut unfinished = others.iter_mut();
        unfinished.next();
        handles.0.push(commands.spawn((fuse.1.make(1),)));
        commands.insert(entity, fuse.1.make(2));
        commands.despawn(entity);
        panic!("in a system");
    }
    a.0 += 100;
}

on_every_backend! {
    fn rule_7_hidden_aliasing_is_an_error_before_the_loop<B>() {
        fn check<B: Backend>(system: impl System, function: &str, ty: &str) {
            let mut world = World::<B>::new();
            world.insert_resource(Total(0));
            world.spawn((A(1),));
            let mut schedule = Schedule::new();
            schedule.add(system);
            for _ in 0..2 {
                let error = schedule.run(&mut world).unwrap_err();
                assert!(matches!(error, Error::Aliasing { system, type_name, .. } if system == function && type_name.ends_with(ty)));
                assert!(error.to_string().contains(function) && error.to_string().contains(ty));
            }
            assert_eq!(values_of_a(&world), [1]);
        }
        check::<B>(HiddenInTheLoopSystem, "hidden_in_the_loop", "::A");
        check::<B>(HiddenInAQuerySystem, "hidden_in_a_query", "::A");
        check::<B>(HiddenInResourcesSystem, "hidden_in_resources", "::Total");
        check::<B>(SwapSystem::<A, A>::default(), "swap", "::A");

        let mut world = World::<B>::new();
        world.spawn((A(1),));
        run(&mut world, SwapSystem::<A, C>::default());
        run(&mut world, ReadTwiceSystem);
        assert!(panic_message(|| _ = world.query_mut::<(&mut A, &A)>()).contains("::A`"));
    }

    fn rule_9_a_missing_resource_stops_the_run_and_keeps_earlier_effects<B>() {
        let mut world = World::<B>::new();
        world.spawn((A(0),));
        let mut schedule = Schedule::new();
        schedule.add(IncrementSystem).add(NeedsTotalSystem).add(IncrementSystem);

        let error = schedule.run(&mut world).unwrap_err();
        assert!(matches!(error, Error::MissingResource { system: Some("needs_total"), .. }));
        assert!(error.to_string().contains("needs_total") && error.to_string().contains("Total`"));
        assert_eq!(values_of_a(&world), [1]);

        world.insert_resource(Total(0));
        schedule.run(&mut world).unwrap();
        assert_eq!(values_of_a(&world), [3]);

        assert_eq!(world.remove_resource(), Some(Total(0)));
        assert_eq!(schedule.run(&mut world), Err(error));
        assert!(matches!(world.resource::<Total>(), Err(Error::MissingResource { system: None, .. })));
        assert!(world.resource_mut::<Total>().is_err());
    }

    fn rule_9_a_panic_drops_its_commands_and_leaves_everything_usable<B>() {
        let drops = Drops::default();
        let mut world = World::<B>::new();
        world.insert_resource(Fuse(true, drops.clone()));
        world.insert_resource(Handles::default());
        world.spawn_batch([(A(0), C(0)), (A(0), C(0))]);
        world.spawn((A(0), C(0), Tag));
        let mut schedule = Schedule::new();
        schedule.add(IncrementSystem).add(ExplodeSystem);

        assert_eq!(panic_message(|| _ = schedule.run(&mut world)), "in a system");
        assert_eq!(drops.take(), [1, 2]);
        assert_eq!((values_of_a(&world), world.len()), (vec![1, 1, 1], 3));

        world.resource_mut::<Fuse>().unwrap().0 = false;
        world.spawn_batch((0..300).map(|n| (C(n),)));
        schedule.run(&mut world).unwrap();
        assert_eq!(values_of_a(&world), [102; 3]);
        assert!(!world.contains(world.resource::<Handles>().unwrap().0[0]));
        assert_eq!(drops.take(), []);
    }
}
