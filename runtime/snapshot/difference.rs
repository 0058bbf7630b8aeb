//! Finds where two worlds differ, and says it in words.

use std::{array, cmp::Reverse, fmt};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{
    Schema, SnapshotError,
    checksum::ROUNDS,
    contents::Contents,
    encode::Output,
    fingerprint::{mix, of_text},
    links::Links,
};
use crate::{
    stack,
    types::Serial,
    world::{Backend, World},
};

/// The most characters of a value that a sentence has.
const SHOWN: usize = 120;

/// An entity or a resource in which two worlds differ. It displays as a sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// Of the entity, if it is one and has a serial.
    pub serial: Option<Serial>,
    /// The schema's name for the component or the resource. `None` if only one world has the entity.
    pub name: Option<&'static str>,
    /// The value in each world, or without a name all that the entity holds. `None` where there is none.
    pub values: [Option<String>; 2],
    /// What the sentence is about.
    subject: String,
}

/// The entities and the resources that a snapshot would hold, as hashes and words. It names no backend and outlives its world, so two moments of one
/// game can be compared, as [`Schema::difference`] compares two worlds. It can be sent to another process of the same
/// program; it is no stored format.
#[derive(Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub struct Digest {
    entities: Vec<Holder>,
    resources: Holder,
}

#[derive(Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
struct Holder {
    serial: Option<Serial>,
    values: Vec<Value>,
}

#[derive(Serialize, Deserialize)]
struct Value {
    name: &'static str,
    /// By round.
    hashes: [u64; ROUNDS],
    words: String,
}

impl<B: Backend> Schema<B> {
    /// The first entity or else the first resource that differs between two worlds, which may be of different
    /// backends. `None` if their [checksums](Self::checksum) are equal.
    ///
    /// Entities are paired and searched by [`Serial`]. Without serials, one that has no equal in the other world is
    /// paired with the one most like it.
    ///
    /// # Errors
    ///
    /// As [`checksum`](Self::checksum), for either world.
    pub fn difference<C: Backend>(
        &self,
        world: &World<B>,
        other_schema: &Schema<C>,
        other_world: &World<C>,
    ) -> Result<Option<Difference>, SnapshotError> {
        Ok(Digest::of(self, world)?.difference(&Digest::of(other_schema, other_world)?))
    }
}

impl Digest {
    /// Of a world as it is now.
    ///
    /// # Errors
    ///
    /// As [`Schema::checksum`].
    pub fn of<B: Backend>(schema: &Schema<B>, world: &World<B>) -> Result<Self, SnapshotError> {
        stack::with_room(|| Self::of_contents(&Contents::of(schema, world, None)?))
    }

    fn of_contents<B: Backend>(contents: &Contents<'_, B>) -> Result<Self, SnapshotError> {
        let rounds = contents.rounds()?;
        let round = |number: usize| &rounds[number.min(rounds.len() - 1)];
        let words = Links::describing(round(ROUNDS).labels.clone())
            .during(|| contents.per_value(&mut |write, words| write(Output::Words(words))))?;

        let mut entities = Vec::new();
        for (group, ((codecs, handles), columns)) in contents.groups.iter().zip(words.components).enumerate()
        {
            let first = entities.len();
            let holder = |entity: &_| Holder { serial: contents.serial_of(*entity), values: Vec::new() };
            entities.extend(handles.iter().map(holder));
            for (column, (codec, words)) in codecs.iter().zip(columns).enumerate() {
                for (row, words) in words.into_iter().enumerate() {
                    let hashes = array::from_fn(|number| round(number).hashes.components[group][column][row]);
                    entities[first + row].values.push(Value { name: codec.name, hashes, words });
                }
            }
        }
        let values =
            contents.resources.iter().zip(words.resources).enumerate().map(|(place, (codec, words))| Value {
                name: codec.name,
                hashes: array::from_fn(|number| round(number).hashes.resources[place]),
                words,
            });
        Ok(Self { entities, resources: Holder { serial: None, values: values.collect() } })
    }

    /// A value that differs in itself comes before one whose handle only leads to a difference.
    pub fn difference(&self, other: &Self) -> Option<Difference> {
        (0..ROUNDS).find_map(|round| {
            self.in_entities(other, round).or_else(|| {
                let (name, values) = first_unequal([&self.resources, &other.resources], round)?;
                Some(Difference {
                    serial: None,
                    name: Some(name),
                    values,
                    subject: "the resource".to_owned(),
                })
            })
        })
    }

