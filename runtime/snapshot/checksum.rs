//! Hashes what a snapshot would hold, in a way that owes nothing to the backend.
//!
//! A handle counts as the serial of its entity. Without serials it counts as what that entity holds and who names it, which
//! involves handles again. So the first round takes all live handles alike, and each later one takes the hashes of the
//! round before.

use std::rc::Rc;

use super::{
    Schema, SnapshotError,
    contents::Contents,
    encode::{Output, Written},
    fingerprint::{mix, of_text},
    labels::{Label, Labels},
    links::Links,
};
use crate::{
    stack,
    types::Entity,
    world::{Backend, World},
};

/// With three, a handle's hash covers what its entity holds, and what the entities hold that it points to in turn.
pub(super) const ROUNDS: usize = 3;

/// One `T` for each value of a snapshot.
pub(super) struct PerValue<T> {
    /// By group, then by component, then by entity.
    pub(super) components: Vec<Vec<Vec<T>>>,
    pub(super) resources: Vec<T>,
}

pub(super) struct Round {
    pub(super) labels: Rc<Labels>,
    pub(super) hashes: PerValue<u64>,
    /// Of all that each entity holds, group after group.
    entities: Vec<u64>,
    /// Of the values that name each, and of their holders.
    named_by: Vec<u64>,
}

impl<B: Backend> Schema<B> {
    /// A checksum of the entities and the resources that a snapshot of the world would hold. Equal games have equal checksums
    /// on every backend and processor, whatever their visit order, their handles and the order inside their maps and
    /// hashed sets. The memory of systems does not count, and none has to be listed.
    ///
    /// A handle counts as the [`Serial`](crate::Serial) of its entity. In a world without serials it counts as what that
    /// entity holds and who names it, two handles deep, so entities that are alike that far are not told apart.
    ///
    /// # Errors
    ///
    /// If the world has a component or a resource that the schema does not mention, or if a `Serialize` fails.
    pub fn checksum(&self, world: &World<B>) -> Result<u64, SnapshotError> {
        stack::with_room(|| {
            let contents = Contents::of(self, world, None)?;
            let last = contents.rounds()?.pop().expect("there is one at least");
            let entities = last.entities.iter().map(|hash| mix(of_text("entity"), *hash));
            let resources = contents.resources.iter().zip(last.hashes.resources);
            let resources = resources.map(|(codec, hash)| mix(of_text(codec.name), hash));
            Ok(entities.chain(resources).fold(0, u64::wrapping_add))
        })
    }
}

impl<B: Backend> Contents<'_, B> {
    /// As many as can tell more than the one before, up to [`ROUNDS`].
    pub(super) fn rounds(&self) -> Result<Vec<Round>, SnapshotError> {
        let mut rounds = vec![self.round(None)?];
        while let Some(last) =
            rounds.last().filter(|last| rounds.len() < ROUNDS && !last.labels.met.borrow().is_empty())
        {
            rounds.push(self.round(Some(last))?);
        }
        Ok(rounds)
    }

    fn round(&self, last: Option<&Round>) -> Result<Round, SnapshotError> {
        let label = |(place, entity): (usize, &Entity)| {
            let likeness =
                || Label::Likeness(last.map_or(0, |last| mix(last.entities[place], last.named_by[place])));
            (*entity, self.serial_of(*entity).map_or_else(likeness, Label::Serial))
        };
        let labels = Rc::new(Labels::new(self.entities().enumerate().map(label).collect()));
        // For each value in turn, how many handles have been met by its end.
        let mut ends = Vec::new();
        let hashes = Links::hashing(labels.clone()).during(|| {
            self.per_value(&mut |write, hashes| {
                write(Output::Hashes(&mut |hash| {
                    hashes.push(hash);
                    ends.push(labels.met.borrow().len());
                }))
            })
        })?;

        // Each value in the same order, with the place of its holder. Resources have the one after the last.
        let (count, mut values, mut first) = (self.entities().count(), Vec::with_capacity(ends.len()), 0);
        for ((codecs, group), columns) in self.groups.iter().zip(&hashes.components) {
            for (name, column) in codecs.iter().map(|codec| of_text(codec.name)).zip(columns) {
                values.extend(column.iter().zip(first..).map(|(hash, holder)| (holder, mix(name, *hash))));
            }
            first += group.len();
        }
        let mut entities = vec![0_u64; count];
        values.iter().for_each(|(holder, hash)| entities[*holder] = entities[*holder].wrapping_add(*hash));
        let resources = self.resources.iter().zip(&hashes.resources);
        values.extend(resources.map(|(codec, hash)| (count, mix(of_text(codec.name), *hash))));

        let (mut named_by, mut start) = (vec![0_u64; count], 0);
        for ((holder, hash), end) in values.into_iter().zip(ends) {
            for named in &labels.met.borrow()[std::mem::replace(&mut start, end)..end] {
                named_by[*named] =
                    named_by[*named].wrapping_add(mix(entities.get(holder).copied().unwrap_or(0), hash));
            }
        }
        Ok(Round { labels, hashes, entities, named_by })
    }

    /// `collect` is given what writes the values of one type, and must append one `T` for each.
    pub(super) fn per_value<T>(&self, collect: &mut Collect<'_, T>) -> Result<PerValue<T>, SnapshotError> {
        let mut collect = |name, write: &dyn Fn(Output<'_>) -> Written| {
            let mut values = Vec::new();
            collect(write, &mut values)
                .map(|()| values)
                .map_err(|reason| SnapshotError::Unsavable { name, reason })
        };
        let mut all = PerValue { components: Vec::new(), resources: Vec::new() };
        for (codecs, entities) in &self.groups {
            let columns = codecs
                .iter()
                .map(|codec| collect(codec.name, &|output| self.write_column(codec, entities, output)));
            all.components.push(columns.collect::<Result<_, _>>()?);
        }
        for codec in &self.resources {
            all.resources.extend(collect(codec.name, &|output| self.write_resource(codec, output))?);
        }
        Ok(all)
    }
}

type Collect<'a, T> = dyn FnMut(&dyn Fn(Output<'_>) -> Written, &mut Vec<T>) -> Written + 'a;
