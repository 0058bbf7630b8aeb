//! flecs worlds with a host's observers, hooks and traits.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use polyecs::{
    Commands, Query,
    filter::{Or, With, Without},
    native::flecs_ecs::{self, core::*},
    system,
};

use super::{
    Count, Doomed, counts,
    flecs::{Holder, Ours, native, to_native},
    schedule_of,
};

#[derive(polyecs::Component, Clone, Copy, Debug, PartialEq)]
struct Extra(u64);

#[system]
fn make(commands: &mut Commands) {
    commands.spawn((Count(1),));
}

/// Every way in which polyecs can give an entity `Count(1)`.
const WAYS: &[fn(&mut Ours)] = &[
    |world| _ = world.spawn((Count(1),)),
    |world| _ = world.spawn_batch([(Count(1),)]),
    |world| schedule_of(MakeSystem).run(world).unwrap(),
    |world| {
        let entity = world.spawn(());
        world.insert(entity, Count(1)).unwrap();
    },
    #[cfg(feature = "serde")]
    |world| {
        use polyecs::scenario::{Components, Scenario};
        let mut scenario = Scenario::new();
        scenario.add("text", "[templates.plain]").unwrap();
        world.spawn_template(&scenario.template("plain", &Components::new()).unwrap(), (Count(1),));
    },
];

#[test]
fn an_observer_of_a_new_component_sees_its_value_and_may_edit_the_entity() {
    for way in WAYS {
        let mut world = Ours::new();
        native(&mut world).component::<Extra>();
        native(&mut world).observer::<flecs::OnAdd, ()>().with(Count::id()).each_entity(|entity, ()| {
            entity.set(Extra(u64::from(entity.cloned::<&Count>().0) + 1));
        });
        way(&mut world);
        assert_eq!(world.query::<(&Count, &Extra)>().single(), Ok((&Count(1), &Extra(2))));
    }
}

#[test]
fn an_observer_may_delete_the_entity() {
    for way in WAYS {
        let mut world = Ours::new();
        native(&mut world)
            .observer::<flecs::OnAdd, ()>()
            .with(Count::id())
            .each_entity(|entity, ()| entity.destruct());
        way(&mut world);
        assert!(world.is_empty());
    }
}

#[derive(polyecs::Resource)]
struct Shared(Arc<()>);

#[system]
fn make_both(#[resource] shared: &Shared, commands: &mut Commands) {
    commands.spawn((Count(1), Holder(shared.0.clone())));
}

#[test]
fn an_observer_may_overwrite_another_component_of_the_same_bundle() {
    let (mut world, ours, theirs) = (Ours::new(), Arc::new(()), Arc::new(()));
    let captured = theirs.clone();
    native(&mut world).component::<Holder>();
    native(&mut world).observer::<flecs::OnAdd, ()>().with(Count::id()).each_entity(move |entity, ()| {
        entity.set(Holder(captured.clone()));
    });
    world.spawn((Count(1), Holder(ours.clone())));
    world.spawn_batch([(Count(1), Holder(ours.clone()))]);
    world.insert_resource(Shared(ours.clone()));
    schedule_of(MakeBothSystem).run(&mut world).unwrap();
    assert_eq!([&ours, &theirs].map(Arc::strong_count), [2, 2 + 3]);
}

#[derive(flecs_ecs::macros::Component, Clone)]
struct Label(String);

impl Default for Label {
    fn default() -> Self {
        Self("default".into())
    }
}

#[test]
fn the_target_of_a_with_trait_is_constructed() {
    for way in WAYS {
        let mut world = Ours::new();
        native(&mut world).component::<Label>();
        native(&mut world).component::<Count>().add_trait::<(flecs::With, Label)>();
        way(&mut world);
        let entity = world.query_filtered::<polyecs::Entity, With<Count>>().single().unwrap();
        assert_eq!(native(&mut world).entity_from_id(to_native(entity)).cloned::<&Label>().0, "default");
    }
}

#[test]
fn a_batch_gives_its_own_handles_after_an_observer_has_despawned_another() {
    let mut world = Ours::new();
    let old = to_native(world.spawn((Extra(0),)));
    native(&mut world).observer::<flecs::OnSet, &Count>().each_entity(move |entity, _| {
        entity.world().try_get_alive(old).inspect(|old| old.destruct());
    });
    let batch = world.spawn_batch((0..3).map(|n| (Count(n),)));
    assert!(batch.iter().zip(0..).all(|(entity, n)| world.get(*entity) == Some(&Count(n))));
    assert_eq!(world.len(), 3);
}

#[system]
fn reset(extra: &mut Extra) {
    extra.0 = u64::MAX;
}

#[test]
fn a_component_that_inherits_from_another_is_not_taken_for_it() {
    let mut world = Ours::new();
    let base = native(&mut world).component::<Extra>().id();
    native(&mut world).component::<Count>().is_a(base);
    world.spawn_batch((0..1000).map(|_| (Count(5),)));
    world.spawn((Count(5), Extra(1)));

    schedule_of(ResetSystem).run(&mut world).unwrap();
    assert_eq!(world.query::<&Extra>().single(), Ok(&Extra(u64::MAX)));
    assert_eq!(counts(&world), [5; 1001]);
    assert_eq!(world.query_filtered::<&Count, Without<Extra>>().iter().count(), 1000);
    assert_eq!(
        world.query::<(&Count, Option<&Extra>)>().iter().filter(|(_, extra)| extra.is_some()).count(),
        1
    );
}

#[test]
fn a_singleton_is_not_lent_as_a_column() {
    let mut world = Ours::new();
    native(&mut world).component::<Extra>().add_trait::<flecs::Singleton>();
    native(&mut world).set(Extra(9));
    world.spawn_batch((0..200).map(|n| (Count(n),)));
    assert!(world.query::<(&Count, &Extra)>().is_empty());
}

