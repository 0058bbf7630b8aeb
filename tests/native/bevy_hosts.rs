//! What a host can do with `Bevy::system`, and the entities that bevy keeps for itself.

use std::panic::{self, AssertUnwindSafe};

use polyecs::native::bevy_ecs::{
    self, prelude as native,
    system::{RunSystemOnce, StaticSystemParam, SystemParamFunction},
};

use super::*;

#[system(with(Doomed))]
fn reap(entity: Entity, commands: &mut Commands) {
    commands.despawn(entity);
    commands.spawn((Count(1),));
}

#[test]
fn the_commands_of_a_one_shot_system_are_applied() {
    let ways: [fn(&mut native::World); 4] = [
        |world| {
            let id = world.register_system::<(), (), _>(Bevy::system(ReapSystem));
            world.run_system(id).unwrap();
        },
        |world| {
            let id = world.register_system::<(), (), _>(Bevy::system(ReapSystem));
            world.commands().run_system(id);
            world.flush();
        },
        |world| world.run_system_cached::<(), _, _>(Bevy::system(ReapSystem)).unwrap(),
        |world| world.run_system_once::<_, (), _>(Bevy::system(ReapSystem)).unwrap(),
    ];
    for run in ways {
        let mut world = native::World::new();
        world.spawn(Doomed);
        run(&mut world);
        let world = World::<Bevy>::from_native(world);
        assert_eq!((counts(&world), world.len()), (vec![1], 1));
    }
}

#[system(without(Doomed))]
fn reset_the_living(count: &mut Count, #[resource] _: &Step) {
    count.0 = 0;
}

/// Whether bevy accepts a system that has the parameter `P` beside ours, on either side of it.
fn can_share_a_system<P: bevy_ecs::system::SystemParam + 'static>() -> [bool; 2] {
    fn both_orders<
        P: bevy_ecs::system::SystemParam + 'static,
        M,
        F: SystemParamFunction<M, Param: 'static>,
    >(
        _: F,
    ) -> [bool; 2] {
        let before = |_: StaticSystemParam<P>, _: StaticSystemParam<F::Param>| {};
        let after = |_: StaticSystemParam<F::Param>, _: StaticSystemParam<P>| {};
        [is_accepted(before), is_accepted(after)]
    }
    fn is_accepted<M>(system: impl native::IntoSystem<(), (), M>) -> bool {
        let mut system = native::IntoSystem::into_system(system);
        panic::catch_unwind(AssertUnwindSafe(|| {
            native::System::initialize(&mut system, &mut native::World::new())
        }))
        .is_ok()
    }
    both_orders::<P, _, _>(Bevy::system(ResetTheLivingSystem))
}

#[test]
fn rule_11_a_conflict_with_another_parameter_is_refused() {
    assert_eq!(can_share_a_system::<native::Query<&Count>>(), [false; 2]);
    assert_eq!(can_share_a_system::<native::ResMut<Step>>(), [false; 2]);
    assert_eq!(can_share_a_system::<&native::World>(), [false; 2]);
    assert_eq!(can_share_a_system::<native::Res<Step>>(), [true; 2]);
    assert_eq!(
        can_share_a_system::<native::Query<&mut Count, native::With<Doomed>>>(),
        [true; 2],
        "by its filter"
    );
}

#[test]
fn observers_and_registered_systems_are_no_entities_of_the_user() {
    #[derive(native::Event)]
    struct Ping;

    let mut world = World::<Bevy>::new();
    let observer = world.native_mut().add_observer(|_: native::On<Ping>| {}).id();
    let system = world.native_mut().register_system(|| {});
    for entity in [observer.into(), system.entity().into()] {
        assert!(
            !world.contains(entity)
                && world.despawn(entity).is_err()
                && world.insert(entity, Doomed).is_err()
        );
    }
    assert_eq!((world.len(), world.is_empty()), (0, true));
    #[cfg(feature = "serde")]
    polyecs::snapshot::Schema::new("game", 1).save(&world, polyecs::snapshot::Form::Binary).unwrap();
    world.native_mut().run_system(system).unwrap();
}

#[system]
fn spawn_and_panic(commands: &mut Commands) {
    (0..100).for_each(|_| _ = commands.spawn((Count(0),)));
    panic::resume_unwind(Box::new("quietly"));
}

