//! Worlds with long stretches of like entities and holes in them, where a library without tables
//! finds its stretches of rows.

use std::collections::HashSet;

use polyecs::{
    filter::{Or, With, Without},
    prelude::*,
};
use proptest::{
    collection::vec,
    prelude::*,
    sample::Index,
    test_runner::{Config, RngSeed},
};

use crate::support::*;

#[derive(Component)]
struct Visits(Vec<(Entity, Option<i32>)>);
#[derive(Component)]
struct Barred;

#[system(with(Tag), without(Barred), parallel)]
fn visit(entity: Entity, visits: &mut Visits, c: Option<&C>) {
    visits.0.push((entity, c.map(|c| c.0)));
}

type Odd = Or<((With<Tag>, Without<C>), With<Barred>)>;

#[system(filter(Odd))]
fn list_odd(entity: Entity, _: &Visits, #[resource] handles: &mut Handles) {
    handles.0.push(entity);
}

/// The bits of `kind` say which components the entities of a stretch have.
fn check<B: Backend>(stretches: &[(usize, u8)], edits: &[(Index, u8)]) {
    let (mut world, mut entities) = (World::<B>::new(), Vec::new());
    for &(len, kind) in stretches {
        for _ in 0..len {
            let entity = if kind & 3 == 0 { world.spawn(()) } else { world.spawn((Visits(Vec::new()),)) };
            (kind & 12 != 0).then(|| world.insert(entity, Tag).unwrap());
            (kind & 16 != 0).then(|| world.insert(entity, C(entities.len() as i32)).unwrap());
            (kind >> 5 == 0).then(|| world.insert(entity, Barred).unwrap());
            entities.push(entity);
        }
    }
    for (place, edit) in edits {
        let entity = *place.get(&entities);
        _ = match edit {
            0 => world.despawn(entity),
            1 => world.remove::<Tag>(entity),
            2 => world.remove::<C>(entity),
            3 => world.insert(entity, C(-1)),
            _ => world.insert(entity, Barred),
        };
    }

    run(&mut world, VisitSystem);
    let mut expected = HashSet::new();
    for &entity in &entities {
        let Some(Visits(visits)) = world.get(entity) else { continue };
        let is_match = world.get::<Tag>(entity).is_some() && world.get::<Barred>(entity).is_none();
        let row = (entity, world.get::<C>(entity).map(|c| c.0));
        assert_eq!(*visits, is_match.then_some(row).as_slice(), "{}", B::NAME);
        expected.insert(row);
    }
    for (entity, _, c) in &world.query::<(Entity, &Visits, Option<&C>)>() {
        assert!(expected.remove(&(entity, c.map(|c| c.0))), "{}", B::NAME);
    }
    assert!(expected.is_empty(), "{}", B::NAME);

    world.insert_resource(Handles::default());
    run(&mut world, ListOddSystem);
    let is_odd = |entity: Entity| {
        world.get::<Tag>(entity).is_some() && world.get::<C>(entity).is_none()
            || world.get::<Barred>(entity).is_some()
    };
    let odd: HashSet<_> = entities
        .into_iter()
        .filter(|entity| world.get::<Visits>(*entity).is_some() && is_odd(*entity))
        .collect();
    let iterated = world.query_filtered::<Entity, (With<Visits>, Odd)>().iter().collect();
    for found in [&world.resource::<Handles>().unwrap().0, &iterated] {
        assert!(found.len() == odd.len() && odd == found.iter().copied().collect(), "{}", B::NAME);
    }
}

proptest! {
    #![proptest_config(Config { cases: 40, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn each_match_is_visited_once(
        stretches in vec((prop_oneof![3 => 1_usize..12, 3 => 60_usize..300], any::<u8>()), 1..10),
        edits in vec((any::<Index>(), 0_u8..5), 0..6),
    ) {
        polyecs::for_each_backend!(B => check::<B>(&stretches, &edits));
    }
}

#[derive(Component)]
struct Numbered<const TENS: u8, const ONES: u8>;

#[system(with(Numbered<7, 9>), without(Numbered<7, 8>, Barred))]
fn late_types(a: &mut A) {
    a.0 += 10;
}

on_every_backend! {
    fn matches_are_found_beyond_a_long_gap<B>() {
        check::<B>(&[(70, 0xFF), (9000, 0xE0), (1, 0xFF), (4096, 0xF1), (200, 0xEF)], &[]);
    }

    fn there_can_be_more_component_types_than_a_word_has_bits<B>() {
        let mut world = World::<B>::new();
        world.spawn((A(1),));
        macro_rules! spawn_tens {
            ($($tens:literal)*) => {$(spawn_tens!($tens: 0 1 2 3 4 5 6 7 8 9);)*};
            ($tens:literal: $($ones:literal)*) => { world.spawn((A(0), $(Numbered::<$tens, $ones>),*)) };
        }
        spawn_tens!(0 1 2 3 4 5 6 7);
        world.spawn((A(2), Numbered::<7, 9>));
        world.spawn((A(3), Numbered::<7, 9>, Barred));
        run(&mut world, LateTypesSystem);
        assert_eq!(values_of_a(&world)[8..], [1, 3, 12]);
    }
}
