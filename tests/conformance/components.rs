use std::marker::PhantomData;

use polyecs::{Error, prelude::*};

use crate::support::*;

#[derive(Component, Debug, PartialEq)]
enum Mood {
    Calm,
    Angry(String),
}

#[derive(Component, Debug, PartialEq)]
struct Wrap<T>(T);

#[derive(Component)]
struct Ghost<T>(PhantomData<T>);

#[derive(Component)]
#[repr(align(16))]
struct Sixteen(u8);

#[derive(Component)]
#[repr(align(64))]
struct CacheLine(u8);

#[system]
fn provoke(mood: &mut Mood, _: &Tag, ghost: Option<&mut Ghost<u8>>, word: &Wrap<String>) {
    if ghost.is_some() {
        *mood = Mood::Angry(word.0.clone());
    }
}

#[system]
fn count_tags(_: &A, tag: Option<&Tag>, #[resource] total: &mut Total) {
    total.0 += i32::from(tag.is_some());
}

#[system]
fn check_lines(line: &CacheLine) {
    assert_eq!((std::ptr::from_ref(line).addr() % 64, line.0), (0, 1));
}

#[derive(Component)]
struct N<const NUMBER: usize>(usize);

#[rustfmt::skip]
#[system(without(Tag))]
fn fifteen(
    entity: Entity,
    sum: &mut N<0>,
    (a, b, c, d, e, f, g): (&N<1>, &N<2>, &N<3>, &N<4>, &N<5>, &N<6>, &N<7>),
    (h, i, j, k, l, m, n): (&N<8>, &N<9>, &N<10>, &N<11>, &N<12>, &N<13>, Option<&N<14>>),
    #[resource] handles: &mut Handles,
) {
    sum.0 = a.0 + b.0 + c.0 + d.0 + e.0 + f.0 + g.0 + h.0 + i.0 + j.0 + k.0 + l.0 + m.0 + n.unwrap().0;
    handles.0.push(entity);
}

#[rustfmt::skip]
fn wide() -> impl Bundle {
    (N::<0>(0), N::<1>(1), N::<2>(2), N::<3>(3), N::<4>(4), N::<5>(5), N::<6>(6), N::<7>(7),
     N::<8>(8), N::<9>(9), N::<10>(10), N::<11>(11), N::<12>(12), N::<13>(13), N::<14>(14))
}

#[rustfmt::skip]
type Wide<'a> = (Entity, &'a N<0>, &'a N<1>, &'a N<2>, &'a N<3>, &'a N<4>, &'a N<5>, &'a N<6>, &'a N<7>,
                 &'a N<8>, &'a N<9>, &'a N<10>, &'a N<11>, &'a N<12>, &'a N<13>, &'a N<14>);

#[system]
fn spawn_wide(commands: &mut Commands) {
    commands.spawn(wide());
}

#[system]
fn spawn_twins(commands: &mut Commands) {
    commands.spawn((C(0),));
    commands.spawn((A(1), Tag, A(2)));
}

