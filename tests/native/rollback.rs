//! A restore of a world that native code has edited.

use polyecs::{Error, prelude::*, rollback::Rollback};

use super::{Count, Doomed, Native, counts};

pub fn listed<B: Backend>() -> Rollback<B> {
    Rollback::new().component::<Count>().component::<Doomed>().transient::<u128>()
}

pub fn native_edits_are_taken_back_or_refused<B: Backend>(native: &Native<B>) {
    let mut world = World::<B>::new();
    let (ours, theirs) = (world.spawn((Count(1),)), (native.spawn_doomed)(&mut world, Count(2)));
    let checkpoint = listed().capture(&mut world).unwrap();

    world.despawn(theirs).unwrap();
    assert_eq!((native.read)(&mut world, ours), Some(Count(1)));
    let later = (native.spawn_doomed)(&mut world, Count(3));
    listed().restore(&mut world, &checkpoint).unwrap();
    assert_eq!([theirs, later].map(|entity| (native.read)(&mut world, entity)), [Some(Count(2)), None]);

    (native.despawn)(&mut world, ours);
    world.insert(theirs, Count(4)).unwrap();
    assert!(matches!(listed().restore(&mut world, &checkpoint), Err(Error::CannotRevive { .. })));
    assert_eq!(counts(&world), [4]);
}