    fn in_entities(&self, other: &Self, round: usize) -> Option<Difference> {
        let unmatched = [self.unmatched(other, round), other.unmatched(self, round)];
        let sides = (0..2).flat_map(|side| unmatched[side].iter().map(move |holder| (side, *holder)));
        let (side, first) =
            sides.min_by_key(|(side, it)| (it.serial.is_none(), it.serial, *side, it.hash(round)))?;
        let candidates = unmatched[1 - side].iter().filter(|candidate| candidate.serial == first.serial);
        let partner =
            candidates.min_by_key(|it| (Reverse(first.shared_with(it, round).count()), it.hash(round)));

        let subject = |known: String| match first.serial {
            Some(serial) => format!("entity {serial}"),
            None if known.is_empty() => "an entity".to_owned(),
            None => format!("an entity with {}", excerpt(&known, 0)),
        };
        let Some(partner) = partner else {
            let values = array::from_fn(|place| (place == side).then(|| list(first.values.iter())));
            return Some(Difference {
                serial: first.serial,
                name: None,
                values,
                subject: subject(String::new()),
            });
        };
        let (name, values) =
            first_unequal(if side == 0 { [first, partner] } else { [partner, first] }, round)?;
        let subject = subject(list(first.shared_with(partner, round))) + ": its";
        Some(Difference { serial: first.serial, name: Some(name), values, subject })
    }

    /// The entities that are left when each of the other's has taken an equal one away.
    fn unmatched(&self, other: &Self, round: usize) -> Vec<&Holder> {
        let mut theirs = FxHashMap::<u64, usize>::default();
        other.entities.iter().for_each(|holder| *theirs.entry(holder.hash(round)).or_default() += 1);
        let is_left = |holder: &&Holder| match theirs.get_mut(&holder.hash(round)) {
            Some(count @ 1..) => {
                *count -= 1;
                false
            }
            _ => true,
        };
        self.entities.iter().filter(is_left).collect()
    }
}

impl Holder {
    fn get(&self, name: &str) -> Option<&Value> {
        self.values.iter().find(|value| value.name == name)
    }

    fn hash(&self, round: usize) -> u64 {
        self.values
            .iter()
            .map(|value| mix(of_text(value.name), value.hashes[round]))
            .fold(0, u64::wrapping_add)
    }

    fn shared_with<'a>(&'a self, other: &'a Self, round: usize) -> impl Iterator<Item = &'a Value> {
        let is_shared = move |ours: &&Value| {
            other.get(ours.name).is_some_and(|theirs| theirs.hashes[round] == ours.hashes[round])
        };
        self.values.iter().filter(is_shared)
    }
}

fn first_unequal(pair: [&Holder; 2], round: usize) -> Option<(&'static str, [Option<String>; 2])> {
    let mut names = pair.iter().flat_map(|holder| &holder.values).map(|value| value.name);
    let hash = |side: usize, name| pair[side].get(name).map(|value| value.hashes[round]);
    let name = names.find(|name| hash(0, name) != hash(1, name))?;
    Some((name, pair.map(|holder| Some(holder.get(name)?.words.clone()))))
}

fn list<'a>(values: impl Iterator<Item = &'a Value>) -> String {
    let parts: Vec<_> = values.map(|value| format!("{:?}: {}", value.name, value.words)).collect();
    if parts.is_empty() { String::new() } else { format!("{{{}}}", parts.join(", ")) }
}

/// A part of a long text that has the character with this number.
fn excerpt(text: &str, focus: usize) -> String {
    let len = text.chars().count();
    let first = focus.saturating_sub(SHOWN / 2).min(len.saturating_sub(SHOWN));
    let dots = |is_cut| if is_cut { "..." } else { "" };
    let shown: String = text.chars().skip(first).take(SHOWN).collect();
    format!("{}{shown}{}", dots(first > 0), dots(first + SHOWN < len))
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, values, subject, .. } = self;
        let [first, second] = values.each_ref().map(|value| value.as_deref().unwrap_or("missing"));
        let Some(name) = name else {
            let (world, held) = if values[0].is_some() { ("first", first) } else { ("second", second) };
            let held = if held.is_empty() { "no components".to_owned() } else { excerpt(held, 0) };
            return write!(f, "{subject} with {held} is only in the {world} world");
        };
        let focus = first.chars().zip(second.chars()).take_while(|(a, b)| a == b).count();
        let [first, second] = [first, second].map(|value| excerpt(value, focus));
        write!(f, "{subject} {name:?} is {first} in the first world, and {second} in the second")
    }
}
