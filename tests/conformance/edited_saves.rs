//! A text save that someone has edited gives what it reads as, or a message with the line.

use std::thread;

use polyecs::{
    Serial,
    filter::Added,
    hierarchy::{ChildOf, Children},
    prelude::*,
    snapshot::{Form, Schema},
};
use serde::{Deserialize, Serialize};

use crate::{
    snapshots::{FORMS, reseal},
    support::*,
};

#[derive(Component, Serialize, Deserialize)]
struct Unit {
    name: String,
    owner: Option<Entity>,
}

#[system(filter(Added<Unit>))]
fn welcome(#[resource] total: &mut Total) {
    total.0 += 1;
}

fn schema<B: Backend>() -> Schema<B> {
    Schema::new("game", 1).component::<Unit>("unit").system(WelcomeSystem, "welcome").transient::<Total>()
}

/// A knight has a sword, which has a gem. A stray's owner is dead.
fn text<B: Backend>() -> String {
    let (mut world, mut schedule) = (World::<B>::new(), Schedule::new());
    world.enable_serials().unwrap();
    let unit = |name: &str, owner| Unit { name: name.into(), owner };
    let (knight, dead) = (world.spawn((unit("knight", None),)), world.spawn(()));
    world.despawn(dead).unwrap();
    let sword = world.spawn((unit("sword", Some(knight)), ChildOf::new(knight)));
    world.spawn((unit("gem", None), ChildOf::new(sword)));
    world.spawn((unit("stray", Some(dead)),));
    world.insert_resource(Total(0));
    schedule.add(WelcomeSystem).run(&mut world).unwrap();
    String::from_utf8(schema().save(&world, Form::Text).unwrap()).unwrap()
}

/// By serial, each with whether its owner lives.
fn units<B: Backend>(world: &World<B>) -> Vec<(u64, &str, Option<bool>)> {
    let units = world.query::<(&Serial, &Unit)>();
    let owned = |entity: Entity| world.get::<Unit>(entity).unwrap();
    let entities = world.entities().into_iter().filter(|entity| units.contains(*entity));
    entities
        .map(|it| {
            (
                units.get(it).unwrap().0.get(),
                &*owned(it).name,
                owned(it).owner.map(|owner| world.contains(owner)),
            )
        })
        .collect()
}

fn with_line(text: &str, line: &str) -> String {
    text.replace("  },\n)", &format!("{line}\n  }},\n)"))
}

fn line_with(text: &str, part: &str) -> usize {
    1 + text.lines().position(|line| line.contains(part)).unwrap()
}

