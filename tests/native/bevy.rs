use polyecs::{
    Error,
    filter::{Or, With, Without},
    native::bevy_ecs::{self, entity_disabling::Disabled, prelude as native, prelude::IntoScheduleConfigs},
};

use super::*;

#[test]
fn spawning_and_despawning_from_both_sides() {
    both_sides_stay_right::<Bevy>(&Native {
        spawn_doomed: |world, count| world.native_mut().spawn((count, Doomed)).id().into(),
        despawn: |world, entity| assert!(world.native_mut().despawn(entity.try_into().unwrap())),
        read: |world, entity| world.native_mut().get(entity.try_into().unwrap()).copied(),
        replace: |world| *world.native_mut() = native::World::new(),
    });
}

/// The counts that native `Changed` saw on its last run.
#[derive(native::Resource, Default)]
struct Seen(Vec<u32>);

fn watch(changed: native::Query<&Count, native::Changed<Count>>, mut seen: native::ResMut<Seen>) {
    seen.0 = changed.iter().map(|count| count.0).collect();
    seen.0.sort_unstable();
}

#[test]
fn a_system_runs_among_native_ones_and_shares_their_data() {
    fn raise(mut step: native::ResMut<Step>) {
        step.0 += 1;
    }

    let mut world = native::World::new();
    world.insert_resource(Step(0));
    world.init_resource::<Seen>();
    world.spawn(Count(0));
    world.spawn((Count(0), Doomed));
    let mut schedule = native::Schedule::default();
    schedule.add_systems((
        watch.after(Bevy::system(StepSystem)),
        Bevy::system(StepSystem).after(raise),
        raise,
    ));

    schedule.run(&mut world);
    assert_eq!(world.resource::<Seen>().0, [1, 100], "commands are applied before a later system");
    schedule.run(&mut world);
    assert_eq!(world.resource::<Seen>().0, [3, 102]);
}

#[test]
fn a_tuple_is_a_chain_and_a_schedule_can_be_ordered() {
    let mut world = native::World::new();
    world.insert_resource(Step(1));
    let entities = [world.spawn((Count(0), Doomed)).id(), world.spawn(Count(0)).id()];
    // The second finds what the first spawned.
    native::Schedule::default().add_systems(Bevy::system((StepSystem, StepSystem))).run(&mut world);
    let mut counts: Vec<_> = world.query::<&Count>().iter(&world).map(|count| count.0).collect();
    counts.sort_unstable();
    assert_eq!(counts, [2, 101]);

    World::<Bevy>::borrow(&mut world, World::enable_serials).unwrap();
    let last = world.spawn((Count(0), Doomed)).id();
    native::Schedule::default().add_systems(Bevy::schedule(schedule_of(NumberSystem))).run(&mut world);
    assert!(world.get_entity(entities[0]).is_err());
    assert_eq!(world.get::<Count>(last).unwrap().0, 4, "the last of three, after `Step(1)`");
}

#[test]
fn bevy_is_told_what_a_system_reads_and_writes() {
    fn conflicts<M>(other: impl native::IntoSystem<(), (), M>) -> bool {
        use native::{IntoSystem, System};
        let mut world = native::World::new();
        let ours =
            IntoSystem::<(), native::Result, _>::into_system(Bevy::system(StepSystem)).initialize(&mut world);
        !ours.is_compatible(&IntoSystem::into_system(other).initialize(&mut world))
    }
    assert!(conflicts(|_: native::Query<&Count>| {}));
    assert!(conflicts(|_: native::Query<&mut Doomed>| {}));
    assert!(conflicts(|_: native::ResMut<Step>| {}));
    assert!(!conflicts(|_: native::Query<(&Doomed, &mut native::Name)>, _: native::Res<Step>| {}));
}

#[test]
#[should_panic(expected = "system `step`: the world has no resource `native::Step`")]
fn an_error_reaches_bevys_handler() {
    native::Schedule::default().add_systems(Bevy::system(StepSystem)).run(&mut native::World::new());
}

#[test]
#[should_panic(expected = "system `number`: visiting in order needs serials")]
fn bevys_own_schedule_cannot_run_an_ordered_system() {
    let mut world = native::World::new();
    world.insert_resource(Step(0));
    native::Schedule::default().add_systems(Bevy::system(crate::NumberSystem)).run(&mut world);
}

#[system]
fn plain_write(_: &mut Count) {}

#[system]
fn tracked_write(mut count: Mut<Count>) {
    if count.0 == 1 {
        count.0 = 11;
    }
}

#[system]
fn lookup_write(entity: Entity, _: &Doomed, counts: &mut Query<&mut Count>) {
    counts.get_mut(entity).unwrap().0 += 20;
}

#[system]
fn read_only(counts: &Query<&mut Count>) {
    assert_eq!(counts.iter().count(), 3);
}

