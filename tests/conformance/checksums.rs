//! Serials in snapshots, and comparing worlds by their schemas.

use std::collections::{HashMap, HashSet};

use polyecs::{
    Serial,
    prelude::*,
    snapshot::{Form, Schema, SnapshotError},
};
use serde::{Deserialize, Serialize};

use crate::{
    serials::{numbered, serials},
    support::Tag,
};

#[derive(Component, Serialize, Deserialize)]
struct Name(String);
#[derive(Component, Serialize, Deserialize)]
struct Health(u32);
#[derive(Component, Serialize, Deserialize)]
struct Hunts(Entity);
#[derive(Component, Serialize, Deserialize)]
struct Bag(Vec<Option<Option<u8>>>);
#[derive(Resource, Serialize, Deserialize)]
struct Bounties(HashMap<Entity, u32>);

fn schema<B: Backend>() -> Schema<B> {
    (Schema::new("hunt", 1).component::<Name>("name").component::<Health>("health"))
        .component::<Hunts>("hunts")
        .component::<Bag>("bag")
        .resource::<Bounties>("bounties")
}

/// The wolf, the hare and the owl, spawned in the given order. The wolf hunts the hare, and the owl a dead mouse.
fn hunt<B: Backend>(mut world: World<B>, order: [usize; 3]) -> (World<B>, [Entity; 3]) {
    let mouse = world.spawn(());
    let mut all = [mouse; 3];
    for n in order {
        all[n] = world.spawn((Name(["wolf", "hare", "owl"][n].into()), Health(5)));
    }
    world.despawn(mouse).unwrap();
    world.insert(all[0], (Hunts(all[1]), Bag(vec![None, Some(None), Some(Some(1))]))).unwrap();
    world.insert(all[2], Hunts(mouse)).unwrap();
    world.insert_resource(Bounties(all.into_iter().zip(1..).collect()));
    (world, all)
}

fn said<B: Backend, C: Backend>(first: &World<B>, second: &World<C>) -> Option<String> {
    let difference = schema().difference(first, &schema(), second).unwrap();
    assert_eq!(difference.is_none(), schema().checksum(first).unwrap() == schema().checksum(second).unwrap());
    difference.map(|difference| difference.to_string())
}

const SAMPLE: &str = include_str!("samples/snapshot-2-serials.ron");

