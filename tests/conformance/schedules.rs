use std::{cell::Cell, error::Error as _, num::ParseIntError};

use polyecs::{Error, prelude::*};

use crate::support::*;

#[system]
fn count_runs(#[state] runs: &mut i32, #[resource] total: &mut Total) {
    *runs += 1;
    total.0 = 10 * total.0 + *runs;
}

#[system]
fn nine(#[resource] total: &mut Total) {
    total.0 = 10 * total.0 + 9;
}

#[derive(Resource)]
struct Limit(i32);

/// It is not `Default`.
struct Countdown(i32);

#[system]
fn count_down(
    #[state(Countdown(STARTS.replace(STARTS.get() + 1) + 3))] left: &mut Countdown,
    #[resource] total: &mut Total,
) {
    left.0 -= 1;
    total.0 = 10 * total.0 + left.0;
}

thread_local!(static STARTS: Cell<i32> = const { Cell::new(0) });

#[system]
fn clamp(a: &mut A, #[resource] limit: Option<&Limit>, #[resource] total: Option<&mut Total>) {
    a.0 = limit.map_or(a.0, |limit| a.0.min(limit.0));
    total.into_iter().for_each(|total| total.0 += a.0);
}

#[system]
fn parse(
    entity: Entity,
    _: &A,
    #[resource] total: &mut Total,
    commands: &mut Commands,
) -> Result<(), ParseIntError> {
    commands.despawn(entity);
    commands.spawn((Tag,));
    total.0 += 1;
    if total.0 == 3 { "three".parse::<i32>().map(drop) } else { Ok(()) }
}

#[system(parallel)]
fn refuse_negative(a: &A) -> Result<(), String> {
    if a.0 < 0 { Err(format!("{} is negative", a.0)) } else { Ok(()) }
}

fn double<B: Backend>(world: &mut World<B>) -> Result<(), Error> {
    world.resource_mut::<Total>()?.0 *= 2;
    Ok(())
}

fn digits<B: Backend>(schedule: &mut Schedule<B>, first: i32) -> i32 {
    let mut world = World::new();
    world.insert_resource(Total(first));
    world.insert_resource(Limit(5));
    schedule.run(&mut world).unwrap();
    world.resource::<Total>().unwrap().0
}

#[derive(Debug)]
struct Outer(ParseIntError);

impl std::fmt::Display for Outer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("outer")
    }
}

impl std::error::Error for Outer {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(&self.0)
    }
}

