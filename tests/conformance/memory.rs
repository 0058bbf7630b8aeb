//! A world's memory follows its living entities, not all that have ever lived.

use polyecs::prelude::*;

use crate::{allocations::held_bytes, support::*};

#[system(with(Tag))]
fn renew(entity: Entity, commands: &mut Commands) {
    commands.despawn(entity);
    commands.spawn((Tag,));
}

/// Compares the peaks of two equal spans, as a library may free its garbage only now and then.
fn assert_flat(what: &str, mut step: impl FnMut()) {
    let mut peak = || (0..6000).map(|_| (step(), held_bytes()).1).max().unwrap();
    let (first, second) = (peak(), peak());
    // The smallest leak that is known, bevy's log of removals, takes 16 bytes a step.
    assert!(second - first < 16_000, "{what}: {} bytes more", second - first);
}

on_every_backend! {
    fn entities_that_come_and_go_leave_nothing_behind<B>() {
        let mut world = World::<B>::new();
        let elder = world.spawn((A(1),));
        assert_flat("spawn", || {
            let entity = world.spawn((Tag,));
            world.despawn(entity).unwrap();
        });
        assert_flat("spawn_batch", || {
            let entity = world.spawn_batch([(Tag,)])[0];
            world.despawn(entity).unwrap();
        });
        assert_flat("remove", || {
            world.insert(elder, Tag).unwrap();
            world.remove::<Tag>(elder).unwrap();
        });

        world.spawn((Tag,));
        let mut schedule = Schedule::new();
        schedule.add(RenewSystem);
        assert_flat("commands", || schedule.run(&mut world).unwrap());
        schedule.add_exclusive(|_| Err("on every tick"));
        assert_flat("failed runs", || _ = schedule.run(&mut world).unwrap_err());
        assert_eq!((world.len(), world.get(elder)), (2, Some(&A(1))));
    }

    fn the_living_keep_their_handles_values_and_order_through_any_churn<B>() {
        let (mut world, drops) = (World::<B>::new(), Drops::default());
        let mut living = world.spawn_batch((0..50).map(|n| (A(n), drops.make(n as u32))));
        living.extend(world.spawn_batch((50..53).map(|n| (A(n),))));
        let order = |world: &World<B>| world.query::<(Entity, &A)>().iter().map(|(entity, a)| (entity, a.0)).collect::<Vec<_>>();
        let (before, first_dead) = (order(&world), world.spawn((Tag,)));

        let mut schedule = Schedule::new();
        schedule.add(RenewSystem);
        (0..5000).for_each(|_| schedule.run(&mut world).unwrap());

        assert_eq!(order(&world), before);
        assert!(living.iter().zip(0..).all(|(entity, n)| world.get(*entity) == Some(&A(n))));
        assert!(!world.contains(first_dead) && drops.take().is_empty());
        drop(world);
        assert!(drops.take().into_iter().eq(0..50));
    }

    fn a_world_knows_when_it_is_empty<B>() {
        let mut world = World::<B>::new();
        assert!(world.is_empty());
        for entity in world.spawn_batch((0..100).map(|n| (A(n),))) {
            assert!(!world.is_empty());
            world.despawn(entity).unwrap();
            assert!(world.despawn(entity).is_err());
        }
        assert!(world.is_empty());
    }
}
