//! What `save` accepts loads as it was.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    fmt::Debug,
    net::Ipv4Addr,
};

use polyecs::{
    prelude::*,
    snapshot::{Form, Schema, SnapshotError},
};
use proptest::{
    collection::{btree_map, hash_map, hash_set, vec},
    option,
    prelude::*,
    test_runner::{Config, RngSeed},
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::snapshots::FORMS;

macro_rules! data {
    ($($item:item)*) => { $(#[derive(Component, Serialize, Deserialize, Clone, Debug, PartialEq)] $item)* };
}

data! {
    enum Value {
        Nothing,
        #[serde(skip)]
        Unsaved,
        Something,
        Tagged(Tagged),
        Adjacent(Adjacent),
        Untagged(Untagged),
        Alike(Alike),
        Flat(Flat),
        Maybe(Option<Option<u8>>),
        Wide(i128, u128, char),
        Address(Ipv4Addr),
        Grid(HashMap<(i8, i8), u64>),
        Set(HashSet<String>),
        #[serde(rename = "a-list")]
        List(Vec<Value>),
    }

    #[serde(tag = "type", rename_all = "snake_case")]
    enum Tagged { Idle, Walk { speed: f32 }, Carry { load: Box<Value> } }

    #[serde(tag = "t", content = "c")]
    enum Adjacent { Idle, Walk { speed: f64 }, Pair(u8, String) }

    #[serde(untagged)]
    enum Untagged { Number(u32), Text(String), Point { x: i16, y: i16 } }

    /// A small `Large` would load as `Small`.
    #[serde(untagged)]
    enum Alike { Small(u8), Large(u16) }

    struct Purse {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        gold: Option<u8>,
        #[serde(rename = "ag")]
        silver: i64,
    }

    struct Flat {
        #[serde(flatten)]
        purse: Purse,
        #[serde(flatten)]
        rest: BTreeMap<String, u8>,
    }

    enum Chain { End, Link(Box<Chain>) }

    enum Tree { Leaf, Branch(Vec<Tree>) }

    struct Forgetful { #[serde(skip_deserializing)] cache: u8 }

    struct Rounded(#[serde(deserialize_with = "to_tens")] u8);
}

fn to_tens<'de, D: serde::Deserializer<'de>>(from: D) -> Result<u8, D::Error> {
    u8::deserialize(from).map(|number| number / 10 * 10)
}

trait Data: Component + Serialize + DeserializeOwned + Clone + Debug + PartialEq {}
impl<T: Component + Serialize + DeserializeOwned + Clone + Debug + PartialEq> Data for T {}

fn schema<B: Backend, T: Data>() -> Schema<B> {
    Schema::new("values", 1).component::<T>("value")
}

fn save<B: Backend, T: Data>(schema: Schema<B>, value: &T, form: Form) -> Result<Vec<u8>, String> {
    let mut world = World::<B>::new();
    world.spawn((value.clone(),));
    schema.save(&world, form).map_err(|error| match error {
        SnapshotError::Unsavable { name: "value", reason, .. } => reason,
        other => panic!("{other}"),
    })
}

fn load<B: Backend, T: Data>(schema: Schema<B>, bytes: &[u8]) -> T {
    schema.load(bytes).unwrap().query::<&T>().iter().next().unwrap().clone()
}

/// The encodings know nothing of backends, so one serves.
macro_rules! on_one_backend {
    ($backend:ident => $body:expr) => {
        {
            let mut first = None;
            polyecs::for_each_backend!($backend => _ = first.get_or_insert_with(|| $body));
            first.unwrap()
        }
    };
}

fn round_trip<T: Data>(value: &T, form: Form) -> Result<T, String> {
    on_one_backend!(B => save(schema::<B, T>(), value, form).map(|bytes| load(schema::<B, T>(), &bytes)))
}

#[track_caller]
fn assert_comes_back<T: Data>(value: T) {
    for form in FORMS {
        assert_eq!(round_trip(&value, form).as_ref(), Ok(&value), "{form:?}");
    }
}

#[track_caller]
fn assert_refused<T: Data>(value: T, expected: &str) {
    for form in FORMS {
        let reason = round_trip(&value, form).unwrap_err();
        assert!(reason.contains(expected), "{form:?}: {reason}");
    }
}

#[test]
fn serde_attributes_come_back_in_both_forms() {
    let purse = |gold| Purse { gold, silver: -3 };
    for value in [
        Value::Something,
        Value::Tagged(Tagged::Idle),
        Value::Tagged(Tagged::Walk { speed: 0.1 }),
        Value::Adjacent(Adjacent::Idle),
        Value::Adjacent(Adjacent::Walk { speed: 0.1 }),
        Value::Adjacent(Adjacent::Pair(1, "é".into())),
        Value::Untagged(Untagged::Number(1)),
        Value::Untagged(Untagged::Point { x: 1, y: -1 }),
        Value::Flat(Flat { purse: purse(None), rest: [("two words".into(), 1)].into() }),
        Value::Flat(Flat { purse: purse(Some(1)), rest: BTreeMap::new() }),
        Value::Maybe(Some(None)),
        Value::Wide(i128::MIN, u128::MAX, '\''),
        Value::Grid((0..20).map(|x| ((x, -x), u64::MAX)).collect()),
    ] {
        assert_comes_back(value);
    }
}

#[test]
fn what_would_load_as_something_else_is_refused() {
    assert_refused(Value::Unsaved, "cannot be serialized");
    assert_refused(Value::Alike(Alike::Large(3)), "untagged");
    assert_refused(Forgetful { cache: 1 }, "no field `cache`");
    let clash = Flat { purse: Purse { gold: None, silver: 0 }, rest: [("gold".into(), 1)].into() };
    assert_refused(Value::Flat(clash), "would load as another value");
}

#[test]
fn a_type_may_round_its_values_or_be_declared_inexact() {
    for form in FORMS {
        assert_eq!(round_trip(&Rounded(17), form), Ok(Rounded(10)));
        let loaded: Forgetful = on_one_backend!(B => {
            let schema = || schema::<B, Forgetful>().inexact("value");
            load(schema(), &save(schema(), &Forgetful { cache: 1 }, form).unwrap())
        });
        assert_eq!(loaded.cache, 0);
    }
}

#[test]
fn a_save_and_a_load_have_one_limit_on_depth() {
    let chain = |levels| (0..levels).fold(Chain::End, |rest, _| Chain::Link(Box::new(rest)));
    let tree = |levels| (0..levels / 2).fold(Tree::Leaf, |rest, _| Tree::Branch(vec![rest]));
    assert_comes_back(chain(256));
    assert_comes_back(tree(256));
    assert_refused(chain(257), "more than 256 levels");
    assert_refused(tree(258), "more than 256 levels");

    on_one_backend!(B => {
        let text = String::from_utf8(save(schema::<B, Chain>(), &chain(256), Form::Text).unwrap()).unwrap();
        for more in [1, 10_000] {
            let deeper = text.replace("End", &format!("{}End{}", "Link(".repeat(more), ")".repeat(more)));
            let error = schema::<B, Chain>().load(deeper.as_bytes()).unwrap_err().to_string();
            assert!(error.contains("more than 256 levels"), "{error}");
        }
    });
}

#[test]
fn a_save_is_refused_where_its_load_would_be_too_long() {
    on_one_backend!(B => for form in FORMS {
        let limited = |limit| schema::<B, Chain>().max_bytes(limit);
        let mut world = World::<B>::new();
        world.spawn((Chain::End,));
        let bytes = schema::<B, Chain>().save(&world, form).unwrap();
        for limit in 0..=bytes.len() as u64 {
            assert_eq!(limited(limit).save(&world, form).is_ok(), limited(limit).load(&bytes[..]).is_ok());
        }
    });
}

fn values() -> impl Strategy<Value = Value> {
    let text = || "[a-c \"\\\\\né0]{0,3}";
    let purse = (option::of(any::<u8>()), any::<i64>()).prop_map(|(gold, silver)| Purse { gold, silver });
    let leaf = prop_oneof![
        prop_oneof![
            Just(Value::Nothing),
            Just(Value::Something),
            Just(Value::Tagged(Tagged::Idle)),
            Just(Value::Unsaved)
        ],
        any::<f32>().prop_map(|speed| Value::Tagged(Tagged::Walk { speed })),
        any::<f64>().prop_map(|speed| Value::Adjacent(Adjacent::Walk { speed })),
        (any::<u8>(), text()).prop_map(|(n, text)| Value::Adjacent(Adjacent::Pair(n, text))),
        any::<u32>().prop_map(|n| Value::Untagged(Untagged::Number(n))),
        text().prop_map(|text| Value::Untagged(Untagged::Text(text))),
        any::<(i16, i16)>().prop_map(|(x, y)| Value::Untagged(Untagged::Point { x, y })),
        (0..600_u16).prop_map(|n| Value::Alike(Alike::Large(n))),
        (purse, btree_map("gold|ag|[a-c ]{0,2}", any::<u8>(), 0..3))
            .prop_map(|(purse, rest)| Value::Flat(Flat { purse, rest })),
        any::<Option<Option<u8>>>().prop_map(Value::Maybe),
        any::<(i128, u128, char)>().prop_map(|(a, b, c)| Value::Wide(a, b, c)),
        any::<u32>().prop_map(|bits| Value::Address(bits.into())),
        hash_map(any::<(i8, i8)>(), any::<u64>(), 0..4).prop_map(Value::Grid),
        hash_set(text(), 0..4).prop_map(Value::Set),
    ];
    leaf.prop_recursive(3, 8, 3, |inner| {
        prop_oneof![
            vec(inner.clone(), 0..3).prop_map(Value::List),
            inner.prop_map(|load| Value::Tagged(Tagged::Carry { load: Box::new(load) })),
        ]
    })
}

/// Whether a form may have to refuse it. The rest must be accepted, or refusing everything would pass.
fn is_doubtful(value: &Value) -> bool {
    match value {
        // serde reads an internally tagged enum through a buffer, which loses what only the type knows.
        Value::Unsaved | Value::Tagged(Tagged::Carry { .. }) => true,
        Value::Alike(Alike::Large(n)) => *n < 256,
        Value::Flat(flat) => flat.rest.contains_key("gold") || flat.rest.contains_key("ag"),
        Value::List(values) => values.iter().any(is_doubtful),
        _ => false,
    }
}

proptest! {
    #![proptest_config(Config { cases: 300, rng_seed: RngSeed::Fixed(13), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_value_is_refused_or_comes_back_equal_on_every_backend(value in values()) {
        for form in FORMS {
            let mut saved = Vec::new();
            polyecs::for_each_backend!(B => saved.push(save(schema::<B, Value>(), &value, form)));
            // Each loads what the next has saved.
            let mut saved = saved.iter().cycle().skip(1);
            polyecs::for_each_backend!(B => match saved.next().unwrap() {
                Ok(bytes) => prop_assert_eq!(&load::<B, Value>(schema::<B, Value>(), bytes), &value),
                Err(reason) => prop_assert!(is_doubtful(&value), "{form:?}: {reason}"),
            });
        }
    }
}
