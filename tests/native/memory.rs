//! What a system remembers of a world that native code has.

use std::sync::Arc;

use polyecs::{
    Removals, Resources,
    filter::{Added, Changed, Written},
    prelude::*,
};

use crate::{Count, Native, schedule_of};

#[derive(Resource, Default)]
struct Seen(Vec<u32>);

#[system]
fn see(
    new: &Query<&Count, Added<Count>>,
    #[removed] gone: &mut Removals<Count>,
    #[resource] seen: &mut Seen,
) {
    seen.0.extend(new.iter().map(|count| count.0).chain(gone.read().map(|(_, count)| 1000 + count.0)));
}

#[system(filter(Written<Count>))]
fn see_written(count: &mut Count, #[resource] seen: &mut Seen) {
    seen.0.push(count.0);
}

fn seen<B: Backend>(schedule: &mut Schedule<B>, world: &mut World<B>) -> Vec<u32> {
    world.insert_resource(Seen::default());
    schedule.run(world).unwrap();
    let mut seen = world.remove_resource::<Seen>().unwrap().0;
    seen.sort_unstable();
    seen
}

pub fn native_edits_are_noticed<B: Backend>(native: &Native<B>) {
    let (mut world, mut schedule) = (World::<B>::new(), schedule_of(SeeSystem));
    let ours = world.spawn_batch([(Count(1),), (Count(2),)]);
    assert_eq!(seen(&mut schedule, &mut world), [1, 2]);

    world.get_mut::<Count>(ours[0]).unwrap().0 = 11;
    (native.despawn)(&mut world, ours[0]);
    let theirs = (native.spawn_doomed)(&mut world, Count(3));
    let brief = world.spawn((Count(4),));
    (native.despawn)(&mut world, brief);
    world.remove::<Count>(ours[1]).unwrap();
    world.insert(ours[1], Count(5)).unwrap();
    assert_eq!(seen(&mut schedule, &mut world), [3, 5, 1002, 1004, 1011]);

    (native.despawn)(&mut world, theirs);
    assert_eq!([seen(&mut schedule, &mut world), seen(&mut schedule, &mut world)], [vec![1003], vec![]]);

    world.insert_resource(Seen::default());
    match schedule_of(SeeWrittenSystem).run(&mut world) {
        Ok(()) => assert_eq!(B::NAME, "bevy"),
        Err(error) => assert!(error.to_string().contains("`Changed`") && B::NAME != "bevy", "{error}"),
    }
}

/// Held by what a system remembers, for as long as that lives.
#[derive(Component, Clone, PartialEq)]
struct Token(Arc<()>);

#[system(filter(Changed<Token>))]
fn welcome(count: &mut Count, #[state] runs: &mut u32) {
    *runs += 1;
    count.0 += 100 * *runs;
}

/// `$run` runs `$schedule` on the native `$world`, with the resources `$beside`.
macro_rules! two_native_worlds {
    ($($feature:literal $name:ident $backend:ident |$schedule:ident, $world:ident, $beside:pat_param| $run:expr;)*) => {$(
        #[cfg(feature = $feature)]
        #[test]
        fn $name() {
            let (mut $schedule, tokens) = (schedule_of::<$backend>(WelcomeSystem), [(); 2].map(|()| Arc::new(())));
            let mut hosts = tokens.each_ref().map(|token| {
                let mut world = World::<$backend>::new();
                world.spawn((Count(0), Token(token.clone())));
                (world.into_native(), Resources::new())
            });
            for number in [0, 1, 0, 1, 0] {
                let ($world, $beside) = &mut hosts[number];
                $run.unwrap();
            }
            assert_eq!(tokens.each_ref().map(Arc::strong_count), [3, 3]);
            #[allow(unused_unsafe, reason = "only flecs needs it")]
            // SAFETY: nothing else has a handle to the world.
            let counts = hosts.map(|(world, _)| crate::counts(&unsafe { World::<$backend>::from_native(world) }));
            assert_eq!((counts, tokens.each_ref().map(Arc::strong_count)), ([vec![100], vec![100]], [1, 1]));
        }
    )*};
}