on_every_backend! {
    fn rule_5_enums_generics_and_tags_are_components<B>() {
        let mut world = World::<B>::new();
        let haunted = world.spawn((Mood::Calm, Tag, Ghost::<u8>(PhantomData), Wrap("boo".to_owned())));
        let other_ghost = world.spawn((Mood::Calm, Tag, Ghost::<u16>(PhantomData), Wrap(String::new())));
        let untagged = world.spawn((Mood::Calm, Ghost::<u8>(PhantomData), Wrap(String::new()), Wrap(7_u8)));
        run(&mut world, ProvokeSystem);

        assert_eq!(world.get(haunted), Some(&Mood::Angry("boo".to_owned())));
        assert_eq!(world.get(other_ghost), Some(&Mood::Calm));
        assert_eq!(world.get(untagged), Some(&Mood::Calm));
        assert_eq!(world.get(untagged), Some(&Wrap(7_u8)));
        assert_eq!((world.get(haunted), world.get::<Tag>(untagged)), (Some(&Tag), None));
    }

    fn rule_5_a_tag_can_be_optional<B>() {
        let mut world = World::<B>::new();
        world.insert_resource(Total(0));
        world.spawn_batch((0..3).map(|n| (A(n), Tag)));
        world.spawn((A(9),));
        run(&mut world, CountTagsSystem);
        assert_eq!(world.resource::<Total>(), Ok(&Total(3)));
        let tagged = sorted(world.query::<(&A, Option<&Tag>)>().iter().map(|(a, tag)| (a.0, tag.is_some())));
        assert_eq!(tagged, [(0, true), (1, true), (2, true), (9, false)]);
    }

    fn rule_5_an_alignment_is_honoured_or_refused_by_name<B>() {
        for rows in 1..20 {
            let mut world = World::<B>::new();
            world.spawn_batch((0..rows).map(|_| (Wrap(0_u8), Sixteen(1))));
            assert!(world.query::<&Sixteen>().iter().all(|value| std::ptr::from_ref(value).addr() % 16 == 0 && value.0 == 1));

            let entity = world.spawn(());
            let inserted = world.insert(entity, CacheLine(1));
            let ran = Schedule::new().add(CheckLinesSystem).run(&mut world);
            if let Err(error) = inserted {
                assert!(matches!(error, Error::UnsupportedComponent { .. }) && error.to_string().contains("CacheLine"));
                assert!(ran.unwrap_err().to_string().contains("CacheLine"));
                assert!(panic_message(|| _ = world.spawn((CacheLine(1),))).contains("CacheLine"));
                assert!(world.get::<CacheLine>(entity).is_none());
                assert_eq!(world.len(), rows + 1);
            } else {
                ran.unwrap();
            }
        }
    }

    fn rule_5_types_of_one_name_are_distinct_in_whatever_order_they_are_met<B>() {
        type Ops<B> = (fn(&mut World<B>, Entity), fn(&World<B>, Entity) -> Option<u64>);
        let first: Ops<B> = {
            #[derive(Component)]
            struct Twin(u8);
            (|world, e| world.insert(e, Twin(1)).unwrap(), |world, e| world.get::<Twin>(e).map(|twin| twin.0.into()))
        };
        let second: Ops<B> = {
            #[derive(Component)]
            struct Twin(u64);
            (|world, e| world.insert(e, Twin(2)).unwrap(), |world, e| world.get::<Twin>(e).map(|twin| twin.0))
        };
        mod other {
            #[derive(polyecs::Component)]
            pub struct A(pub u64);
        }
        let all: [Ops<B>; 6] = [
            first,
            second,
            (|world, e| world.insert(e, Wrap(A(3))).unwrap(), |world, e| world.get::<Wrap<A>>(e).map(|wrap| wrap.0.0 as u64)),
            (|world, e| world.insert(e, Wrap(C(4))).unwrap(), |world, e| world.get::<Wrap<C>>(e).map(|wrap| wrap.0.0 as u64)),
            (|world, e| world.insert(e, A(5)).unwrap(), |world, e| world.get::<A>(e).map(|a| a.0 as u64)),
            (|world, e| world.insert(e, other::A(6)).unwrap(), |world, e| world.get::<other::A>(e).map(|a| a.0)),
        ];

        for order in [[0, 1, 2, 3, 4, 5], [5, 4, 3, 2, 1, 0]] {
            let mut world = World::<B>::new();
            let entity = world.spawn(());
            for (insert, get) in order.map(|index| all[index]) {
                assert_eq!(get(&world, entity), None);
                insert(&mut world, entity);
            }
            assert_eq!(all.map(|(_, get)| get(&world, entity).unwrap()), [1, 2, 3, 4, 5, 6]);
        }
    }

    fn rule_6_fifteen_components_fit_a_bundle_a_loop_and_a_query<B>() {
        let mut world = World::<B>::new();
        world.insert_resource(Handles::default());
        let single = world.spawn(wide());
        world.spawn_batch([wide(), wide()]);
        Schedule::new().add(SpawnWideSystem).add(FifteenSystem).run(&mut world).unwrap();

        assert_eq!(world.resource::<Handles>().unwrap().0.len(), 4);
        let query = world.query::<Wide>();
        assert_eq!(query.iter().map(|row| (row.1.0, row.15.0)).collect::<Vec<_>>(), [(105, 14); 4]);
        assert_eq!(query.get(single).unwrap().0, single);
    }

    fn rule_6_a_type_twice_in_a_bundle_panics_by_name_and_touches_nothing<B>() {
        let mut world = World::<B>::new();
        let messages = [
            panic_message(|| _ = world.spawn((A(1), Tag, A(2)))),
            panic_message(|| _ = world.spawn_batch([(A(1), A(2))])),
            panic_message(|| run(&mut world, SpawnTwinsSystem)),
        ];
        assert!(messages.iter().all(|message| message.contains("support::A` is in this bundle twice")), "{messages:?}");
        assert!(world.is_empty());
    }
}
