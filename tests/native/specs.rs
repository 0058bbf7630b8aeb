use polyecs::{
    Resources,
    native::specs::{self, Builder, WorldExt},
};

use super::*;

#[test]
fn spawning_and_despawning_from_both_sides() {
    both_sides_stay_right::<Specs>(&Native {
        spawn_doomed: |world, count| {
            let native = world.native_mut();
            native.register::<Count>();
            native.register::<Doomed>();
            native.create_entity().with(count).with(Doomed).build().into()
        },
        despawn: |world, entity| world.native_mut().delete_entity(entity.try_into().unwrap()).unwrap(),
        read: |world, entity| world.native_mut().read_storage().get(entity.try_into().unwrap()).copied(),
        replace: |world| *world.native_mut() = specs::World::new(),
    });
}

struct Own(u32);

impl specs::Component for Own {
    type Storage = specs::VecStorage<Self>;
}

#[system(backends(specs))]
fn add_own(count: &mut Count, own: &Own) {
    count.0 += own.0;
}

#[test]
fn a_limited_system_takes_native_types_on_a_borrowed_world() {
    let mut native = specs::World::new();
    native.register::<Count>();
    native.register::<Own>();
    native.create_entity().with(Count(1)).with(Own(2)).build();
    let (mut schedule, mut other) = (schedule_of::<Specs>(AddOwnSystem), specs::World::new());
    schedule.run_native(&mut native, &mut Resources::new()).unwrap();
    schedule.run_native(&mut other, &mut Resources::new()).unwrap();
    assert_eq!(other.read_storage::<Own>().count(), 0, "the type is registered there too");
    assert_eq!(counts(&World::<Specs>::from_native(native)), [3]);
}

#[system]
fn note_handles(entity: Entity, _: &Count, others: &Query<&Count>, #[resource] handles: &mut Handles) {
    assert!(others.get(entity).is_some() && handles.dead.iter().all(|dead| others.get(*dead).is_none()));
    handles.seen.push(entity);
}

#[derive(Resource, Default)]
struct Handles {
    seen: Vec<Entity>,
    dead: Vec<Entity>,
}

#[test]
fn a_loop_has_the_handles_of_ids_that_native_code_has_used_again() {
    for mut world in [World::<Specs>::new(), World::<Specs>::from_native(specs::World::new())] {
        let mut schedule = schedule_of::<Specs>(NoteHandlesSystem);
        let mut living = world.spawn_batch((0..3).map(|count| (Count(count),)));
        let mut dead = Vec::new();
        for _ in 0..3 {
            let native = world.native_mut();
            native.delete_entity(living[0].try_into().unwrap()).unwrap();
            native.entities().delete(living[1].try_into().unwrap()).unwrap();
            native.maintain();
            dead.extend(living.drain(..2));
            living.push(native.create_entity().with(Count(0)).build().into());
            living.push(
                native.entities().build_entity().with(Count(0), &mut native.write_storage()).build().into(),
            );

            world.insert_resource(Handles { seen: Vec::new(), dead: dead.clone() });
            schedule.run(&mut world).unwrap();
            let seen = &world.resource::<Handles>().unwrap().seen;
            assert!(seen.len() == 3 && living.iter().all(|entity| seen.contains(entity)));
        }
    }
}

struct Unshared(u8);

impl polyecs::native::specs::Component for Unshared {
    type Storage = polyecs::native::specs::VecStorage<Self>;
}

#[system(foreign(T))]
fn touch<T>(_: &mut T) {}

#[test]
fn a_forgotten_share_is_an_error_and_a_type_that_is_not_the_hosts_needs_none() {
    let (mut host, mut resources) =
        (<polyecs::native::specs::World as WorldExt>::new(), polyecs::Resources::new());
    host.register::<Unshared>();
    let walker = host.create_entity().with(Unshared(3)).build();
    let mut schedule = Schedule::<Specs>::new();
    schedule
        .add(TouchSystem::<std::time::Duration>::default())
        .run_native(&mut host, &mut resources)
        .unwrap();
    let error =
        schedule.add(TouchSystem::<Unshared>::default()).run_native(&mut host, &mut resources).unwrap_err();
    assert!(error.to_string().contains("Unshared`: the host may store it; call `Specs::share`"), "{error}");

    Specs::share::<Unshared>();
    schedule.run_native(&mut host, &mut resources).unwrap();
    let found = World::<Specs>::borrow(&mut host, &mut resources, |world| {
        Some(world.get::<Foreign<Unshared>>(walker.into())?.0.0)
    });
    assert_eq!(found, Some(3));
}

#[test]
fn a_hosted_world_that_is_replaced_is_an_error() {
    let mut schedule = Schedule::<Specs>::new();
    let outcome = schedule
        .add_exclusive(|world: &mut World<Specs>| *world = World::new())
        .run_hosted(&mut specs::World::new());
    assert!(matches!(outcome, Err(polyecs::Error::WorldReplaced)));
}
