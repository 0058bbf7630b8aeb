use polyecs::{
    Error, Resources,
    native::shipyard::{self, EntityId},
};

use super::*;

#[test]
fn spawning_and_despawning_from_both_sides() {
    both_sides_stay_right::<Shipyard>(&Native {
        spawn_doomed: |world, count| world.native_mut().add_entity((count, Doomed)).into(),
        despawn: |world, entity| assert!(world.native_mut().delete_entity(entity.try_into().unwrap())),
        read: |world, entity| {
            Some(**world.native_mut().get::<&Count>(EntityId::try_from(entity).unwrap()).ok()?)
        },
        replace: |world| *world.native_mut() = shipyard::World::new(),
    });
}

struct Own(u32);

impl shipyard::Component for Own {
    type Tracking = shipyard::track::Untracked;
}

#[system(backends(shipyard))]
fn add_own(count: &mut Count, own: &Own) {
    count.0 += own.0;
}

#[test]
fn a_limited_system_takes_native_types_and_no_write_escapes_tracking() {
    let (mut native, mut schedule) = (shipyard::World::new(), schedule_of::<Shipyard>(AddOwnSystem));
    native.add_entity((Count(1), Own(2)));
    schedule.run_native(&mut native, &mut Resources::new()).unwrap();

    native.track_modification::<Count>();
    assert!(schedule.run_native(&mut native, &mut Resources::new()).is_err());
    let mut world = World::<Shipyard>::from_native(native);
    assert!(matches!(
        schedule.run(&mut world),
        Err(Error::UnsupportedComponent { system: Some("add_own"), .. })
    ));
    assert_eq!(counts(&world), [3]);
}

#[test]
fn a_batch_counts_as_inserted_where_the_host_tracks_that() {
    use shipyard::{IntoIter, View, track::Insertion};

    let mut world = World::<Shipyard>::new();
    world.native_mut().track_insertion::<Count>();
    world.spawn_batch((0..5).map(|n| (Count(n), Doomed)));
    assert_eq!(world.native_mut().borrow::<View<Count, Insertion>>().unwrap().inserted().iter().count(), 5);
}

#[test]
fn a_hosts_callback_hears_of_a_whole_batch() {
    use std::sync::{
        Arc,
        atomic::{AtomicU32, Ordering::Relaxed},
    };

    let (mut world, heard) = (World::<Shipyard>::new(), Arc::new(AtomicU32::new(0)));
    let counter = heard.clone();
    let mut counts = world.native_mut().borrow::<polyecs::native::shipyard::ViewMut<Count>>().unwrap();
    counts.on_insertion(move |_, _| _ = counter.fetch_add(1, Relaxed));
    drop(counts);
    let first = world.spawn_batch((0..100).map(Count));
    world.despawn(first[0]).unwrap();
    world.spawn_batch((0..100).map(Count));
    assert_eq!(heard.load(Relaxed), 200);
}
