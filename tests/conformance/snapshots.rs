use std::{collections::HashMap, io};

use polyecs::{
    prelude::*,
    snapshot::{Form, Schema, SnapshotError},
};
use proptest::{
    collection::vec,
    prelude::*,
    sample::Index,
    test_runner::{Config, RngSeed},
};
use serde::{Deserialize, Serialize};

use crate::{allocations::largest_allocation, support::*};

pub const FORMS: [Form; 2] = [Form::Binary, Form::Text];

/// Saved by `example` when format 1 was made. They must open for ever.
const SAMPLES: [&[u8]; 2] =
    [include_bytes!("samples/snapshot-1.bin"), include_bytes!("samples/snapshot-1.ron")];

/// The same for format 2. Ada has also an `Answer`, and a child.
const SAMPLES_2: [&[u8]; 2] =
    [include_bytes!("samples/snapshot-2.bin"), include_bytes!("samples/snapshot-2.ron")];

#[derive(Component, Serialize, Deserialize)]
struct Name(String);

#[derive(Component, Serialize, Deserialize)]
struct Ties {
    friend: Entity,
    rival: Option<Entity>,
    late: Vec<Entity>,
    debts: HashMap<Entity, f32>,
}

#[derive(Component, Serialize, Deserialize)]
struct Crowned;

#[derive(Message, Clone, Debug, Serialize, Deserialize)]
struct Letter {
    #[key]
    to: Entity,
    from: Entity,
}

#[derive(Component, Serialize, Deserialize)]
struct Letters(Mailbox<Letter>);

/// The binary form holds `Some(None)` in its second encoding.
#[derive(Component, Serialize, Deserialize)]
struct Answer(Option<Option<bool>>);

#[derive(Resource, Serialize, Deserialize)]
struct Leader(Entity);

fn schema_of<B: Backend>(game: &'static str, version: u32) -> Schema<B> {
    Schema::new(game, version)
        .component::<Name>("name")
        .component::<Ties>("ties")
        .component::<Crowned>("crowned")
        .component::<Letters>("letters")
        .component::<Answer>("answer")
        .resource::<Leader>("leader")
        .transient::<A>()
        .transient::<Total>()
}

fn schema<B: Backend>() -> Schema<B> {
    schema_of("court", 3)
}

fn example<B: Backend>() -> World<B> {
    let mut world = World::new();
    let [ghost, ada, shade, bo] =
        ["ghost", "Ada \"é\"", "shade", "Bo"].map(|name| world.spawn((Name(name.into()), A(1))));
    [ghost, shade].into_iter().for_each(|dead| world.despawn(dead).unwrap());
    let nameless = world.spawn(());
    let debts = HashMap::from([(nameless, f32::NAN), (ada, -0.0)]);
    world.insert(ada, Ties { friend: bo, rival: Some(ada), late: vec![ghost, shade, ghost], debts }).unwrap();
    world.insert(ada, Crowned).unwrap();

    let letters = world.subscribe(Letter::pattern().to(bo)).bounded(2);
    world.insert(bo, Letters(letters)).unwrap();
    [ada, ghost, bo].into_iter().for_each(|from| world.publish(Letter { to: bo, from }));
    world.insert_resource(Leader(ada));
    world.insert_resource(Total(1));
    world
}

fn check_example<B: Backend>(mut world: World<B>) {
    assert_eq!((world.len(), values_of_a(&world), world.resource::<Total>().is_ok()), (3, vec![], false));
    world.spawn_batch((0..300).map(|n| (C(n),)));

    let ada = world.resource::<Leader>().unwrap().0;
    let Ties { friend: bo, rival, late, debts } = world.get(ada).unwrap();
    let (bo, ghost) = (*bo, late[0]);
    assert_eq!([ada, bo].map(|entity| world.get::<Name>(entity).unwrap().0.as_str()), ["Ada \"é\"", "Bo"]);
    assert_eq!([ada, bo].map(|entity| world.get::<Crowned>(entity).is_some()), [true, false]);
    assert_eq!((*rival, late[2] == ghost, late[1] == ghost), (Some(ada), true, false));
    assert!(late.iter().all(|dead| !world.contains(*dead)));
    assert_eq!(debts[&ada].to_bits(), (-0.0_f32).to_bits());
    assert!(
        debts
            .iter()
            .any(|(to, debt)| debt.is_nan() && world.contains(*to) && world.get::<Name>(*to).is_none())
    );

    let senders = |world: &mut World<B>| {
        let letters = &mut world.get_mut::<Letters>(bo).unwrap().0;
        (letters.read().map(|letter| letter.from).collect::<Vec<_>>(), letters.overflowed())
    };
    assert_eq!(senders(&mut world), (vec![ada, ghost], 1));
    [ada, bo, bo, bo].into_iter().for_each(|to| world.publish(Letter { to, from: to }));
    assert_eq!(senders(&mut world), (vec![bo, bo], 2), "it has its pattern and its bound still");
}

fn refusal<B: Backend>(schema: Schema<B>, input: impl io::Read) -> String {
    schema.load(input).unwrap_err().to_string()
}

/// Makes the integrity check and the length right again, so that the damage reaches the parser.
pub fn reseal(bytes: &mut [u8]) {
    if let Some((header, body)) = bytes.split_at_mut_checked(24) {
        header[12..16].copy_from_slice(&crc32fast::hash(body).to_le_bytes());
        header[16..].copy_from_slice(&(body.len() as u64).to_le_bytes());
    }
}

