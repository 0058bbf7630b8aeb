//! Feeds `Schema::load` what libFuzzer makes up. `FORM` says which decoder: `binary` or `text`.

#![no_main]

use std::{
    collections::{BTreeMap, HashMap},
    env,
    sync::LazyLock,
};

use polyecs::{
    Hecs, Removals,
    filter::{Added, Changed},
    prelude::*,
    snapshot::{Form, Schema, SnapshotError},
};
use serde::{Deserialize, Serialize};

macro_rules! data {
    ($($item:item)*) => { $(#[derive(Component, Serialize, Deserialize)] $item)* };
}

data! {
    struct Name(String);
    struct Ties { friend: Entity, rival: Option<Entity>, late: Vec<Entity>, debts: HashMap<Entity, f32> }
    struct Crowned;
    struct Letters(Mailbox<Letter>);
    struct Answer(Option<Option<bool>>);

    enum Plan { Done, Wait(u128, char), All(Vec<Plan>), Do { task: Task, cost: Cost } }

    #[serde(tag = "type")]
    enum Task { Idle, Walk { speed: f64 } }

    struct Cost { gold: i64, #[serde(flatten)] goods: BTreeMap<String, u8> }
}

#[derive(Resource, Serialize, Deserialize)]
struct Leader(Entity);

#[derive(Message, Clone, Debug, Serialize, Deserialize)]
struct Letter {
    #[key]
    to: Entity,
    from: Entity,
}

/// It opens the samples of the conformance tests, which are version 3.
fn schema() -> Schema<Hecs> {
    Schema::new("court", 4)
        .since(2)
        .component::<Name>("name")
        .component::<Ties>("ties")
        .component::<Crowned>("crowned")
        .component::<Letters>("letters")
        .component::<Answer>("answer")
        .component::<Plan>("plan")
        .resource::<Leader>("leader")
        .upgrade("leader", 3, |Leader(leader)| Leader(leader))
        .discard("x")
}

#[derive(Component, Clone, PartialEq, Serialize, Deserialize)]
struct Purse(i32);

#[derive(Message, Clone, Debug, Serialize, Deserialize)]
struct Hit {
    #[key]
    team: u8,
    points: i32,
    by: Option<Entity>,
}

#[system]
fn score(#[subscribe(Hit::pattern().team(0))] hits: &mut Mailbox<Hit>) {
    hits.read().for_each(drop);
}

#[system]
fn audit(
    added: &Query<&Purse, Added<Purse>>,
    changed: &Query<&Purse, Changed<Purse>>,
    #[removed] gone: &mut Removals<Purse>,
    #[state] seen: &mut usize,
) {
    *seen = added.iter().count() + changed.iter().count() + gone.read().count();
}

/// It opens the samples that have the memory of systems, or the mail of format 2.
fn with_memory() -> Schema<Hecs> {
    Schema::new("match", 1)
        .component::<Purse>("purse")
        .system(ScoreSystem, "red")
        .system(AuditSystem, "audit")
        .discard("blue")
        .old_mail::<Hit>("hits")
}

static FORM: LazyLock<Form> = LazyLock::new(|| match env::var("FORM").as_deref() {
    Ok("binary") => Form::Binary,
    Ok("text") => Form::Text,
    _ => panic!("set FORM to binary or text"),
});

/// Adds the types that the samples lack to the corpus.
fn write_seed() {
    let cost = Cost { gold: -1, goods: [("iron".to_owned(), 2)].into() };
    let plan = Plan::All(vec![
        Plan::Done,
        Plan::Wait(u128::MAX, 'é'),
        Plan::Do { task: Task::Walk { speed: 0.5 }, cost },
    ]);
    let mut world = World::new();
    world.spawn((Plan::All(vec![plan]),));
    let path = env::var("SEED").expect("set SEED to a file in the corpus");
    std::fs::write(path, schema().save(&world, *FORM).unwrap()).unwrap();
}

libfuzzer_sys::fuzz_target!(init: write_seed(), |input: &[u8]| {
    let mut bytes = input.to_vec();
    // A right magic, CRC and length, so that the input reaches the decoder.
    if let (Form::Binary, Some((header, body))) = (*FORM, bytes.split_at_mut_checked(24)) {
        header[..8].copy_from_slice(b"\x89polyecs");
        header[12..16].copy_from_slice(&crc32fast::hash(body).to_le_bytes());
        header[16..].copy_from_slice(&(body.len() as u64).to_le_bytes());
    }
    for schema in [schema(), schema().ignore_unknown_fields(), with_memory()] {
        let Ok(mut world) = schema.load(&bytes[..]) else { continue };
        match schema.save(&world, *FORM) {
            Ok(saved) => assert_eq!(schema.load(&saved[..]).unwrap().len(), world.len()),
            Err(error) => assert!(matches!(error, SnapshotError::Unsavable { .. }), "{error}"),
        }
        // It may fail, as for mail that was left out, but not panic.
        _ = Schedule::new().add((ScoreSystem, AuditSystem)).run(&mut world);
    }
});