#[system]
fn iterating_write(counts: &mut Query<&mut Count>) {
    counts.for_each_mut(|count| count.0 += 30);
}

#[system]
fn first_only(counts: &mut Query<&mut Count, Without<Doomed>>) {
    counts.iter_mut().next().unwrap().0 += 40;
}

#[system]
fn failed_lookups(all: &Query<Entity, With<Count>>, counts: &mut Query<&mut Count>) {
    let any = all.iter().next().unwrap();
    assert!(
        counts.get_disjoint_mut([any, any]).is_none() && counts.single_mut().is_err() && counts.contains(any)
    );
}

#[system]
fn single_write(counts: &mut Query<&mut Count, With<Doomed>>) {
    counts.single_mut().unwrap().0 += 50;
}

#[system(filter(Or<(Without<Doomed>,)>))]
fn filtered_write(_: &mut Count) {}

#[system(filter(Without<Doomed>))]
fn filtered_tracked_write(_: Option<&Doomed>, count: Mut<Count>) {
    tracked_write(count);
}

#[test]
fn native_changed_sees_writes_and_only_real_ones_through_mut() {
    fn seen_after(system: impl System + Copy) -> Vec<u32> {
        let [inside, outside] = [true, false].map(|in_bevys_schedule| {
            let mut world = native::World::new();
            world.init_resource::<Seen>();
            world.spawn_batch([Count(0), Count(1)]);
            world.spawn((Count(2), Doomed));
            let mut watcher = native::Schedule::default();
            watcher.add_systems(watch).run(&mut world);
            match in_bevys_schedule {
                true => native::Schedule::default().add_systems(Bevy::system(system)).run(&mut world),
                false => schedule_of::<Bevy>(system).run_native(&mut world).unwrap(),
            }
            watcher.run(&mut world);
            world.remove_resource::<Seen>().unwrap().0
        });
        assert_eq!(inside, outside);

        let (mut world, mut ordered) = (polyecs::World::<Bevy>::new(), schedule_of(system));
        world.enable_serials().unwrap();
        world.native_mut().init_resource::<Seen>();
        world.spawn_batch([(Count(0),), (Count(1),)]);
        world.spawn((Count(2), Doomed));
        let mut watcher = native::Schedule::default();
        watcher.add_systems(watch).run(world.native_mut());
        ordered.set_ordered(system, true).unwrap();
        ordered.run(&mut world).unwrap();
        watcher.run(world.native_mut());
        assert_eq!(world.native_mut().resource::<Seen>().0, inside, "in order");
        inside
    }
    assert_eq!(seen_after(PlainWriteSystem), [0, 1, 2]);
    assert_eq!(seen_after(TrackedWriteSystem), [11]);
    assert_eq!(seen_after(LookupWriteSystem), [22]);
    assert_eq!(seen_after(IteratingWriteSystem), [30, 31, 32]);
    assert!(seen_after(ReadOnlySystem).is_empty());
    assert_eq!(seen_after(FirstOnlySystem), [40]);
    assert!(seen_after(FailedLookupsSystem).is_empty());
    assert_eq!(seen_after(SingleWriteSystem), [52]);
    assert_eq!(seen_after(FilteredWriteSystem), [0, 1]);
    assert_eq!(seen_after(FilteredTrackedWriteSystem), [11]);
}

#[derive(native::Component)]
#[component(storage = "SparseSet")]
struct Sparse(u32);

#[system(backends(bevy), without(native::ChildOf))]
fn measure(
    name: &native::Name,
    count: &mut Count,
    sparse: &Query<(Entity, &Sparse, Option<&native::Name>)>,
    #[resource] seen: &mut Seen,
) {
    count.0 = name.len() as u32;
    seen.0 = sparse.iter().map(|(entity, ..)| sparse.get(entity).unwrap().1.0).collect();
    seen.0.sort_unstable();
}

#[system(backends(bevy))]
fn bump_sparse(sparse: &mut Sparse, count: Option<&Count>) {
    sparse.0 += count.map_or(0, |count| count.0);
}

#[system(backends(bevy))]
fn write_immutable(_: &mut Query<&mut native::ChildOf>) {}

#[test]
fn a_limited_system_takes_types_that_only_bevy_knows() {
    let mut world = native::World::new();
    world.init_resource::<Seen>();
    let parent = world.spawn((native::Name::new("oak"), Count(0))).id();
    world.spawn((native::Name::new("birch"), Count(0), Sparse(10)));
    world.spawn((native::Name::new("acorn"), Count(0), native::ChildOf(parent)));
    world.spawn(Sparse(20));
    world.spawn((Count(9), Sparse(30), Disabled));

    let mut world = World::<Bevy>::from_native(world);
    Schedule::new().add(MeasureSystem).add(BumpSparseSystem).add(MeasureSystem).run(&mut world).unwrap();
    assert_eq!(counts(&world), [0, 3, 5]);
    let error = schedule_of(WriteImmutableSystem).run(&mut world).unwrap_err();
    assert!(matches!(error, Error::UnsupportedComponent { component, .. } if component.ends_with("ChildOf")));
    assert_eq!(world.into_native().resource::<Seen>().0, [15, 20]);
}