#[system(without(Doomed))]
fn beside_the_doomed(count: &mut Count, doomed: &Query<&Count, With<Doomed>>) {
    count.0 += doomed.iter().map(|count| count.0).sum::<u32>();
}

#[test]
fn a_component_that_is_toggled_off_is_absent_on_both_sides_of_a_filter() {
    let mut world = Ours::new();
    native(&mut world).component::<Doomed>().add_trait::<flecs::CanToggle>();
    let entities = world.spawn_batch([1, 10, 100].map(|n| (Count(n), Doomed)));
    native(&mut world).entity_from_id(to_native(entities[1])).disable(Doomed::id());

    schedule_of(BesideTheDoomedSystem).run(&mut world).unwrap();
    assert_eq!(counts(&world), [1, 100, 111]);
    let doomed = world.query_filtered::<&Count, With<Doomed>>();
    assert_eq!([0, 1, 2].map(|n| doomed.get(entities[n])), [Some(&Count(1)), None, Some(&Count(100))]);
    drop(doomed);

    // Otherwise an `Or` could not keep two uses of a type apart.
    let either = world.query_filtered::<polyecs::Entity, Or<(With<Doomed>, With<Holder>)>>();
    assert!(either.iter().eq([entities[0], entities[2]]));
}

#[system(filter(Or<(With<Doomed>,)>))]
fn with_an_or(_: &Count) {}

#[test]
fn an_or_refuses_sparse_storage_by_name() {
    let mut world = Ours::new();
    native(&mut world).component::<Doomed>().add_trait::<flecs::DontFragment>();
    world.spawn((Count(1), Doomed));
    assert_eq!(world.query_filtered::<&Count, With<Doomed>>().single(), Ok(&Count(1)));
    let error = schedule_of(WithAnOrSystem).run(&mut world).unwrap_err();
    assert!(matches!(error, polyecs::Error::UnsupportedComponent { component: "native::Doomed", .. }));
}

#[test]
fn a_deferred_value_is_dropped_once_whatever_becomes_of_it() {
    type Edit = fn(EntityView<'_>, Holder);
    let edits: [(Edit, usize); 5] = [
        (|entity, value| _ = entity.set(value), 1),
        (|entity, value| entity.set(value).destruct(), 0),
        (|entity, value| _ = (entity.destruct(), entity.set(value)), 0),
        (|entity, value| _ = entity.set(value).remove(Holder::id()), 0),
        (|entity, value| entity.set(value).clear(), 0),
    ];
    for (edit, kept) in edits {
        let (world, shared) = (World::new(), Arc::new(()));
        world.entity().set(Holder(shared.clone()));
        let entity = world.entity();
        world.defer(|| edit(entity, Holder(shared.clone())));
        assert_eq!(Arc::strong_count(&shared), 2 + kept);
        drop(world);
        assert_eq!(Arc::strong_count(&shared), 1);
    }
}

#[test]
fn a_host_has_the_on_remove_hook_and_values_are_still_dropped_once() {
    let (mut world, shared, calls) = (Ours::new(), Arc::new(()), Arc::new(AtomicUsize::new(0)));
    let counter = calls.clone();
    native(&mut world)
        .component::<Holder>()
        .on_remove(move |_, _| _ = counter.fetch_add(1, Ordering::Relaxed));
    let entities = world.spawn_batch((0..8).map(|_| (Holder(shared.clone()),)));

    // In the middle of a table and at its end: moved to another, removed, overwritten and despawned.
    for entity in [entities[0], entities[6]] {
        world.insert(entity, Count(0)).unwrap();
    }
    assert_eq!(Arc::strong_count(&shared), 1 + 8);
    world.remove::<Holder>(entities[1]).unwrap();
    world.insert(entities[2], Holder(shared.clone())).unwrap();
    world.despawn(entities[3]).unwrap();
    world.despawn(entities[6]).unwrap();
    assert_eq!((Arc::strong_count(&shared), calls.load(Ordering::Relaxed)), (1 + 5, 3));
    drop(world);
    assert_eq!((Arc::strong_count(&shared), calls.load(Ordering::Relaxed)), (1, 8));
}

#[test]
fn values_in_sparse_storage_are_dropped_once() {
    for sparse in [flecs::Sparse::ID, flecs::DontFragment::ID] {
        let (mut world, shared) = (Ours::new(), Arc::new(()));
        native(&mut world).component::<Holder>().add(sparse);
        let entities = world.spawn_batch((0..3).map(|n| (Count(n), Holder(shared.clone()))));
        world.insert(entities[0], Holder(shared.clone())).unwrap();
        world.despawn(entities[1]).unwrap();
        assert_eq!(Arc::strong_count(&shared), 1 + 2);
        drop(world);
        assert_eq!(Arc::strong_count(&shared), 1);
    }
}

#[test]
fn what_flecss_cascade_takes_is_announced() {
    let mut world = Ours::new();
    let [car, wheel, trailer, friend] = [0, 1, 2, 3].map(|count| world.spawn(Count(count)));
    let native = native(&mut world);
    let view = |entity| native.entity_from_id(to_native(entity));
    let (towed, likes) =
        (native.entity().add_trait::<(flecs::OnDeleteTarget, flecs::Delete)>(), native.entity());
    view(wheel).child_of(view(car));
    view(trailer).add((towed, view(wheel)));
    view(friend).add((likes, view(car)));

    let mut gone = world.subscribe(<polyecs::messages::Removed<Count> as polyecs::Message>::pattern());
    world.despawn(car).unwrap();
    assert!(gone.read().map(|notice| notice.entity).eq([car, wheel, trailer]));
    assert_eq!(crate::counts(&world), [3]);
}
