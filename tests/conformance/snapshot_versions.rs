//! A game's types change, and its saves still open.

use polyecs::{
    prelude::*,
    snapshot::{Form, Schema, SnapshotError},
};
use serde::{Deserialize, Serialize};

use crate::snapshots::FORMS;

macro_rules! data {
    ($($item:item)*) => { $(#[derive(Component, Serialize, Deserialize, Debug, PartialEq)] $item)* };
}

data! {
    struct Health1 { points: u32 }
    struct Health2 { most: u32, points: u32 }
    struct Health3 { share: f32 }
    enum Weapon1 { Sword, Bow }
    enum Weapon2 { Axe, Sword, Bow }
    struct Pet1 { owner: Option<Entity>, age: u32, tricks: u32 }
    struct Pet2 { tricks: i32, age: i32, owner: Option<Entity>, #[serde(default)] name: String }
    struct Stamina(u8);
}

#[derive(Resource, Serialize, Deserialize)]
struct Leader1(Entity);
#[derive(Resource, Serialize, Deserialize)]
struct Leaders(Vec<Entity>);
#[derive(Resource, Serialize, Deserialize)]
struct Pool(u8);

fn first<B: Backend>() -> Schema<B> {
    Schema::new("quest", 1)
        .component::<Health1>("health")
        .component::<Weapon1>("weapon")
        .component::<Pet1>("pet")
        .component::<Stamina>("stamina")
        .resource::<Leader1>("leader")
        .resource::<Pool>("stamina")
}

/// What both later versions have. Fields and variants have been added and moved, which needs no step.
fn later<B: Backend>(version: u32) -> Schema<B> {
    Schema::new("quest", version)
        .since(1)
        .component::<Weapon2>("weapon")
        .component::<Pet2>("pet")
        .resource::<Leaders>("leader")
        .upgrade("leader", 1, |Leader1(leader)| Leaders(vec![leader]))
        .upgrade("health", 1, |Health1 { points }| Health2 { points, most: 100 })
}

fn second<B: Backend>() -> Schema<B> {
    later(2).component::<Health2>("health").component::<Stamina>("stamina").resource::<Pool>("stamina")
}

fn third<B: Backend>() -> Schema<B> {
    later(3)
        .component::<Health3>("health")
        .upgrade("health", 2, |old: Health2| Health3 { share: old.points as f32 / old.most as f32 })
        .discard("stamina")
}

fn first_save<B: Backend>(form: Form) -> Vec<u8> {
    let mut world = World::<B>::new();
    let hero = world.spawn((Health1 { points: 25 }, Weapon1::Bow, Stamina(1)));
    world.spawn((Pet1 { owner: Some(hero), age: 30, tricks: 2 },));
    world.spawn((Stamina(2),));
    world.insert_resource(Leader1(hero));
    world.insert_resource(Pool(3));
    first().save(&world, form).unwrap()
}

on_every_backend! {
    fn saves_of_three_versions_open_in_the_last<B>() {
        for form in FORMS {
            let one = first_save::<B>(form);
            let two = second::<B>().save(&second().load(&one[..]).unwrap(), form).unwrap();
            let three = third::<B>().save(&third().load(&two[..]).unwrap(), form).unwrap();
            for bytes in [&one, &two, &three] {
                let world: World<B> = third().load(&bytes[..]).unwrap();
                let hero = world.resource::<Leaders>().unwrap().0[0];
                assert_eq!((world.get(hero), world.get(hero)), (Some(&Health3 { share: 0.25 }), Some(&Weapon2::Bow)));
                let pet = Pet2 { tricks: 2, age: 30, owner: Some(hero), name: String::new() };
                assert_eq!(world.query::<&Pet2>().iter().collect::<Vec<_>>(), [&pet]);
                assert_eq!((world.len(), world.query::<&Stamina>().iter().count()), (3, 0));
                assert!(world.resource::<Pool>().is_err());
            }
            assert!(matches!(second::<B>().load(&three[..]), Err(SnapshotError::OtherVersion { found: 3, .. })));
            assert!(matches!(third::<B>().since(2).load(&one[..]), Err(SnapshotError::OtherVersion { found: 1, .. })));
        }
    }

    fn what_does_not_fit_is_named_with_its_remedy<B>() {
        for form in FORMS {
            let refusal = |schema: Schema<B>| schema.load(&first_save::<B>(form)[..]).unwrap_err().to_string();
            let only = || Schema::<B>::new("quest", 1).discard("weapon").discard("pet").discard("leader");

            let dropped = refusal(only().component::<Health1>("health"));
            assert!(dropped.contains("skip it with `discard(\"stamina\")`"), "{dropped}");
            let changed = refusal(only().discard("stamina").component::<Health3>("health"));
            assert!(changed.contains("in \"health\"") && changed.contains("`points`") && changed.contains("`upgrade`"));
            assert!(!changed.contains("damaged"));
            let step_missing = refusal(later::<B>(3).component::<Health3>("health"));
            assert!(step_missing.contains("the upgrade of \"health\" from version 1 gives"), "{step_missing}");
        }
    }

    fn an_unknown_field_is_refused_unless_ignored<B>() {
        let text = String::from_utf8(first_save::<B>(Form::Text)).unwrap().replace("owner", "\n\nownr");
        let world: World<B> = second().ignore_unknown_fields().load(text.as_bytes()).unwrap();
        assert_eq!(world.query::<&Pet2>().iter().next().unwrap().owner, None);

        let line = 1 + text.lines().position(|line| line.contains("ownr")).unwrap();
        let refusal = third::<B>().load(text.as_bytes()).unwrap_err().to_string();
        assert!(refusal.contains(&format!("line {line}: in \"pet\": the type has no field `ownr`")), "{refusal}");

        let mut bytes = first_save::<B>(Form::Binary);
        let field = bytes.windows(5).position(|name| name == b"owner").unwrap();
        bytes[field] = b'x';
        crate::snapshots::reseal(&mut bytes);
        assert!(second::<B>().ignore_unknown_fields().load(&bytes[..]).is_ok());
        assert!(third::<B>().load(&bytes[..]).unwrap_err().to_string().contains("no field `xwner`"));
    }
}