#[test]
fn a_sparse_disabling_component_hides_its_entities_only() {
    let mut world = World::<Bevy>::new();
    world.insert_resource(Step(1));
    world.native_mut().register_disabling_component::<Sparse>();
    let hidden = world.native_mut().spawn((Count(50), Sparse(0))).id().into();
    world.spawn((Count(0),));
    schedule_of(StepSystem).run(&mut world).unwrap();
    assert_eq!((counts(&world), world.get(hidden)), (vec![1], Some(&Count(50))));
}

#[test]
fn a_restore_reaches_disabled_entities_and_is_a_change_to_bevy() {
    let (rollback, mut world) =
        (rollback::listed().transient::<Disabled>().transient::<Sparse>(), World::<Bevy>::new());
    let entities = [0, 1, 2].map(|count| world.native_mut().spawn(Count(count)).id());
    world.native_mut().entity_mut(entities[0]).insert(Disabled);
    world.native_mut().entity_mut(entities[1]).insert(Sparse(7));
    let checkpoint = rollback.capture(&mut world).unwrap();

    entities.iter().for_each(|entity| world.insert((*entity).into(), Count(9)).unwrap());
    world.native_mut().clear_trackers();
    rollback.restore(&mut world, &checkpoint).unwrap();
    let native = world.native_mut();
    assert_eq!(entities.map(|entity| native.get::<Count>(entity).unwrap().0), [0, 1, 2]);
    assert_eq!(native.query_filtered::<(), native::Changed<Count>>().iter(native).count(), 2);
    assert_eq!(native.get::<Sparse>(entities[1]).unwrap().0, 7);
}

#[test]
fn the_log_of_removals_is_trimmed_unless_native_code_may_be_reading_it() {
    let logged = |share_first: bool| {
        let mut world = World::<Bevy>::new();
        if share_first {
            world.native_mut();
        }
        world.insert_resource(Step(0));
        let mut schedule = schedule_of(StepSystem);
        for _ in 0..10 {
            world.spawn((Count(0), Doomed));
            schedule.run(&mut world).unwrap();
        }
        world.into_native().removed_components().iter().map(|(_, log)| log.len()).max()
    };
    assert_eq!([logged(false), logged(true)], [Some(1), Some(10)]);
}

#[system(backends(bevy), filter(Or<(With<Sparse>, With<native::Name>)>, Without<Doomed>))]
fn beside_sparse(count: &mut Count, doomed: &mut Query<(&mut Count, Option<&mut Sparse>), With<Doomed>>) {
    count.0 += 100;
    for (count, sparse) in doomed {
        count.0 += sparse.map_or(0, |sparse| sparse.0);
    }
}

#[test]
fn filters_tell_apart_the_archetypes_that_share_a_table() {
    let mut world = World::<Bevy>::new();
    let native = world.native_mut();
    native.spawn(Count(1));
    native.spawn((Count(2), Sparse(0)));
    native.spawn(Count(3));
    native.spawn((Count(4), Doomed));
    native.spawn((Count(5), Doomed, Sparse(10)));
    schedule_of(BesideSparseSystem).run(&mut world).unwrap();
    assert_eq!(counts(&world), [1, 3, 4, 15, 102]);
}

#[system(backends(bevy))]
fn look_up_sparse(entity: Entity, _: &Doomed, sparse: &mut Query<&mut Sparse>) {
    sparse.get_mut(entity).unwrap().0 += 1;
}

#[test]
#[ignore = "needs bevy's feature `track_location`; `.ci/sanitize` runs it"]
fn a_write_says_that_polyecs_made_it() {
    use native::DetectChanges;

    fn changed_by<T: native::Component>(system: impl System) -> &'static str {
        let mut world = native::World::new();
        let entity = world.spawn((Count(1), Doomed, Sparse(0))).id();
        schedule_of::<Bevy>(system).run_native(&mut world).unwrap();
        world.entity(entity).get_ref::<T>().unwrap().changed_by().into_option().unwrap().file()
    }
    assert_eq!(changed_by::<Sparse>(PlainWriteSystem), file!(), "it was only spawned");
    assert_ne!(changed_by::<Count>(PlainWriteSystem), file!());
    assert_ne!(changed_by::<Count>(LookupWriteSystem), file!());
    assert_ne!(changed_by::<Count>(IteratingWriteSystem), file!());
    assert_ne!(changed_by::<Sparse>(LookUpSparseSystem), file!());
}
