//! `polyecs::rollback`. `unbroken.rs` plays whole games with it.

use std::collections::{HashSet, VecDeque};

use polyecs::{
    Error, Foreign, Removals,
    filter::{Added, Changed},
    hierarchy::{ChildOf, Children},
    messages::{Despawned, Spawned},
    prelude::*,
    rollback::Rollback,
};

use crate::{allocations::held_bytes, support::*};

#[derive(Resource, Clone, Debug, PartialEq)]
struct Dice(u32);

fn listed<B: Backend>() -> Rollback<B> {
    Rollback::new()
        .component::<A>()
        .component::<Foreign<String>>()
        .resource::<Dice>()
        .transient::<Tag>()
        .transient::<Total>()
}

fn total<B: Backend>(world: &mut World<B>, schedule: &mut Schedule<B>) -> i32 {
    world.insert_resource(Total(0));
    schedule.run(world).unwrap();
    world.resource::<Total>().unwrap().0
}

on_every_backend! {
    fn every_entity_has_its_handle_again_and_later_ones_stay_dead<B>() {
        let (rollback, mut world) = (listed::<B>(), World::new());
        let (empty, knight) = (world.spawn(()), world.spawn((A(1), Tag)));
        let sword = world.spawn((Foreign("sword".to_owned()), ChildOf::new(knight)));
        let survivor = world.spawn((A(2), Tag));
        let checkpoint = rollback.capture(&mut world).unwrap();

        let mut later = HashSet::new();
        for _ in 0..3 {
            [empty, knight].into_iter().for_each(|entity| world.despawn(entity).unwrap());
            world.remove::<A>(survivor).unwrap();
            world.insert(survivor, Foreign(String::new())).unwrap();
            world.insert_resource(Dice(6));
            assert!(world.spawn_batch((0..300).map(|n| (A(n),))).into_iter().all(|entity| later.insert(entity)));

            rollback.restore(&mut world, &checkpoint).unwrap();
            assert_eq!(HashSet::from_iter(world.entities()), HashSet::from([empty, knight, sword, survivor]));
            assert_eq!((world.len(), checkpoint.len(), values_of_a(&world)), (4, 4, vec![1, 2]));
            assert!(later.iter().all(|entity| !world.contains(*entity)));
            assert_eq!([sword, survivor].map(|it| world.get::<Foreign<String>>(it).map(|name| name.len())), [Some(5), None]);
            assert_eq!(**world.get::<Children>(knight).unwrap(), [sword]);
            assert_eq!([knight, survivor].map(|entity| world.get::<Tag>(entity).is_some()), [false, true]);
            assert!(world.resource::<Dice>().is_err());
        }
    }

    fn an_entity_that_a_checkpoint_has_is_dead_to_every_call_after_its_despawn<B>() {
        #[system]
        fn pester(#[resource] handles: &Handles, commands: &mut Commands) {
            handles.0.iter().for_each(|dead| commands.insert(*dead, A(9)));
            handles.0.iter().for_each(|dead| _ = commands.spawn((A(9), ChildOf::new(*dead))));
        }

        let (rollback, mut world) = (listed::<B>().transient::<Handles>(), World::new());
        let dead = world.spawn_batch([(A(1),), (A(2),)]);
        let checkpoint = rollback.capture(&mut world).unwrap();
        world.clear();
        let gone = Err(Error::NoSuchEntity(dead[0]));
        assert_eq!(world.insert(dead[0], A(9)), gone);
        assert_eq!(world.insert(dead[0], ()), gone);
        assert_eq!(world.remove::<A>(dead[0]), gone);
        assert_eq!(world.despawn(dead[0]), gone);
        assert_eq!((world.take::<A>(dead[0]), world.contains(dead[0])), (None, false));
        world.insert_resource(Handles(dead));
        run(&mut world, PesterSystem);
        assert_eq!((world.is_empty(), world.entities(), values_of_a(&world)), (true, vec![], vec![]));

        rollback.restore(&mut world, &checkpoint).unwrap();
        assert_eq!(values_of_a(&world), [1, 2]);
    }

    fn checkpoints_can_be_restored_in_any_order<B>() {
        let (rollback, mut world) = (listed::<B>(), World::new());
        let mut moments = Vec::new();
        for number in 0..4 {
            world.clear();
            let entities = world.spawn_batch((0..500).map(|_| (A(number),)));
            moments.push((rollback.capture(&mut world).unwrap(), entities));
        }
        for number in [0, 3, 1, 1, 2, 0] {
            let (checkpoint, entities) = &moments[number];
            rollback.restore(&mut world, checkpoint).unwrap();
            assert!(world.len() == 500 && entities.iter().all(|entity| world.get(*entity) == Some(&A(number as i32))));
        }
    }

    fn what_is_not_listed_is_refused_by_name_and_nothing_changes<B>() {
        #[system]
        fn payday(#[state] _: &mut u32) {}
        #[system]
        fn sweep(#[scratch] _: &mut u32) {}

        let (rollback, mut world) = (listed::<B>(), World::new());
        let checkpoint = rollback.capture(&mut world).unwrap();
        let refusal = |rollback: &Rollback<B>, world: &mut World<B>| {
            let (len, refusal) = (world.len(), rollback.restore(world, &checkpoint).unwrap_err());
            assert_eq!((rollback.capture(world).unwrap_err(), world.len()), (refusal.clone(), len));
            refusal.to_string()
        };
        let entity = world.spawn((C(0),));
        assert!(refusal(&rollback, &mut world).contains("support::C`, which the rollback leaves out"));
        world.remove::<C>(entity).unwrap();
        world.insert_resource(Handles::default());
        assert!(refusal(&rollback, &mut world).contains("Handles`"));
        world.remove_resource::<Handles>();

        let mut schedule = Schedule::new();
        schedule.add((SweepSystem, PaydaySystem, PaydaySystem)).set_enabled(PaydaySystem, false).unwrap();
        schedule.run(&mut world).unwrap();
        assert!(refusal(&rollback, &mut world).contains("add `.system(PaydaySystem)`, or `.transient_system(PaydaySystem)`"));
        assert!(matches!(listed().system(PaydaySystem).capture(&mut world), Err(Error::TwoPlaces { system: "payday", .. })));
        assert!(listed().transient_system(PaydaySystem).capture(&mut world).is_ok());
        assert_eq!(rollback.restore(&mut World::new(), &checkpoint), Err(Error::OtherWorld));
    }

    fn to_a_transient_system_a_restore_is_an_edit_and_no_observer_is_told<B>() {
        #[system]
        fn draw(
            added: &Query<&A, Added<A>>,
            changed: &Query<&A, Changed<A>>,
            #[removed] gone: &mut Removals<A>,
            #[state] runs: &mut i32,
            #[scratch] since_restore: &mut i32,
            #[resource] total: &mut Total,
        ) {
            (*runs, *since_restore) = (*runs + 1, *since_restore + 1);
            let digits = [*runs, *since_restore, added.iter().map(|a| a.0).sum(), changed.iter().map(|a| a.0).sum(), gone.read().map(|(_, a)| a.0).sum()];
            total.0 = digits.into_iter().fold(0, |total, digit| 10 * total + digit);
        }

        let (rollback, mut world, mut schedule) = (listed::<B>().transient_system(DrawSystem), World::new(), Schedule::new());
        let entities = world.spawn_batch([(A(1),), (A(2),), (A(4),)]);
        assert_eq!(total(&mut world, schedule.add(DrawSystem)), 11_770);
        let checkpoint = rollback.capture(&mut world).unwrap();
        world.despawn(entities[0]).unwrap();
        world.get_mut::<A>(entities[1]).unwrap().0 = 0;
        world.spawn((A(5),));
        assert_eq!(total(&mut world, &mut schedule), 22_551);

        let (spawned, despawned) = (world.subscribe(Spawned::pattern()), world.subscribe(Despawned::pattern()));
        rollback.restore(&mut world, &checkpoint).unwrap();
        assert_eq!((total(&mut world, &mut schedule), spawned.len(), despawned.len()), (31_135, 0, 0));
        world.spawn(());
        assert_eq!(spawned.len(), 1);
    }

    fn a_mailbox_in_a_checkpoint_collects_nothing<B>() {
        #[derive(Message, Clone, Debug, PartialEq)]
        struct Key(char);

        let (rollback, mut world) = (Rollback::<B>::new().resource::<Mailbox<Key>>(), World::new());
        let keys = world.subscribe(Key::pattern());
        world.insert_resource(keys);
        world.publish(Key('a'));
        let (checkpoint, clone) = (rollback.capture(&mut world).unwrap(), world.resource::<Mailbox<Key>>().unwrap().clone());
        world.publish(Key('b'));
        rollback.restore(&mut world, &checkpoint).unwrap();
        world.publish(Key('c'));
        assert_eq!(world.resource::<Mailbox<Key>>().unwrap().peek(), ['a', 'c'].map(Key));
        assert_eq!(clone.peek(), ['a', 'b', 'c'].map(Key));
    }

    fn an_entity_that_only_another_checkpoint_has_keeps_its_handle<B>() {
        let (rollback, mut world) = (listed::<B>(), World::new());
        let early = world.spawn((A(1),));
        let first = rollback.capture(&mut world).unwrap();
        world.despawn(early).unwrap();
        let late = world.spawn((A(2),));
        let second = rollback.capture(&mut world).unwrap();
        for (checkpoint, alive) in [(&second, late), (&first, early), (&second, late), (&second, late), (&first, early)] {
            world.spawn((A(3),));
            rollback.restore(&mut world, checkpoint).unwrap();
            assert_eq!((world.entities(), world.len()), (vec![alive], 1));
            drop(rollback.capture(&mut world).unwrap());
        }
    }

    fn memory_is_flat_with_a_ring_of_checkpoints_beside_an_old_one<B>() {
        let ticks = std::env::var("RING_TICKS").map_or(1800, |ticks| ticks.parse().unwrap());
        let (rollback, mut world, mut schedule) = (listed::<B>(), World::new(), Schedule::new());
        let mut entities = VecDeque::from(world.spawn_batch((0..20).map(|n| (A(n),))));
        let (first, mut ring) = (rollback.capture(&mut world).unwrap(), VecDeque::new());
        let mut most_in = |ticks| {
            let mut tick = |_| {
                for _ in 0..10 {
                    world.despawn(entities.pop_front().unwrap()).unwrap();
                    entities.push_back(world.spawn((A(0),)));
                }
                schedule.run(&mut world).unwrap();
                ring.push_back(rollback.capture(&mut world).unwrap());
                ring.drain(..ring.len().saturating_sub(8));
                held_bytes()
            };
            (0..ticks).map(&mut tick).max().unwrap()
        };
        let (early, late) = (most_in(600), most_in(ticks));
        assert!(late < early + 30_000, "{early} bytes, and then {late}");
        rollback.restore(&mut world, &first).unwrap();
        assert_eq!(values_of_a(&world), Vec::from_iter(0..20));
    }
}
