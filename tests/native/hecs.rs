use polyecs::{Resources, native::hecs};

use super::*;

#[test]
fn spawning_and_despawning_from_both_sides() {
    both_sides_stay_right::<Hecs>(&Native {
        spawn_doomed: |world, count| world.native_mut().spawn((count, Doomed, 0_u128)).into(),
        despawn: |world, entity| world.native_mut().despawn(entity.try_into().unwrap()).unwrap(),
        read: |world, entity| {
            world.native_mut().get::<&Count>(entity.try_into().unwrap()).ok().map(|count| *count)
        },
        replace: |world| *world.native_mut() = hecs::World::new(),
    });
}

#[system(backends(hecs))]
fn plain_types(number: &mut u32, flags: &Query<&bool>) {
    *number += flags.iter().count() as u32;
}

#[test]
fn a_schedule_runs_on_borrowed_worlds_with_types_of_their_own() {
    let mut resources = Resources::new();
    resources.insert(Step(3));
    let mut schedule = schedule_of::<Hecs>(StepSystem);
    schedule.add(PlainTypesSystem);

    // As many archetypes each, with the columns in different places.
    let (mut first, mut second) = (hecs::World::new(), hecs::World::new());
    let one = first.spawn((Count(0), 5_u32, true));
    let other = second.spawn((0_u128, Count(10)));
    schedule.run_native(&mut first, &mut resources).unwrap();
    schedule.run_native(&mut second, &mut resources).unwrap();

    assert_eq!(first.query_one_mut::<(&Count, &u32)>(one), Ok((&Count(3), &6)));
    let adopted = World::<Hecs>::from_native(second);
    assert_eq!(adopted.get(other.into()), Some(&Count(13)));
    assert_eq!(adopted.into_native().len(), 1);
}

#[test]
fn an_entity_that_native_code_only_reserved_matches_nothing() {
    let mut world = World::<Hecs>::new();
    world.spawn((Count(0),));
    let reserved = world.native_mut().reserve_entity().into();
    assert!(
        world.query::<(Entity, &Count)>().get(reserved).is_none() && world.get::<Count>(reserved).is_none()
    );
}

#[test]
fn a_borrowed_world_may_grow_or_be_swapped_between_runs() {
    let (mut schedule, mut world) = (schedule_of::<Hecs>(PlainTypesSystem), hecs::World::new());
    let mut sum_after_run = |world: &mut hecs::World| {
        schedule.run_native(world, &mut Resources::new()).unwrap();
        world.query_mut::<&u32>().into_iter().sum::<u32>()
    };
    world.spawn((0_u32, true));
    assert_eq!([sum_after_run(&mut world), sum_after_run(&mut world)], [1, 2]);
    world.spawn((0_u32,));
    assert_eq!(sum_after_run(&mut world), 4);

    // At the same address, and with as many archetypes.
    world = hecs::World::new();
    world.spawn((0_u128, 0_u8));
    world.spawn((0_u128, 10_u32, true));
    assert_eq!(sum_after_run(&mut world), 11);
}

#[test]
fn a_batch_has_hecs_own_handles_and_keeps_its_order_if_it_ends_early() {
    for (free, len) in [(0, 100), (30, 100), (100, 100), (170, 100), (30, 60), (30, 1)] {
        let mut world = World::<Hecs>::new();
        world.spawn_batch((0..free).map(|_| (Doomed,)));
        world.clear();
        let reserved = world.native_mut().reserve_entity();

        let mut spawned = Vec::new();
        let ended = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            spawned =
                world.spawn_batch((0..100).map(|n| if n < len { (Count(n),) } else { panic!("no more") }));
        }));
        assert_eq!(ended.is_ok(), len == 100);

        let native = world.native_mut();
        assert!(native.contains(reserved) && native.len() == len + 1);
        assert!(native.query_mut::<&Count>().into_iter().map(|count| count.0).eq(0..len));
        if ended.is_ok() {
            let handles = native.query_mut::<hecs::Entity>().with::<&Count>();
            assert!(handles.into_iter().map(Entity::from).eq(spawned));
        }
    }
}
