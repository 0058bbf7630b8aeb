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
