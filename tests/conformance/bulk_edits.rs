//! The edits beyond one component of one entity.

use polyecs::{Error, messages::Removed, prelude::*};

use crate::support::*;

#[derive(polyecs::Bundle)]
struct Kit<T: Component> {
    a: A,
    extra: T,
}

#[derive(polyecs::Bundle)]
struct Pair(C, Tag);

#[system]
fn refit(#[resource] handles: &Handles, commands: &mut Commands) {
    commands.spawn(Pair(C(0), Tag));
    commands.remove_all::<Tag>();
    handles.0.iter().for_each(|entity| commands.insert(*entity, Pair(C(5), Tag)));
    commands.remove_resource::<Handles>();
    commands.insert_resource(Total(7));
}

on_every_backend! {
    fn entities_lists_them_all_and_clear_leaves_the_resources<B>() {
        let (mut world, drops) = (World::<B>::new(), Drops::default());
        world.insert_resource(Total(1));
        let spawned = [world.spawn(()), world.spawn((A(1),)), world.spawn((drops.make(1), Tag))];
        let dead = world.spawn((A(2),));
        world.despawn(dead).unwrap();
        assert_eq!(sorted(world.entities().into_iter().map(Entity::to_bits)), sorted(spawned.map(Entity::to_bits)));

        world.clear();
        assert_eq!((world.entities(), drops.take(), world.resource()), (vec![], vec![1], Ok(&Total(1))));
        assert!(spawned.iter().all(|entity| !world.contains(*entity)));
    }

    fn a_long_batch_comes_whole_and_in_order_whatever_it_claims<B>() {
        /// It claims a length, and panics at its end if that is negative.
        struct Claiming(usize, std::ops::Range<i32>, i32);
        impl Iterator for Claiming {
            type Item = (A, Tag);
            fn next(&mut self) -> Option<(A, Tag)> {
                self.1.next().map(|n| (A(n), Tag)).or_else(|| (self.2 < 0).then(|| panic!("the end")))
            }
            fn size_hint(&self) -> (usize, Option<usize>) {
                (self.0, None)
            }
        }

        let mut world = World::<B>::new();
        for (claim, len) in [(70, 1), (100, 300), (900, 100), (70, 0), (0, 200), (400, 400)] {
            let entities = world.spawn_batch(Claiming(claim, 0..len, 0));
            assert!(entities.iter().map(|entity| world.get::<A>(*entity).unwrap().0).eq(0..len));
            assert_eq!(world.len(), len as usize);
            world.clear();
        }
        assert_eq!(panic_message(|| _ = world.spawn_batch(Claiming(500, 0..420, -1))), "the end");
        assert_eq!(values_of_a(&world), Vec::from_iter(0..420));

        let drops = Drops::default();
        let counted = (0..100).map(|n| if n < 70 { (drops.make(n),) } else { panic!("the end") });
        assert_eq!(panic_message(|| _ = world.spawn_batch(counted)), "the end");
        assert_eq!(drops.take(), []);
        world.clear();
        assert_eq!(drops.take(), Vec::from_iter(0..70));

        #[derive(Component)]
        struct Large([u32; 4096]);
        let entities = world.spawn_batch((0..600).map(|n| (Large([n; 4096]),)));
        assert!(entities.iter().map(|entity| world.get::<Large>(*entity).unwrap().0[4095]).eq(0..600));
    }

    fn take_moves_a_component_out_of_any_row<B>() {
        let (mut world, drops) = (World::<B>::new(), Drops::default());
        let entities = world.spawn_batch((0..5).map(|n| (A(n as i32), drops.make(n), Tag)));
        let removed = world.subscribe(Removed::<Counted>::pattern());
        let taken = [1, 4, 3].map(|place| world.take::<Counted>(entities[place]).unwrap());
        assert_eq!((taken.each_ref().map(|counted| counted.number), drops.take(), removed.len()), ([1, 4, 3], vec![], 3));
        assert_eq!((world.take(entities[1]), world.take(entities[0]), world.take::<C>(entities[0])), (Some(A(1)), Some(Tag), None));
        assert!(world.take::<Counted>(entities[1]).is_none());
        assert!(world.query::<(&A, &Counted)>().iter().map(|(a, counted)| a.0 == counted.number as i32).eq([true; 2]));

        world.despawn(entities[0]).unwrap();
        assert_eq!(world.take::<A>(entities[0]), None);
        drop((world, taken));
        assert_eq!(drops.take(), [0, 1, 2, 3, 4]);
    }

    fn take_does_not_drop_a_value_without_size<B>() {
        thread_local!(static DROPS: std::cell::Cell<u32> = const { std::cell::Cell::new(0) });
        #[derive(Component)]
        struct Token;
        impl Drop for Token {
            fn drop(&mut self) {
                DROPS.set(DROPS.get() + 1);
            }
        }
        DROPS.set(0);
        let mut world = World::<B>::new();
        let entities = world.spawn_batch([(Token,), (Token,), (Token,)]);
        let taken = [0, 1].map(|place| world.take::<Token>(entities[place]).unwrap());
        assert_eq!(DROPS.get(), 0);
        drop((world, taken));
        assert_eq!(DROPS.get(), 3);
    }

    fn a_bundle_is_inserted_whole_and_can_be_a_struct<B>() {
        let (mut world, drops) = (World::<B>::new(), Drops::default());
        let (entity, dead) = (world.spawn(Kit { a: A(1), extra: drops.make(1) }), world.spawn(()));
        world.despawn(dead).unwrap();
        world.insert(entity, (drops.make(2), C(3))).unwrap();
        assert_eq!(world.insert(dead, (drops.make(3),)), Err(Error::NoSuchEntity(dead)));
        assert_eq!((world.get(entity), world.get(entity), drops.take()), (Some(&A(1)), Some(&C(3)), vec![1, 3]));
        assert!(panic_message(|| _ = world.insert(entity, Kit { a: A(8), extra: A(9) })).contains("twice"));
    }

    fn rule_3_the_new_commands_keep_their_place_in_the_order<B>() {
        let mut world = World::<B>::new();
        let (kept, _) = (world.spawn((Tag,)), world.spawn((Tag, A(0))));
        world.insert_resource(Handles(vec![kept]));
        run(&mut world, RefitSystem);
        assert!(world.query::<(Entity, &Tag, &C)>().iter().eq([(kept, &Tag, &C(5))]));
        assert_eq!((world.query::<&Tag>().iter().count(), world.len(), world.resource()), (1, 3, Ok(&Total(7))));
        assert!(world.resource::<Handles>().is_err());
    }

    fn a_scoped_resource_comes_back_whatever_happens<B>() {
        let mut world = World::<B>::new();
        assert!(matches!(world.resource_scope(|_, _: &mut Total| ()), Err(Error::MissingResource { .. })));
        world.insert_resource(Total(1));
        let was_absent = world.resource_scope(|world, total: &mut Total| {
            total.0 += 1;
            world.resource::<Total>().is_err()
        });
        panic_message(|| _ = world.resource_scope(|world, _: &mut Total| -> () { world.insert_resource(Total(9)); panic!("no") }));
        assert_eq!((was_absent, world.resource()), (Ok(true), Ok(&Total(2))));
    }

    fn rule_1_any_bits_are_safe_to_use<B>() {
        #[system]
        fn abuse(#[resource] handles: &Handles, values: &mut Query<&mut A>, commands: &mut Commands) {
            commands.spawn((A(0), polyecs::Foreign(vec![1_u8])));
            for &entity in &handles.0 {
                values.get_mut(entity).into_iter().for_each(|a| a.0 += 1);
                commands.insert(entity, C(1));
                commands.despawn(entity);
            }
            commands.spawn((A(0), polyecs::Foreign(vec![2_u8])));
        }
        assert_eq!(Entity::from_bits(0), None);
        let mut world = World::<B>::new();
        let real = world.spawn((A(0),)).to_bits();
        let halves = [0, 1, 2, 3, 255, 256, 400, 0xFFFF, 1 << 24, 1 << 31, u32::MAX - 1, u32::MAX].map(u64::from);
        let bits = halves.into_iter().flat_map(|high| halves.map(|low| high << 32 | low)).chain((0..64).map(|bit| real ^ 1 << bit));
        let handles: Vec<_> = bits.chain(real + 1..real + 4).filter(|bits| *bits != real).filter_map(Entity::from_bits).collect();
        for &entity in &handles {
            assert!(!world.contains(entity) && world.get::<A>(entity).is_none() && world.take::<A>(entity).is_none());
            assert!(world.insert(entity, Tag).is_err() && world.remove::<A>(entity).is_err() && world.despawn(entity).is_err());
        }
        world.insert_resource(Handles(handles));
        run(&mut world, AbuseSystem);
        assert_eq!((world.get(Entity::from_bits(real).unwrap()), world.entities().len()), (Some(&A(0)), world.len()));
    }
}
