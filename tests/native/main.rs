//! Worlds that native code and polyecs share.

#[cfg(feature = "bevy")]
mod bevy;
#[cfg(feature = "bevy")]
mod bevy_hosts;
#[cfg(feature = "flecs")]
mod flecs;
#[cfg(feature = "flecs")]
mod flecs_hosts;
#[cfg(feature = "flecs")]
mod flecs_limits;
mod foreign;
#[cfg(feature = "hecs")]
mod hecs;
#[allow(dead_code, unused, reason = "a reference design has no native side")]
mod hosts;
#[cfg(feature = "legion")]
mod legion;
#[allow(dead_code, unused, reason = "a reference design has no native side")]
mod memory;
#[cfg(feature = "naive")]
mod naive;
#[allow(dead_code, reason = "a reference design has no native side")]
mod rollback;
mod runs;
#[cfg(feature = "shipyard")]
mod shipyard;
#[cfg(feature = "specs")]
mod specs;
mod unwinding;

use polyecs::prelude::*;

#[derive(Component, Clone, Copy, Debug, PartialEq)]
struct Count(u32);
#[derive(Component, Clone)]
struct Doomed;
#[derive(Resource)]
struct Step(u32);

#[system]
fn step(
    entity: Entity,
    count: &mut Count,
    doomed: &Query<&Doomed>,
    #[resource] step: &Step,
    commands: &mut Commands,
) {
    count.0 += step.0;
    if doomed.get(entity).is_some() {
        commands.despawn(entity);
        commands.spawn((Count(100),));
    }
}

#[system(backends(bevy, flecs))]
fn limited(count: &mut Count) {
    count.0 += 1;
}

fn schedule_of<B: Backend>(system: impl System) -> Schedule<B> {
    let mut schedule = Schedule::new();
    schedule.add(system);
    schedule
}

fn counts<B: Backend>(world: &World<B>) -> Vec<u32> {
    let mut counts: Vec<_> = world.query::<&Count>().iter().map(|count| count.0).collect();
    counts.sort_unstable();
    counts
}

/// What each library's module supplies to [`both_sides_stay_right`].
#[allow(dead_code, reason = "a reference design has no native side")]
struct Native<B: Backend> {
    spawn_doomed: fn(&mut World<B>, Count) -> Entity,
    despawn: fn(&mut World<B>, Entity),
    read: fn(&mut World<B>, Entity) -> Option<Count>,
    /// Swaps the native world for a new one that has its tables in another order.
    replace: fn(&mut World<B>),
}

#[allow(dead_code, reason = "a reference design has no native side")]
fn both_sides_stay_right<B: Backend>(native: &Native<B>) {
    let (mut world, mut schedule) = (World::<B>::new(), schedule_of(StepSystem));
    world.insert_resource(Step(1));
    let ours = [world.spawn(Count(0)), world.spawn((Count(10),))];
    schedule.run(&mut world).unwrap();

    let theirs = (native.spawn_doomed)(&mut world, Count(20));
    (native.despawn)(&mut world, ours[0]);
    assert_eq!((world.get(theirs), world.contains(ours[0]), world.len()), (Some(&Count(20)), false, 2));
    assert!(world.despawn(ours[0]).is_err());

    schedule.run(&mut world).unwrap();
    assert_eq!(counts(&world), [12, 100]);
    assert_eq!([ours[1], theirs].map(|entity| (native.read)(&mut world, entity)), [Some(Count(12)), None]);

    (native.replace)(&mut world);
    world.insert_resource(Step(2));
    (native.spawn_doomed)(&mut world, Count(0));
    world.spawn((Count(5),));
    schedule.run(&mut world).unwrap();
    assert_eq!((counts(&world), world.len()), (vec![7, 100], 2));

    native_entities_take_their_place(native);
    rollback::native_edits_are_taken_back_or_refused(native);
    memory::native_edits_are_noticed(native);
}

#[system(ordered)]
fn number(count: &mut Count, #[resource] step: &mut Step) {
    step.0 += 1;
    count.0 = step.0;
}

#[allow(dead_code, reason = "a reference design has no native side")]
fn native_entities_take_their_place<B: Backend>(native: &Native<B>) {
    let (mut world, mut schedule) = (World::<B>::new(), schedule_of(NumberSystem));
    world.enable_serials().unwrap();
    world.insert_resource(Step(0));
    let theirs = (native.spawn_doomed)(&mut world, Count(0));
    let ours = [world.spawn((Count(0), Doomed)), world.spawn((Count(0),))];
    schedule.run(&mut world).unwrap();
    assert_eq!([theirs, ours[0], ours[1]].map(|entity| world.get::<Count>(entity).unwrap().0), [1, 2, 3]);

    (native.despawn)(&mut world, ours[0]);
    schedule.run(&mut world).unwrap();
    assert_eq!([theirs, ours[1]].map(|entity| world.get::<Count>(entity).unwrap().0), [4, 5]);
}

#[test]
fn a_limited_system_is_an_error_on_other_backends() {
    polyecs::for_each_backend!(B => {
        let mut world = World::<B>::new();
        world.spawn((Count(0),));
        match schedule_of(LimitedSystem).run(&mut world) {
            Ok(()) => assert!(["bevy", "flecs"].contains(&B::NAME) && counts(&world) == [1]),
            Err(error) => {
                let expected = format!("system `limited`: its `backends(..)` does not list `{}`, the backend of this schedule", B::NAME);
                assert_eq!(error.to_string(), expected);
                assert!(!["bevy", "flecs"].contains(&B::NAME));
            }
        }
    });
}

#[test]
fn versions_are_those_of_the_manifest() {
    let manifest = include_str!("../../Cargo.toml");
    polyecs::for_each_backend!(B => {
        // A reference design has no crate of its own.
        let pin = manifest.lines().find(|line| line.starts_with(B::NAME) && line.contains("version"));
        let names_it = |pin: &str| [format!("\"={}\"", B::VERSION), format!("\"{}.", B::VERSION)].iter().any(|it| pin.contains(it));
        assert!(pin.map_or(B::VERSION == env!("CARGO_PKG_VERSION"), names_it));
    });
}
