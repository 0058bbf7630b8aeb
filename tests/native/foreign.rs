//! A host's own types, reached through `foreign(..)` by a library that has never heard of them.

#![allow(dead_code, unused_imports, reason = "a reference design has no host")]

use polyecs::{Error, Foreign, Resources, Schedule, filter::Changed, system};
use test_library::{IntegrateSystem, Pose, Velocity};

use super::{Count, Step, schedule_of};

/// Each host declares `Transform` in its library's way.
#[allow(unused_macros, reason = "the reference designs have no host")]
macro_rules! transform {
    ($(#[$derive:meta])?) => {
        $(#[$derive])?
        #[derive(Clone, Debug, PartialEq)]
        struct Transform(f32);

        impl Pose for Transform {
            fn advance(&mut self, distance: f32) {
                self.0 += distance;
            }
        }
    };
}

/// A resource that only the host declares.
#[derive(Debug, PartialEq)]
struct Score(u32);

#[system(foreign(Score))]
fn score(
    count: &Count,
    #[resource] score: &mut Score,
    #[resource] step: Option<&Step>,
    commands: &mut polyecs::Commands,
) {
    score.0 += count.0;
    match step {
        Some(_) => commands.remove_resource::<Step>(),
        None => commands.insert_resource(Step(score.0)),
    }
}

/// Checks the edits of a `World` on a host's entity whose `T` is `first`.
fn edit_through_the_wrapper<
    B: polyecs::Backend,
    T: Clone + std::fmt::Debug + PartialEq + Send + Sync + 'static,
>(
    world: &mut polyecs::World<B>,
    [first, second]: [T; 2],
) -> polyecs::Entity {
    let entity = world.query::<(polyecs::Entity, &Foreign<T>)>().single().unwrap().0;
    let spawned = world.spawn((Foreign(second.clone()), Count(0)));
    assert_eq!(world.take(entity), Some(Foreign(first.clone())));
    world.insert(entity, Foreign(first)).unwrap();
    *world.get_mut(entity).unwrap() = Foreign(second);
    world.remove::<Foreign<T>>(spawned).unwrap();
    entity
}

#[cfg(feature = "hecs")]
mod hecs {
    use polyecs::{Hecs, native::hecs};

    use super::*;

    transform!();

    #[system(foreign(Transform), filter(Changed<Transform>))]
    fn count_moves(count: &mut Count) {
        count.0 += 1;
    }

    #[test]
    fn a_library_moves_the_hosts_type_and_changed_sees_the_hosts_writes() {
        let mut world = hecs::World::new();
        let (ball, wall) =
            (world.spawn((Transform(1.0), Velocity(2.0))), world.spawn((Transform(0.0), Count(0))));
        let mut schedule = schedule_of::<Hecs>(IntegrateSystem::<Transform>::default());
        schedule.add(CountMovesSystem);
        let mut resources = Resources::new();
        for place in [0.0, 0.0, 5.0] {
            world.get::<&mut Transform>(wall).unwrap().0 = place;
            schedule.run_native(&mut world, &mut resources).unwrap();
        }
        assert_eq!(
            (world.get::<&Transform>(ball).unwrap().0, world.get::<&Count>(wall).unwrap().0),
            (7.0, 2)
        );
    }

    #[test]
    fn an_exclusive_system_has_the_hosts_world() {
        let mut world = hecs::World::new();
        world.spawn((Transform(1.0), Velocity(2.0)));
        let mut schedule = Schedule::<Hecs>::new();
        schedule.add_exclusive(polyecs::World::clear).run_native(&mut world, &mut Resources::new()).unwrap();
        assert!(world.is_empty());
    }
}

#[cfg(feature = "legion")]
mod legion {
    use polyecs::{
        Legion,
        native::legion::{self, EntityStore},
    };

    use super::*;

    transform!();

    #[test]
    fn a_library_moves_the_hosts_type() {
        let mut world = legion::World::default();
        let ball = world.push((Transform(1.0), Velocity(2.0)));
        schedule_of::<Legion>(IntegrateSystem::<Transform>::default())
            .run_native(&mut world, &mut Resources::new())
            .unwrap();
        assert_eq!(world.entry_ref(ball).unwrap().get_component(), Ok(&Transform(3.0)));
    }

    #[test]
    fn run_hosted_shares_the_hosts_resources() {
        let (mut world, mut resources) = (legion::World::default(), legion::Resources::default());
        world.push((Count(2),));
        let mut schedule = Schedule::<Legion>::new();
        schedule.add_if(|score: &Foreign<Score>| score.0.0 < 5, ScoreSystem);
        assert!(matches!(
            schedule.run_hosted(&mut world, &mut resources),
            Err(Error::MissingResource { .. })
        ));
        resources.insert(Score(1));
        let steps = [(); 3].map(|()| {
            schedule.run_hosted(&mut world, &mut resources).unwrap();
            resources.get::<Step>().map(|step| step.0)
        });
        assert_eq!((steps, resources.remove()), ([Some(3), None, None], Some(Score(5))));
    }
}

#[cfg(feature = "specs")]
mod specs {
    use polyecs::{
        Specs,
        native::specs::{self, Builder, WorldExt, storage::MaskedStorage},
    };

    use super::*;

    transform!();

    impl specs::Component for Transform {
        type Storage = specs::VecStorage<Self>;
    }

    #[test]
    fn a_library_moves_the_hosts_type_once_it_is_shared() {
        let mut world = specs::World::new();
        world.register::<Transform>();
        world.register::<Velocity>();
        let ball = world.create_entity().with(Transform(1.0)).with(Velocity(2.0)).build();
        Specs::share::<Transform>();
        schedule_of::<Specs>(IntegrateSystem::<Transform>::default()).run_hosted(&mut world).unwrap();

        let mut world = polyecs::World::<Specs>::from_native(world);
        edit_through_the_wrapper(&mut world, [Transform(3.0), Transform(4.0)]);
        assert_eq!(world.into_native().read_storage().get(ball), Some(&Transform(4.0)));
    }

    #[test]
    fn run_hosted_shares_the_hosts_resources_but_not_its_storages() {
        #[system(foreign(MaskedStorage<Count>))]
        fn wipe(_: &Count, #[resource] storage: &mut MaskedStorage<Count>) {
            storage.clear();
        }

        let mut world = specs::World::new();
        world.register::<Count>();
        world.create_entity().with(Count(2)).build();
        world.insert(Score(1));
        let mut schedule = schedule_of::<Specs>(ScoreSystem);
        let steps = [(); 2].map(|()| {
            schedule.run_hosted(&mut world).unwrap();
            world.try_fetch::<Step>().map(|step| step.0)
        });
        assert_eq!((steps, world.remove()), ([Some(3), None], Some(Score(5))));
        assert!(matches!(
            schedule_of::<Specs>(WipeSystem).run_hosted(&mut world),
            Err(Error::UnsupportedComponent { .. })
        ));
    }
}

#[cfg(feature = "shipyard")]
mod shipyard {
    use polyecs::{Shipyard, native::shipyard};

    use super::*;

    transform!();

    impl shipyard::Component for Transform {
        type Tracking = shipyard::track::Untracked;
    }

    #[test]
    fn a_library_moves_the_hosts_type_once_it_is_shared() {
        let mut world = shipyard::World::new();
        let ball = world.add_entity((Transform(1.0), Velocity(2.0)));
        let mut schedule = schedule_of::<Shipyard>(IntegrateSystem::<Transform>::default());
        let error = schedule.run_native(&mut world, &mut Resources::new()).unwrap_err();
        assert!(error.to_string().contains("call `Shipyard::share`"), "{error}");
        Shipyard::share::<Transform>();
        schedule.run_native(&mut world, &mut Resources::new()).unwrap();

        let mut world = polyecs::World::<Shipyard>::from_native(world);
        edit_through_the_wrapper(&mut world, [Transform(3.0), Transform(4.0)]);
        assert_eq!(world.into_native().get::<&Transform>(ball).unwrap().0, 4.0);
    }
}

#[cfg(feature = "flecs")]
mod flecs {
    use polyecs::{
        Flecs,
        native::flecs_ecs::{self, prelude::*},
    };

    use super::*;

    transform!(#[derive(Component)]);

    #[test]
    fn a_library_moves_the_hosts_type_which_may_come_later() {
        let world = World::new();
        let mut schedule = schedule_of::<Flecs>(IntegrateSystem::<Transform>::default());
        // SAFETY: nothing else uses the world meanwhile.
        let mut run = || unsafe { schedule.run_native(&world, &mut Resources::new()) }.unwrap();
        run();
        let ball = world.entity().set(Transform(1.0)).set(Velocity(2.0)).id();
        run();
        assert_eq!(world.entity_from_id(ball).cloned::<&Transform>(), Transform(3.0));

        // SAFETY: there is no other handle.
        let mut world = unsafe { polyecs::World::<Flecs>::from_native(world) };
        edit_through_the_wrapper(&mut world, [Transform(3.0), Transform(4.0)]);
        assert_eq!(world.into_native().entity_from_id(ball).cloned::<&Transform>(), Transform(4.0));
    }

    #[test]
    fn a_hosts_type_that_needs_drop_can_be_edited_but_not_taken() {
        #[derive(Component, Debug, PartialEq)]
        struct Label(std::sync::Arc<str>);

        let (world, text) = (World::new(), std::sync::Arc::<str>::from("oak"));
        world.component::<Label>();
        // SAFETY: there is no other handle.
        let mut world = unsafe { polyecs::World::<Flecs>::from_native(world) };
        let entity = world.spawn((Foreign(Label(text.clone())), crate::Count(0)));
        world.insert(entity, Foreign(Label(text.clone()))).unwrap();
        let taking = std::panic::AssertUnwindSafe(|| world.take::<Foreign<Label>>(entity));
        assert!(std::panic::catch_unwind(taking).is_err());
        assert_eq!(world.get(entity), Some(&Foreign(Label(text.clone()))));
        world.despawn(entity).unwrap();
        assert_eq!(std::sync::Arc::strong_count(&text), 1);
    }
}

#[cfg(feature = "bevy")]
mod bevy {
    use polyecs::{
        Bevy,
        native::bevy_ecs::{
            self,
            prelude::{self as native, IntoScheduleConfigs},
            system::RunSystemOnce,
        },
    };

    use super::*;

    transform!(#[derive(native::Component)]);

    #[derive(native::Resource, Debug, Default, PartialEq)]
    struct Moves(usize);

    fn count_moves(moved: native::Query<(), native::Changed<Transform>>, mut moves: native::ResMut<Moves>) {
        moves.0 += moved.iter().count();
    }

    #[test]
    fn a_library_moves_the_hosts_type_and_bevys_changed_sees_it() {
        let mut world = native::World::new();
        world.init_resource::<Moves>();
        let ball = world.spawn((Transform(1.0), Velocity(2.0))).id();
        world.spawn(Transform(0.0));
        let mut schedule = native::Schedule::default();
        schedule.add_systems((Bevy::system(IntegrateSystem::<Transform>::default()), count_moves).chain());
        (0..3).for_each(|_| schedule.run(&mut world));
        schedule_of::<Bevy>(IntegrateSystem::<Transform>::default()).run_native(&mut world).unwrap();
        assert_eq!((world.get(ball), world.resource()), (Some(&Transform(9.0)), &Moves(2 + 1 + 1)));
    }

    #[test]
    fn a_type_that_bevy_meets_later_is_found_and_was_declared() {
        use bevy_ecs::system::{IntoSystem, System};

        let conflicts = |world: &mut native::World| {
            let mut ours =
                IntoSystem::<(), (), _>::into_system(Bevy::system(IntegrateSystem::<Transform>::default()));
            let mut theirs = IntoSystem::into_system(|_: native::Query<&Count>| {});
            !ours.initialize(world).is_compatible(&theirs.initialize(world))
        };
        let (mut world, mut schedule) = (native::World::new(), native::Schedule::default());
        schedule.add_systems(Bevy::system(IntegrateSystem::<Transform>::default())).run(&mut world);
        assert!(conflicts(&mut world));
        let ball = world.spawn((Transform(1.0), Velocity(2.0))).id();
        schedule.run(&mut world);
        assert_eq!(world.get(ball), Some(&Transform(3.0)));
        assert!(!conflicts(&mut world));
    }

    #[test]
    fn a_world_edits_the_hosts_storage_with_its_hooks_and_requirements() {
        #[derive(native::Component, Clone, Debug, PartialEq)]
        #[component(storage = "SparseSet")]
        #[require(Transform(0.0))]
        struct Label(String);

        let mut world = native::World::new();
        let oak = world.spawn(Label("oak".into())).id();
        let mut world = polyecs::World::<Bevy>::from_native(world);
        edit_through_the_wrapper(&mut world, [Label("oak".into()), Label("ash".into())]);
        assert_eq!(world.query::<&Foreign<Transform>>().iter().count(), 2);
        assert_eq!(world.into_native().get(oak), Some(&Label("ash".into())));
    }

    #[test]
    fn the_hosts_resources_are_reached_and_do_not_alias_a_component_of_their_type() {
        #[system(foreign(Moves))]
        fn add_up(own: &Moves, #[resource] all: &mut Moves) {
            all.0 += own.0;
        }
        let mut world = native::World::new();
        world.insert_resource(Moves(1));
        let mut world = polyecs::World::<Bevy>::from_native(world);
        world.spawn((Foreign(Moves(10)),));
        world.native_mut().run_system_once::<_, (), _>(Bevy::system(AddUpSystem)).unwrap();
        world.resource_scope(|_, moves: &mut Foreign<Moves>| moves.0.0 += 100).unwrap();
        assert_eq!(world.into_native().resource::<Moves>(), &Moves(111));
    }

    #[test]
    fn an_immutable_component_is_read_but_not_written() {
        #[derive(native::Component)]
        #[component(immutable)]
        struct Fixed(f32);
        impl Pose for Fixed {
            fn advance(&mut self, _: f32) {}
        }
        let mut world = native::World::new();
        let post = world.spawn((Fixed(1.0), Velocity(2.0))).id().into();
        let error =
            schedule_of::<Bevy>(IntegrateSystem::<Fixed>::default()).run_native(&mut world).unwrap_err();
        assert!(
            matches!(error, Error::UnsupportedComponent { component, .. } if component.ends_with("Fixed"))
        );
        let mut world = polyecs::World::<Bevy>::from_native(world);
        assert!(
            world.get::<Foreign<Fixed>>(post).unwrap().0.0 == 1.0
                && world.get_mut::<Foreign<Fixed>>(post).is_none()
        );
    }

    #[test]
    fn a_host_that_stores_a_type_after_its_wrapper_gets_an_error() {
        let mut world = polyecs::World::<Bevy>::new();
        world.spawn((Foreign(Transform(0.0)), Velocity(1.0)));
        world.insert_resource(Foreign(Moves(0)));
        let mut schedule = schedule_of(IntegrateSystem::<Transform>::default());
        schedule.run(&mut world).unwrap();
        world.native_mut().spawn(Transform(0.0));
        world.native_mut().insert_resource(Moves(1));
        assert!(matches!(
            schedule.run(&mut world),
            Err(Error::TwoStorages { system: Some("integrate"), .. })
        ));
        assert!(matches!(world.resource::<Foreign<Moves>>(), Err(Error::TwoStorages { .. })));
    }

    #[test]
    fn a_scheduled_system_can_subscribe_watch_fail_and_edit_the_hierarchy() {
        use polyecs::{Mailbox, Post, hierarchy::ChildOf};

        #[derive(polyecs::Message, Clone, Debug)]
        struct Ping;
        #[system(foreign(Transform), filter(Changed<Transform>))]
        fn sprout(
            parent: polyecs::Entity,
            #[subscribe] pings: &mut Mailbox<Ping>,
            commands: &mut polyecs::Commands,
        ) -> Result<(), &'static str> {
            commands.spawn((ChildOf::new(parent),));
            pings.read().next().map(drop).ok_or("no ping")
        }

        let (mut world, post) = (native::World::new(), Post::new());
        world.insert_resource(post.clone());
        let root = world.spawn(Transform(0.0)).id();
        let id = world.register_system::<(), (), _>(Bevy::system(SproutSystem));
        assert!(world.run_system(id).unwrap_err().to_string().contains("no ping"));
        post.publish(Ping);
        (0..2).for_each(|_| world.run_system(id).unwrap());

        let mut world = polyecs::World::<Bevy>::from_native(world);
        assert_eq!(world.len(), 2, "the failed run has spawned, and is not done again");
        world.despawn(root.into()).unwrap();
        assert!(world.is_empty());
    }
}