two_native_worlds! {
    "hecs" each_hecs_world_is_remembered_by_its_resources Hecs |schedule, world, beside| schedule.run_native(world, beside);
    "bevy" each_bevy_world_is_remembered_while_it_lives Bevy |schedule, world, _| schedule.run_native(world);
    // SAFETY: nothing else has a handle to the world.
    "flecs" each_flecs_world_is_remembered_while_it_lives Flecs |schedule, world, _| unsafe { schedule.run_native(world, &mut Resources::new()) };
    "legion" each_legion_world_is_remembered_while_it_lives Legion |schedule, world, _| schedule.run_native(world, &mut Resources::new());
    "shipyard" each_shipyard_world_is_remembered_while_it_lives Shipyard |schedule, world, _| schedule.run_native(world, &mut Resources::new());
    "specs" each_specs_world_is_remembered_while_it_lives Specs |schedule, world, _| schedule.run_hosted(world);
}

#[cfg(feature = "bevy")]
mod on_bevy {
    use polyecs::{
        Foreign,
        native::bevy_ecs::{self, entity_disabling::Disabled, prelude as bevy},
    };

    use super::*;

    #[test]
    fn written_goes_on_by_ticks_once_the_world_is_shared() {
        #[system]
        fn touch(all: &mut Query<Mut<Count>>) {
            all.iter_mut().filter(|count| count.0 == 3).for_each(|mut count| count.0 = 33);
        }

        let (mut world, mut schedule) = (World::<Bevy>::new(), schedule_of(SeeWrittenSystem));
        let all = world.spawn_batch((1..5).map(|number| (Count(number),)));
        assert_eq!(seen(&mut schedule, &mut world), [1, 2, 3, 4]);
        world.get_mut::<Count>(all[0]).unwrap().0 = 11;
        world.native_mut().get_mut::<Count>(all[1].try_into().unwrap()).unwrap().0 = 22;
        assert_eq!(
            [seen(&mut schedule, &mut world), seen(&mut schedule, &mut world)],
            [vec![11, 22], vec![]]
        );

        schedule_of(TouchSystem).run(&mut world).unwrap();
        assert_eq!(seen(&mut schedule, &mut world), [33]);
    }

    #[test]
    fn systems_in_a_schedule_of_bevys_remember_too() {
        let (mut world, mut schedule) = (bevy::World::new(), bevy::Schedule::default());
        schedule.add_systems(bevy::IntoScheduleConfigs::chain((
            Bevy::system(SeeSystem),
            Bevy::system(SeeWrittenSystem),
        )));
        let mut seen = |world: &mut bevy::World| {
            world.insert_resource(Seen::default());
            schedule.run(world);
            std::mem::take(&mut world.resource_mut::<Seen>().0)
        };
        let [dying, sleeping] = [1, 2].map(|number| world.spawn(Count(number)).id());
        assert_eq!([seen(&mut world), seen(&mut world)], [vec![1, 2, 1, 2], vec![]]);
        world.get_mut::<Count>(dying).unwrap().0 = 7;
        assert_eq!(seen(&mut world), [7]);
        world.despawn(dying);
        world.entity_mut(sleeping).insert(Disabled);
        assert_eq!(seen(&mut world), [1007]);
    }

    #[test]
    fn what_a_foreign_type_requires_counts_as_added() {
        #[derive(bevy_ecs::component::Component)]
        #[require(Count(8))]
        struct Octopus;
        #[system(backends(bevy))]
        fn name_it(_: &Octopus) {}

        let (mut world, mut schedule) = (World::<Bevy>::new(), schedule_of(SeeSystem));
        schedule.add(NameItSystem);
        assert_eq!(seen(&mut schedule, &mut world), []);
        world.spawn((Foreign(Octopus),));
        assert_eq!(seen(&mut schedule, &mut world), [8]);
    }
}
