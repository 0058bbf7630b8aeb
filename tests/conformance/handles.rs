use std::{collections::HashSet, fmt::Debug, hash::Hash};

use polyecs::{Error, prelude::*};

use crate::support::*;

#[test]
fn rule_1_a_handle_is_eight_plain_bytes() {
    fn plain<T: Copy + Eq + Hash + Debug + Send + Sync>() {}
    plain::<Entity>();
    assert_eq!(size_of::<Entity>(), 8);
    assert_eq!(size_of::<Option<Entity>>(), 8);
}

#[system]
fn abuse(#[resource] handles: &Handles, found: &mut Query<&mut A>, commands: &mut Commands) {
    for &handle in &handles.0 {
        if let Some(a) = found.get_mut(handle) {
            a.0 += 1;
        }
        commands.insert(handle, C(1));
        commands.remove::<A>(handle);
        commands.despawn(handle);
    }
}

fn handles_of<B: Backend>() -> Vec<Entity> {
    let mut world = World::<B>::new();
    let mut handles = world.spawn_batch((0..700).map(|n| (A(n),)));
    for index in 0..700 {
        world.despawn(handles[index]).unwrap();
        handles.push(world.spawn((A(0),)));
    }
    handles
}

on_every_backend! {
    fn rule_1_foreign_handles_never_name_built_in_entities<B>() {
        let mut foreign = Vec::new();
        polyecs::for_each_backend!(Other => foreign.extend(handles_of::<Other>()));

        let mut world = World::<B>::new();
        world.insert_resource(Total(7));
        world.insert_resource(Handles(foreign.clone()));
        run(&mut world, AbuseSystem);
        for &handle in &foreign {
            assert!(!world.contains(handle));
            assert_eq!(world.get::<A>(handle), None);
            assert_eq!(world.insert(handle, A(1)), Err(Error::NoSuchEntity(handle)));
            assert_eq!(world.remove::<A>(handle), Err(Error::NoSuchEntity(handle)));
            assert_eq!(world.despawn(handle), Err(Error::NoSuchEntity(handle)));
        }

        assert_eq!(world.len(), 0);
        assert_eq!(world.resource::<Total>(), Ok(&Total(7)));
        world.spawn((A(5),));
        assert_eq!(values_of_a(&world), [5]);
    }

    fn rule_2_a_dead_handle_has_no_effect<B>() {
        let mut world = World::<B>::new();
        let dead = world.spawn((A(1),));
        world.despawn(dead).unwrap();
        world.spawn_batch((0..600).map(|_| (A(2),)));

        assert!(!world.contains(dead));
        assert_eq!(world.get::<A>(dead), None);
        assert_eq!(world.get_mut::<A>(dead), None);
        assert_eq!(world.query::<&A>().get(dead), None);
        assert_eq!(world.insert(dead, A(3)), Err(Error::NoSuchEntity(dead)));
        assert_eq!(world.remove::<A>(dead), Err(Error::NoSuchEntity(dead)));
        assert_eq!(world.despawn(dead), Err(Error::NoSuchEntity(dead)));
        world.insert_resource(Handles(vec![dead]));
        run(&mut world, AbuseSystem);

        assert_eq!(values_of_a(&world), [2; 600]);
        assert_eq!(world.query::<&C>().iter().count(), 0);
    }

    fn rule_2_handles_do_not_repeat_when_a_16_bit_generation_would<B>() {
        let mut world = World::<B>::new();
        let mut seen = HashSet::new();
        for n in 0..140_000 {
            let entity = world.spawn((A(n),));
            assert!(seen.insert(entity), "repeated after {n} reuses");
            world.despawn(entity).unwrap();
        }
        world.spawn((A(0),));
        assert!(seen.iter().all(|entity| !world.contains(*entity)));
        assert_eq!(world.len(), 1);
    }
}