on_every_backend! {
    fn a_checksum_owes_nothing_to_the_backend_the_order_or_the_build<B>() {
        for order in [[0, 1, 2], [2, 1, 0], [1, 2, 0]] {
            assert_eq!(schema().checksum(&hunt(World::<B>::new(), order).0).unwrap(), 13_789_502_704_022_596_473);
        }
        assert_eq!(schema().checksum(&hunt(numbered::<B>(), [0, 1, 2]).0).unwrap(), 353_180_544_465_461_035);
    }

    fn a_difference_names_the_entity_the_type_and_both_values<B>() {
        type Edit<B> = fn(&mut World<B>, [Entity; 3]);
        let cases: [(Edit<B>, &str, &str); 7] = [
            (
                |world, [_, hare, _]| world.get_mut::<Health>(hare).unwrap().0 = 4,
                r#"entity 2: its "health" is Health(5) in the first world, and Health(4) in the second"#,
                r#"an entity with {"name": Name("hare")}: its "health" is Health(5) in the first world, and Health(4) in"#,
            ),
            (
                |world, [wolf, _, owl]| world.get_mut::<Hunts>(wolf).unwrap().0 = owl,
                r#"entity 1: its "hunts" is Hunts("entity 2") in the first world, and Hunts("entity 3") in"#,
                r#"its "hunts" is Hunts("an entity with the hash "#,
            ),
            (
                |world, [.., owl]| world.remove::<Hunts>(owl).unwrap(),
                r#"entity 3: its "hunts" is Hunts("a dead entity") in the first world, and missing in the second"#,
                r#"Name("owl"), "health": Health(5)}: its "hunts" is Hunts("a dead entity") in the first world, and missing"#,
            ),
            (
                |world, [wolf, ..]| world.get_mut::<Bag>(wolf).unwrap().0.swap(0, 1),
                "Bag([None, Some(None), Some(Some(1))]) in the first world, and Bag([Some(None), None,",
                "Bag([Some(None), None,",
            ),
            (
                |world, _| _ = world.spawn((Health(9),)),
                r#"entity 4 with {"polyecs::Serial": 4, "health": Health(9)} is only in the second world"#,
                r#"an entity with {"health": Health(9)} is only in the second world"#,
            ),
            (
                |world, [wolf, hare, _]| world.resource_mut::<Bounties>().unwrap().0.extend([(wolf, 2), (hare, 1)]),
                r#"the resource "bounties" is Bounties({"#,
                r#"the resource "bounties" is "#,
            ),
            (|world, _| _ = world.remove_resource::<Bounties>(), "and missing in the second", "and missing in the second"),
        ];
        for (edit, by_serial, by_likeness) in cases {
            let (mut with, all) = hunt(numbered::<B>(), [0, 1, 2]);
            edit(&mut with, all);
            let words = said(&hunt(numbered::<B>(), [0, 1, 2]).0, &with).unwrap();
            assert!(words.contains(by_serial), "{words}");

            let (mut without, all) = hunt(World::<B>::new(), [2, 0, 1]);
            edit(&mut without, all);
            let words = said(&hunt(World::<B>::new(), [0, 1, 2]).0, &without).unwrap();
            assert!(words.contains(by_likeness), "{words}");
        }
    }

    fn worlds_of_any_two_backends_are_compared<B>() {
        let (ours, _) = hunt(numbered::<B>(), [0, 1, 2]);
        polyecs::for_each_backend!(Other => {
            let (mut theirs, [_, hare, owl]) = hunt(numbered::<Other>(), [0, 1, 2]);
            assert_eq!(said(&ours, &theirs), None);
            [owl, hare].into_iter().for_each(|entity| theirs.insert(entity, Health(0)).unwrap());
            let difference = schema().difference(&ours, &schema(), &theirs).unwrap().unwrap();
            assert_eq!((difference.serial.map(Serial::get), difference.name), (Some(2), Some("health")));
            assert_eq!(difference.values, ["Health(5)", "Health(0)"].map(|value| Some(value.to_owned())));
        });
    }

    fn a_long_value_is_shown_where_it_differs<B>() {
        let world = |odd: u8| {
            let mut world = World::<B>::new();
            world.spawn((Bag((0..2000).map(|n| Some(Some(if n == 1000 { odd } else { 0 }))).collect()),));
            world
        };
        let words = said(&world(71), &world(82)).unwrap();
        assert!(words.len() < 400 && words.contains("Some(71)") && words.contains("Some(82)"), "{words}");
    }

    fn the_order_in_a_list_counts_and_that_in_a_hashed_set_does_not<B>() {
        #[derive(Resource, Serialize, Deserialize)]
        struct Visited(HashSet<u32>, Vec<u32>);
        let schema = Schema::<B>::new("walk", 1).resource::<Visited>("visited");
        let world = |list: [u32; 2]| {
            let mut world = World::<B>::new();
            world.insert_resource(Visited((0..100).collect(), list.into()));
            world
        };
        let checksum = |world: &World<B>| schema.checksum(world).unwrap();
        let loaded = schema.load(&*schema.save(&world([1, 2]), Form::Binary).unwrap()).unwrap();
        assert_eq!(checksum(&world([1, 2])), checksum(&loaded));
        assert!(schema.difference(&world([1, 2]), &schema, &loaded).unwrap().is_none());
        assert_ne!(checksum(&world([1, 2])), checksum(&world([2, 1])));
    }

    fn two_archers_at_one_orc_are_not_two_at_one_each<B>() {
        let aiming = |targets: [usize; 2]| {
            let mut world = World::<B>::new();
            let orcs = [(); 2].map(|()| world.spawn((Health(5),)));
            world.spawn_batch(targets.map(|target| (Hunts(orcs[target]),)));
            world
        };
        assert!(said(&aiming([0, 0]), &aiming([0, 1])).is_some());
        assert_eq!(said(&aiming([0, 0]), &aiming([1, 1])), None);
    }

    fn a_checksum_overlooks_no_type<B>() {
        let mut world = World::<B>::new();
        world.spawn((Tag,));
        assert!(matches!(schema().checksum(&world), Err(SnapshotError::LeftOut { .. })));
        assert!(schema().transient::<Tag>().checksum(&world).is_ok());
    }

    fn snapshots_keep_the_serials_and_the_next_one<B>() {
        let (mut saved, _) = hunt(numbered::<B>(), [2, 1, 0]);
        let last = saved.spawn(());
        saved.despawn(last).unwrap();
        let snapshots = [Form::Binary, Form::Text].map(|form| schema().save(&saved, form).unwrap());
        for snapshot in snapshots.iter().map(Vec::as_slice).chain([SAMPLE.as_bytes()]) {
            let mut loaded: World<B> = schema().load(snapshot).unwrap();
            assert_eq!(said(&saved, &loaded), None);
            assert!(loaded.query::<&Name>().iter_ordered().map(|name| &*name.0).eq(["owl", "hare", "wolf"]));
            let next = loaded.spawn(());
            assert_eq!(serials(&loaded, &[next]), [5]);
        }
        let without = schema().transient::<Serial>().save(&saved, Form::Text).unwrap();
        assert!(!String::from_utf8(without).unwrap().contains("Serial"));
    }

    fn edited_serials_are_mended_or_refused<B>() {
        let edited = |from: &str, to: &str| {
            assert!(SAMPLE.contains(from));
            schema::<B>().load(SAMPLE.replace(from, to).as_bytes())
        };
        let mut world = edited(r#"::Serial": 2"#, r#"::Serial": 40"#).unwrap();
        let next = world.spawn(());
        assert_eq!(serials(&world, &[next]), [41]);

        let world = edited(r#""polyecs::Serial": 1, "#, "").unwrap();
        assert!(world.query::<&Name>().iter_ordered().map(|name| &*name.0).eq(["hare", "wolf", "owl"]));

        let refusal = |from, to| edited(from, to).unwrap_err().to_string();
        assert!(refusal(r#"::Serial": 2"#, r#"::Serial": 3"#).contains("two entities have the serial 3"));
        assert!(refusal(r#"NextSerial": 5"#, r#"NextSerial": 18446744073709551615"#).contains("its serials reach"));
    }

    fn a_save_from_before_serials_gets_them_on_request<B>() {
        let (saved, _) = hunt(World::<B>::new(), [0, 1, 2]);
        let [mut binary, text] = [Form::Binary, Form::Text].map(|form| {
            let snapshot = schema().save(&saved, form).unwrap();
            assert!(schema::<B>().load(&*snapshot).unwrap().query::<&Serial>().is_empty());
            schema::<B>().serials().load(&*snapshot).unwrap()
        });
        assert_eq!(said(&binary, &text), None);
        binary.spawn(());
        assert_eq!(serials(&binary, &binary.entities()), [0, 1, 2, 3]);
    }
}