on_every_backend! {
    fn a_new_line_is_a_new_entity<B>() {
        let mut world = schema::<B>().load(with_line(&text::<B>(), r#"4: {"unit": (name: "wolf")},"#).as_bytes()).unwrap();
        assert_eq!(units(&world)[3..], [(4, "stray", Some(false)), (5, "wolf", None)]);
        world.insert_resource(Total(0));
        run(&mut world, WelcomeSystem);
        let next = world.spawn(());
        assert_eq!((world.resource(), world.get::<Serial>(next).unwrap().get()), (Ok(&Total(1)), 6));
    }

    fn a_deleted_line_takes_its_descendants_along<B>() {
        let without = |name| Vec::from_iter(text::<B>().lines().filter(|line| !line.contains(name))).join("\n");
        let load = |name| schema::<B>().load(without(name).as_bytes()).unwrap();
        assert_eq!(units(&load("knight")), [(4, "stray", Some(false))]);
        assert_eq!((load("sword").len(), load("sword").query::<&Children>().iter().count()), (2, 0));

        // In format 2, a number after the last line was written for a parent that native code had despawned.
        let old = |parent| format!("// polyecs snapshot, format 2\n(game: \"game\", version: 1, resources: {{}}, entities: {{1: {{\"polyecs::ChildOf\": {parent}}}}})");
        assert_eq!([0, 2].map(|parent| schema::<B>().load(old(parent).as_bytes()).unwrap().len()), [0, 1]);
    }

    fn a_mistake_is_refused_with_its_line<B>() {
        for (line, reason) in [
            (r#"7: {"unit": (name: "wolf", ownr: None)},"#, "the type has no field `ownr`"),
            (r#"7: {"unti": (name: "wolf")},"#, "no component named \"unti\""),
            (r#"7: {"polyecs::ChildOf": 8}, 8: {"polyecs::ChildOf": 7},"#, "is its own ancestor"),
            (r#"7: {"polyecs::ChildOf": 7},"#, "entity 7 is its own ancestor"),
            (r#"7: {"polyecs::Serial": 0},"#, "two entities have the serial 0"),
            (r#"/* again */ 1: {},"#, "entity 1 twice"),
            (r#"-1: {},"#, ""),
        ] {
            let text = with_line(&text::<B>(), line);
            let refusal = schema::<B>().load(text.as_bytes()).unwrap_err().to_string();
            assert!(refusal.contains(&format!("line {}: ", line_with(&text, line))) && refusal.contains(reason), "{refusal}");
        }
    }
}

#[derive(Serialize, Deserialize, Debug, PartialEq)]
#[serde(tag = "kind")]
enum Attack {
    Bite {
        #[serde(alias = "harm")]
        damage: u8,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        poison: Option<u8>,
    },
}

#[derive(Serialize, Deserialize, Debug, PartialEq)]
struct Place {
    level: Option<u8>,
}

#[derive(Component, Serialize, Deserialize, Debug, PartialEq)]
struct Beast {
    attack: Attack,
    #[serde(flatten)]
    place: Place,
}

/// It writes a field that it does not read.
#[derive(Component, Serialize, Deserialize)]
#[serde(tag = "type")]
struct Crate {
    weight: f32,
}

#[derive(Component, Serialize, Deserialize)]
enum Node {
    Leaf,
    Branch(Box<Node>),
}

fn others<B: Backend>() -> Schema<B> {
    Schema::new("game", 1).component::<Beast>("beast").component::<Crate>("crate").component::<Node>("node")
}

fn file(values: &str) -> String {
    format!(
        "// polyecs snapshot, format 3\n(game: \"game\", version: 1, resources: {{}}, entities: {{0: {{{values}}}}})"
    )
}

on_every_backend! {
    fn a_field_that_nothing_reads_is_refused_wherever_it_lies<B>() {
        let fine = r#""beast": {"attack": (kind: "Bite", harm: 2, poison: None), "level": Some(1)}, "crate": (type: "Crate", weight: inf)"#;
        assert!(others::<B>().load(file(fine).as_bytes()).is_ok());
        for (right, wrong) in [("poison", "posion"), ("level", "levle"), ("type", "tpye"), ("inf", "1e39")] {
            let reason = if right == "inf" { "fit in f32" } else { wrong };
            let text = file(&fine.replace(right, wrong));
            let refusal = others::<B>().load(text.as_bytes()).unwrap_err().to_string();
            assert!(refusal.contains("line 2") && refusal.contains(reason), "{refusal}");
            assert!(others::<B>().ignore_unknown_fields().load(text.as_bytes()).is_ok());
        }
        let mut world = World::<B>::new();
        world.spawn((Crate { weight: 1.0 },));
        assert!(others::<B>().load(&*others().save(&world, Form::Binary).unwrap()).is_ok());
    }

    fn the_deepest_files_need_no_large_stack<B>() {
        let work = || {
            let with_depth = |depth| {
                let mut world = World::<B>::new();
                world.spawn(((0..depth).fold(Node::Leaf, |node, _| Node::Branch(Box::new(node))),));
                world
            };
            for form in FORMS {
                let (world, schema) = (with_depth(256), others::<B>());
                let loaded = schema.load(&*schema.save(&world, form).unwrap()).unwrap();
                assert_eq!(schema.difference(&world, &schema, &loaded).unwrap(), None);
                assert!(schema.save(&with_depth(257), form).unwrap_err().to_string().contains("256 levels"));
            }
            let brackets = file(&format!("\"node\": {}{}", "[".repeat(2000), "]".repeat(2000)));
            assert!(others::<B>().load(brackets.as_bytes()).unwrap_err().to_string().contains("256 levels"));

            // Format 1 had no limit. Each `Branch` is a byte.
            for (depth, is_fine) in [(2000, true), (100_000, false)] {
                let number = |number: usize| (number as u64).to_le_bytes().to_vec();
                let parts = [b"\x89polyecs\x01\0\0\0".to_vec(), vec![0; 12], number(4), b"game".to_vec(), [1, 0, 1, 1, 1, 4].map(number).concat()];
                let mut bytes = [parts.concat(), b"node".to_vec(), number(depth + 1), vec![1; depth], vec![0]].concat();
                reseal(&mut bytes);
                assert_eq!(others::<B>().load(&*bytes).is_ok(), is_fine);
            }
        };
        thread::Builder::new().stack_size(1 << 20).spawn(work).unwrap().join().unwrap();
    }
}