#[test]
fn a_cancelled_spawn_gives_its_id_back() {
    fn assert_ids_are_reused(mut run: impl FnMut(&mut native::World)) {
        let mut world = native::World::new();
        (0..50).for_each(|_| run(&mut world));
        assert_eq!(world.query::<&Count>().iter(&world).count(), 0);
        assert!(world.spawn_empty().id().index_u32() < 1000);
    }

    let mut schedule = schedule_of::<Bevy>(SpawnAndPanicSystem);
    assert_ids_are_reused(|world| {
        _ = panic::catch_unwind(AssertUnwindSafe(|| schedule.run_native(world))).unwrap_err()
    });

    let mut system = native::IntoSystem::<(), (), _>::into_system(Bevy::system(SpawnAndPanicSystem));
    assert_ids_are_reused(|world| {
        native::System::initialize(&mut system, world);
        _ = panic::catch_unwind(AssertUnwindSafe(|| native::System::run(&mut system, (), world)))
            .unwrap_err();
        native::System::apply_deferred(&mut system, world);
    });
}

#[test]
fn rule_11_a_sparse_type_that_turns_up_late_is_not_read_as_a_column() {
    use polyecs::native::bevy_ecs::{self, prelude as bevy};

    #[derive(bevy_ecs::component::Component)]
    #[component(storage = "SparseSet")]
    struct Rust(u64);
    #[system(foreign(Rust))]
    fn corrode(rust: &mut Rust) {
        rust.0 += 1;
    }
    #[system(backends(bevy))]
    fn name_it(_: &Rust) {}

    let (mut world, mut schedule) = (bevy::World::new(), bevy::Schedule::default());
    schedule.add_systems(Bevy::system(CorrodeSystem)).run(&mut world);
    crate::schedule_of::<Bevy>(NameItSystem);
    schedule.run(&mut world);

    // The table's rows are in the opposite order to the set's.
    let nails: Vec<_> = (0..8).map(|_| world.spawn(Rust(0)).id()).collect();
    nails.iter().rev().for_each(|nail| _ = world.entity_mut(*nail).insert(crate::Doomed));
    schedule.run(&mut world);
    assert!(nails.iter().map(|nail| world.get::<Rust>(*nail).unwrap().0).eq([1; 8]));
}

#[test]
fn errors_cross_in_both_directions_with_their_cause() {
    use polyecs::native::bevy_ecs::{error::BevyError, prelude as bevy, system::RunSystemOnce};

    #[system]
    fn build(commands: &mut Commands) -> Result<(), BevyError> {
        commands.spawn((crate::Doomed,));
        Err("no such map")?
    }

    let mut world = bevy::World::new();
    let error = crate::schedule_of::<Bevy>(BuildSystem).run_native(&mut world).unwrap_err();
    assert!(std::error::Error::source(&error).unwrap().to_string().starts_with("no such map"));

    let outcome: Result<(), BevyError> = world.run_system_once(Bevy::system(BuildSystem)).unwrap();
    let error = outcome.unwrap_err();
    assert!(error.is::<polyecs::Error>() && error.to_string().matches("no such map").count() == 1, "{error}");
    assert_eq!(world.query::<&crate::Doomed>().iter(&world).count(), 2);
}

#[derive(Component, Clone, Default, Debug, PartialEq)]
struct Wheels(u8);
#[derive(Component, Clone)]
#[require(Wheels(4))]
struct Car;

#[test]
fn our_derive_keeps_cloning_and_requirements() {
    let mut host = bevy_ecs::world::World::new();
    let car = host.spawn(Car).id();
    assert_eq!(host.get(car), Some(&Wheels(4)));
    polyecs::World::<Bevy>::borrow(&mut host, |world| {
        world.enable_serials().unwrap();
        world.spawn(polyecs::hierarchy::ChildOf::new(car.into()));
    });
    host.entity_mut(car).insert(Wheels(3));
    let copy = host.entity_mut(car).clone_and_spawn().into();
    polyecs::World::<Bevy>::borrow(&mut host, |world| {
        let copied = world.query::<(&Wheels, &polyecs::Serial, Has<Car>, Has<Children>)>().get(copy).unwrap();
        assert_eq!((copied.0, copied.1.get(), copied.2, copied.3), (&Wheels(3), 2, true, false));
    });
}

#[test]
fn what_bevys_cascade_takes_is_announced() {
    use bevy_ecs::hierarchy::ChildOf as BevyChildOf;

    let mut host = bevy_ecs::world::World::new();
    let car = host.spawn(Car).id();
    let wheel = host.spawn((Wheels(1), BevyChildOf(car))).id();
    let hub = host.spawn((Wheels(1), BevyChildOf(wheel))).id();
    polyecs::World::<Bevy>::borrow(&mut host, |world| {
        let nut = world.spawn((Wheels(0), polyecs::hierarchy::ChildOf::new(hub.into())));
        let mut gone = world.subscribe(polyecs::messages::Removed::<Wheels>::pattern());
        world.despawn(car.into()).unwrap();
        assert!(gone.read().map(|notice| notice.entity).eq([car.into(), wheel.into(), hub.into(), nut]));
        assert!(world.is_empty());
    });
}