on_every_backend! {
    fn a_world_crosses_to_every_backend_in_both_forms<B>() {
        for form in FORMS {
            let bytes = schema().save(&example::<B>(), form).unwrap();
            polyecs::for_each_backend!(Other => check_example::<Other>(schema().load(&bytes[..]).unwrap()));
        }
    }

    fn the_samples_of_format_1_open_whole<B>() {
        let windows = format!("\u{FEFF}{}", str::from_utf8(SAMPLES[1]).unwrap().replace('\n', "\r\n"));
        let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for sample in [SAMPLES[0], SAMPLES[1], windows.as_bytes(), &utf16] {
            check_example::<B>(schema().load(sample).unwrap());
        }
    }

    fn the_samples_of_format_2_open_whole<B>() {
        for sample in SAMPLES_2 {
            let mut world: World<B> = schema().load(sample).unwrap();
            let ada = world.resource::<Leader>().unwrap().0;
            assert_eq!(world.get::<Answer>(ada).unwrap().0, Some(None));
            let child = world.get::<polyecs::hierarchy::Children>(ada).unwrap()[0];
            world.despawn(child).unwrap();
            check_example(world);
        }
    }

    fn worlds_without_data_keep_their_entities<B>() {
        for (form, count) in FORMS.into_iter().flat_map(|form| [(form, 0), (form, 500)]) {
            let mut world = World::<B>::new();
            world.spawn_batch((0..count).map(|_| ()));
            world.spawn_batch((0..count).map(|_| (Crowned,)));
            let world: World<B> = schema().load(&schema().save(&world, form).unwrap()[..]).unwrap();
            assert_eq!((world.len(), world.query::<&Crowned>().iter().count()), (2 * count, count));
        }
    }

    fn what_the_schema_leaves_out_is_refused_by_name<B>() {
        let left_out = |world: &World<B>| match schema().save(world, Form::Binary) {
            Err(SnapshotError::LeftOut { type_name, .. }) => type_name.unwrap().rsplit("::").next(),
            other => other.map(|_| None).unwrap(),
        };
        let mut world = example::<B>();
        let entity = world.spawn((A(0), C(0)));
        assert_eq!(left_out(&world), Some("C"));
        world.remove::<C>(entity).unwrap();
        // A type that has only ever been removed is not in the world.
        #[derive(Component)]
        struct Unused;
        world.remove::<Unused>(entity).unwrap();
        world.insert_resource(Handles::default());
        assert_eq!(left_out(&world), Some("Handles"));
        world.remove_resource::<Handles>();
        assert_eq!(left_out(&world), None);
    }

    fn foreign_and_newer_files_are_refused_in_words<B>() {
        for sample in SAMPLES {
            assert_eq!(refusal(schema_of::<B>("chess", 3), sample), "it is a snapshot of \"court\", not of \"chess\"");
            assert!(refusal(schema_of::<B>("court", 2), sample).contains("from version 3"));
            assert!(refusal(Schema::<B>::new("court", 3), sample).contains("no component named \"name\""));
            assert!(refusal(schema::<B>().max_bytes(100), sample).contains("limit of 100 bytes"));
        }
        let text = str::from_utf8(SAMPLES[1]).unwrap();
        let newer = [&SAMPLES[0][..8], &[4], &SAMPLES[0][9..]].concat();
        for newer in [&newer, text.replace("format 1", "format 4").as_bytes()] {
            assert!(refusal(schema::<B>(), newer).contains("has format 4"));
        }
        assert_eq!(refusal(schema::<B>(), io::repeat(0)), "it is not a polyecs snapshot");
        assert_eq!(refusal(schema::<B>(), io::empty()), "it is not a polyecs snapshot");

        let line = 1 + text.lines().position(|line| line.contains("\"Bo\"")).unwrap();
        assert!(refusal(schema::<B>(), text.replace("\"Bo\"", "7").as_bytes()).contains(&format!("line {line}: in \"name\"")));
        assert!(refusal(schema::<B>(), text.replace("    1: {", "    0: {").as_bytes()).contains("entity 0 twice"));
    }
}

#[test]
fn a_handle_is_not_serialised_outside_a_snapshot() {
    polyecs::for_each_backend!(B => {
        let error = ron::to_string(&World::<B>::new().spawn(())).unwrap_err();
        assert!(error.to_string().contains("only in a snapshot"));
    });
}

proptest! {
    #![proptest_config(Config { cases: 400, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_damaged_snapshot_never_panics_or_claims_much_memory(
        edits in vec((any::<Index>(), prop_oneof![any::<u8>(), Just(0xFF), 0_u8..4, b'0'..=b'9']), 0..3),
        [binary_sample, text_sample] in prop_oneof![Just(SAMPLES), Just(SAMPLES_2)],
        cut in proptest::option::weighted(0.2, any::<Index>()),
    ) {
        let damage = |sample: &[u8]| {
            let mut bytes = sample.to_vec();
            edits.iter().for_each(|(place, byte)| *place.get_mut(&mut bytes) = *byte);
            bytes.truncate(cut.map_or(usize::MAX, |cut| cut.index(sample.len())));
            bytes
        };
        let (binary, text) = (damage(binary_sample), damage(text_sample));
        let mut resealed = binary.clone();
        reseal(&mut resealed);

        polyecs::for_each_backend!(B => {
            prop_assert_eq!(schema::<B>().load(&binary[..]).is_ok(), binary == binary_sample);
            for bytes in [&resealed, &text] {
                let (loaded, largest) = largest_allocation(|| schema::<B>().load(&bytes[..]));
                prop_assert!(largest <= 2 << 20, "{largest} bytes at once");
                // What does load is a whole world.
                prop_assert!(loaded.ok().is_none_or(|world| schema().save(&world, Form::Binary).is_ok()));
            }
        });
    }
}