on_every_backend! {
    fn a_condition_is_asked_once_where_its_group_stands<B>() {
        let mut schedule = Schedule::<B>::new();
        schedule
            .add_if(|total: &Total, limit: &Limit| total.0 < limit.0, (NineSystem, (CountRunsSystem, NineSystem)))
            .add_if(|total: &Total| total.0 % 2 == 0, NineSystem)
            .add((CountRunsSystem, ()));
        assert_eq!([1, 6, 7, 2].map(|first| digits(&mut schedule, first)), [19191, 691, 71, 29191]);
        schedule.set_enabled(NineSystem, false).unwrap();
        assert_eq!(digits(&mut schedule, 1), 111);
        assert!(matches!(schedule.run(&mut World::new()), Err(Error::MissingResource { .. })));
    }

    fn an_exclusive_system_has_the_world_in_its_turn<B>() {
        let mut schedule = Schedule::<B>::new();
        schedule.add(NineSystem).add_exclusive(double::<B>).add_exclusive(|world| {
            let total = world.remove_resource::<Total>().unwrap();
            *world = World::new();
            world.insert_resource(total);
        });
        assert_eq!(digits(schedule.add(NineSystem), 1), 389);

        let mut world = World::new();
        world.insert_resource(Total(0));
        let names = crate::support::names_that_run(&mut schedule, &mut world);
        assert_eq!(names, ["nine", "double", "case", "nine"]);

        let error = Schedule::<B>::new().add_exclusive(double).run(&mut World::new()).unwrap_err();
        assert!(matches!(error, Error::Failed { system: "double", .. }), "{error:?}");
        assert!(matches!(error.source().unwrap().downcast_ref(), Some(Error::MissingResource { .. })));
    }

    fn the_first_error_ends_the_loop_and_the_run_and_what_came_before_stands<B>() {
        let (mut world, mut schedule) = (World::<B>::new(), Schedule::new());
        world.insert_resource(Total(0));
        world.spawn_batch((0..5).map(|n| (A(n),)));
        let error = schedule.add((ParseSystem, NineSystem)).run(&mut world).unwrap_err();
        assert_eq!(error.to_string(), "system `parse` failed", "a chain tells the cause once");
        assert_eq!(format!("{error:#}"), "system `parse` failed: invalid digit found in string");
        assert!(error.source().unwrap().is::<ParseIntError>());
        assert_eq!((world.resource(), values_of_a(&world).len(), world.len()), (Ok(&Total(3)), 2, 5));

        schedule.run(&mut world).unwrap();
        assert_eq!((world.resource(), values_of_a(&world).len(), world.len()), (Ok(&Total(59)), 0, 5));

        world.spawn_batch((-1..5000).map(|n| (A(n),)));
        let error = Schedule::new().add(RefuseNegativeSystem).run(&mut world).unwrap_err();
        assert_eq!(format!("{error:#}"), "system `refuse_negative` failed: -1 is negative");
    }

    fn an_error_that_cannot_change_threads_becomes_its_text<B>() {
        #[system]
        fn unsendable() -> Result<(), Box<dyn std::error::Error>> {
            Err(Outer("x".parse::<u8>().unwrap_err()))?
        }
        #[system]
        fn unshareable() -> Result<(), Box<dyn std::error::Error + Send>> {
            Err(Box::new(std::fmt::Error))
        }

        let cause = |schedule: &mut Schedule<B>| schedule.run(&mut World::new()).unwrap_err().source().unwrap().to_string();
        assert_eq!(cause(Schedule::new().add(UnsendableSystem)), "outer: invalid digit found in string");
        assert_eq!(cause(Schedule::new().add(UnshareableSystem)), std::fmt::Error.to_string());
        assert_eq!(cause(Schedule::new().add_exclusive(|_| unsendable())), "outer: invalid digit found in string");
    }

    fn an_optional_resource_may_come_and_go<B>() {
        let (mut world, mut schedule) = (World::<B>::new(), Schedule::new());
        world.spawn_batch([(A(3),), (A(8),)]);
        schedule.add(ClampSystem).run(&mut world).unwrap();
        world.insert_resource(Total(0));
        schedule.run(&mut world).unwrap();
        world.insert_resource(Limit(5));
        schedule.run(&mut world).unwrap();
        assert_eq!(world.remove_resource(), Some(Total(11 + 8)));
        schedule.run(&mut world).unwrap();
    }

    fn state_belongs_to_one_place_and_one_world_and_goes_with_either<B>() {
        #[derive(Resource)]
        struct Token(std::sync::Arc<()>);
        #[system]
        fn hoard(#[scratch] tokens: &mut Vec<std::sync::Arc<()>>, #[resource] token: &Token) {
            tokens.push(token.0.clone());
        }

        let (mut schedule, token) = (Schedule::<B>::new(), std::sync::Arc::new(()));
        schedule.add((CountRunsSystem, CountRunsSystem, HoardSystem));
        let mut worlds = [(); 2].map(|()| World::new());
        for world in &mut worlds {
            world.insert_resource(Total(0));
            world.insert_resource(Token(token.clone()));
        }
        [0, 1, 0].into_iter().for_each(|number| schedule.run(&mut worlds[number]).unwrap());
        assert_eq!(worlds.each_ref().map(|world| world.resource::<Total>().unwrap().0), [1122, 11]);

        let [first, _second] = worlds;
        drop(first);
        assert_eq!(std::sync::Arc::strong_count(&token), 1 + 2);
        drop(schedule);
        assert_eq!(std::sync::Arc::strong_count(&token), 1 + 1);
    }

    fn a_first_value_is_made_once_for_each_world<B>() {
        STARTS.set(0);
        let mut schedule = Schedule::<B>::new();
        let mut world = World::new();
        world.insert_resource(Total(0));
        schedule.add(CountDownSystem);
        (0..2).for_each(|_| schedule.run(&mut world).unwrap());
        assert_eq!((world.resource(), digits(&mut schedule, 0), STARTS.get()), (Ok(&Total(21)), 3, 2));
    }

    fn systems_can_be_switched_and_replaced_between_runs<B>() {
        let (mut world, mut schedule) = (World::<B>::new(), Schedule::new());
        let mut digits = |schedule: &mut Schedule<B>| {
            world.insert_resource(Total(0));
            schedule.run(&mut world).unwrap();
            world.resource::<Total>().unwrap().0
        };
        schedule.add(CountRunsSystem).add(NineSystem).add(CountRunsSystem);
        assert_eq!(digits(&mut schedule), 191);

        schedule.set_enabled(CountRunsSystem, false).unwrap();
        assert_eq!(digits(&mut schedule), 9);
        schedule.set_enabled(CountRunsSystem, true).unwrap();
        assert_eq!(digits(&mut schedule), 292, "it kept its state");

        schedule.replace(NineSystem, CountRunsSystem).unwrap();
        assert_eq!(digits(&mut schedule), 313);
        let error = schedule.set_enabled(NineSystem, false).unwrap_err();
        assert!(matches!(error, Error::NoSuchSystem { system: "nine", .. }));
        assert_eq!(schedule.replace(NineSystem, CountRunsSystem), Err(error));
    }
}
