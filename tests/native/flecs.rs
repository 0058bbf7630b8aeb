use std::sync::Arc;

use polyecs::{
    Error, Resources,
    native::flecs_ecs::{self, core::*},
};

use super::{Count, Doomed, Native, Step, StepSystem, both_sides_stay_right, counts, schedule_of};

pub type Ours = polyecs::World<polyecs::Flecs>;

pub fn native(world: &mut Ours) -> &mut World {
    // SAFETY: these tests keep no handle beyond the borrow.
    unsafe { world.native_mut() }
}

pub fn to_native(entity: polyecs::Entity) -> Entity {
    entity.try_into().unwrap()
}

#[test]
fn spawning_and_despawning_from_both_sides() {
    both_sides_stay_right::<polyecs::Flecs>(&Native {
        spawn_doomed: |world, count| {
            native(world).entity().add(Doomed::id()).set(count).id().try_into().unwrap()
        },
        despawn: |world, entity| native(world).entity_from_id(to_native(entity)).destruct(),
        read: |world, entity| {
            let world = native(world);
            world
                .is_alive(to_native(entity))
                .then(|| world.entity_from_id(to_native(entity)).cloned::<&Count>())
        },
        replace: |world| *native(world) = World::new(),
    });
}

#[derive(flecs_ecs::macros::Component)]
struct Theirs(u32);

#[derive(flecs_ecs::macros::Component)]
struct TheirTag;

#[polyecs::system(backends(flecs), with(TheirTag))]
fn add_theirs(count: &mut Count, theirs: &Theirs, all: &polyecs::Query<&Theirs>) {
    count.0 += theirs.0 + all.iter().map(|theirs| theirs.0).sum::<u32>();
}

#[test]
fn a_schedule_runs_on_a_borrowed_world_with_types_of_its_own() {
    let world = World::new();
    let entity = world.entity_named("named").set(Count(0)).set(Theirs(1)).add(TheirTag::id()).id();
    world.entity().child_of(entity).set(Count(50)).set(Theirs(10));
    let mut schedule = schedule_of::<polyecs::Flecs>(AddTheirsSystem);

    let mut run = || {
        // SAFETY: nothing else uses the world during the call.
        unsafe { schedule.run_native(&world, &mut Resources::new()) }.unwrap();
        world.count(flecs::Poly::id()) + world.count((flecs::Poly::id(), flecs::Query::ID))
    };
    assert_eq!(run(), run(), "queries are reused");

    // SAFETY: no other handle is left.
    let adopted = unsafe { Ours::from_native(world) };
    assert_eq!((counts(&adopted), adopted.len()), (vec![24, 50], 2));
    assert!(adopted.into_native().is_alive(entity));
}

#[test]
fn a_restore_leaves_flecs_own_entities_alone() {
    let (rollback, mut world) = (super::rollback::listed(), Ours::new());
    let (empty, full) = (world.spawn(()), world.spawn((Count(1),)));
    let checkpoint = rollback.capture(&mut world).unwrap();

    let theirs = native(&mut world).component::<Theirs>().id();
    [empty, full].into_iter().for_each(|entity| world.despawn(entity).unwrap());
    rollback.restore(&mut world, &checkpoint).unwrap();
    assert_eq!((checkpoint.len(), world.contains(empty), world.get(full)), (2, true, Some(&Count(1))));
    assert!(native(&mut world).is_alive(theirs));
}

#[test]
fn singletons_prefabs_and_disabled_entities_are_not_visited() {
    let mut world = Ours::new();
    world.insert_resource(Step(1));
    native(&mut world).set(Count(1000));
    native(&mut world).prefab().set(Count(2000));
    let disabled = native(&mut world).entity().set(Count(3000)).disable_self().id().try_into().unwrap();
    world.spawn((Count(0),));
    schedule_of(StepSystem).run(&mut world).unwrap();

    assert_eq!(counts(&world), [1]);
    assert_eq!((world.query::<&Count>().get(disabled), world.get(disabled)), (None, Some(&Count(3000))));
    assert_eq!(native(&mut world).cloned::<&Count>(), Count(1000));
}

#[derive(polyecs::Component)]
pub struct Holder(#[expect(dead_code)] pub Arc<()>);

#[test]
fn native_code_drops_our_components_once() {
    let shared = Arc::new(());
    let world = World::new();
    let entities = [(); 4].map(|()| world.entity().set(Holder(shared.clone())));
    entities[0].destruct();
    entities[1].remove(Holder::id());
    entities[2].set(Holder(shared.clone()));
    world.defer(|| _ = world.entity().set(Holder(shared.clone())));
    assert_eq!(Arc::strong_count(&shared), 1 + 3);
    drop(world);
    assert_eq!(Arc::strong_count(&shared), 1);
}

#[test]
fn native_observers_see_values_set_by_polyecs() {
    let mut world = Ours::new();
    world.insert_resource(Step(0));
    let seen = Arc::new(std::sync::Mutex::new(Vec::new()));
    let record = seen.clone();
    native(&mut world)
        .observer::<flecs::OnSet, &Count>()
        .each(move |count| record.lock().unwrap().push(count.0));

    let entity = world.spawn((Count(1), Doomed));
    world.insert(entity, Count(2)).unwrap();
    world.spawn_batch([(Count(3),), (Count(4),)]);
    schedule_of(StepSystem).run(&mut world).unwrap();
    assert_eq!(*seen.lock().unwrap(), [1, 2, 3, 4, 100]);
    assert_eq!(world.len(), 3);
}

#[test]
fn sparse_storage_is_refused_by_name() {
    let mut world = Ours::new();
    world.insert_resource(Step(1));
    native(&mut world).component::<Count>().add_trait::<flecs::Sparse>();
    let entity = world.spawn((Count(7),));
    let error = schedule_of(StepSystem).run(&mut world).unwrap_err();
    assert!(matches!(
        error,
        Error::UnsupportedComponent { component: "native::Count", system: Some("step"), .. }
    ));
    assert_eq!(world.get(entity), Some(&Count(7)));
    assert_eq!(polyecs::Entity::try_from(Entity::null()), Err(Error::NullEntity));
}

#[polyecs::system]
fn double(count: &mut Count) {
    count.0 *= 2;
}

#[test]
fn a_host_may_delete_our_queries_or_swap_its_world_between_runs() {
    let mut schedule = schedule_of::<polyecs::Flecs>(DoubleSystem);
    // SAFETY: nothing else uses the world during the call.
    let mut run = |world: &World| unsafe { schedule.run_native(world, &mut Resources::new()) }.unwrap();
    for other_entities in [0, 0, 3] {
        let world = World::new();
        (0..other_entities).for_each(|_| _ = world.entity());
        let counted = world.entity().set(Count(1));
        run(&world);
        run(&world);
        world.lookup("polyecs_queries").destruct();
        run(&world);
        assert_eq!(counted.cloned::<&Count>(), Count(8));
    }
}
