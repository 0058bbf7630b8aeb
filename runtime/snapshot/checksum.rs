//! Hashes what a snapshot would hold, in a way that owes nothing to the backend.
//!
//! A handle counts as the serial of its entity. Without serials it counts as what that entity holds, which may be
//! handles again. So the first round takes all live handles alike, and each later one takes the hashes of the round before.

use std::{cell::OnceCell, rc::Rc};

use super::{
    SnapshotError,
    encode::{Output, Written},
    fingerprint::{mix, of_text},
    labels::{Label, Labels},
    links::Links,
    schema::{Contents, Schema},
};
use crate::{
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
}

impl<B: Backend> Schema<B> {
    /// A checksum of all that a snapshot of the world would hold. Equal games have equal checksums on every backend
    /// and processor, whatever their visit order, their handles and the order inside their maps.
    ///
    /// To serde, a `HashSet` is a list, so its order counts and differs from run to run; use a `BTreeSet`.
    /// A handle counts as the [`Serial`](crate::Serial) of its entity. In a world without serials it counts as what that entity holds,
    /// so handles to two entities that are alike are not told apart.
    ///
    /// # Errors
    ///
    /// If the world has a component or a resource that the schema does not mention, or if a `Serialize` fails.
    pub fn checksum(&self, world: &World<B>) -> Result<u64, SnapshotError> {
        let contents = self.contents(world)?;
        let last = self.rounds(&contents)?.pop().expect("there is one at least");
        let entities = last.entities.iter().map(|hash| mix(of_text("entity"), *hash));
        let resources = contents
            .resources
            .iter()
            .zip(last.hashes.resources)
            .map(|(codec, hash)| mix(of_text(codec.name), hash));
        Ok(entities.chain(resources).fold(0, u64::wrapping_add))
    }

    /// As many as can tell more than the one before, up to [`ROUNDS`].
    pub(super) fn rounds(&self, contents: &Contents<'_, B>) -> Result<Vec<Round>, SnapshotError> {
        let mut rounds: Vec<Round> = Vec::new();
        loop {
            let label = |(number, entity): (usize, &Entity)| {
                let likeness = || Label::Likeness(rounds.last().map_or(0, |round| round.entities[number]));
                (*entity, contents.serial_of(*entity).map_or_else(likeness, Label::Serial))
            };
            let live = contents.entities().enumerate().map(label).collect();
            let labels = Rc::new(Labels { live, by_handle: OnceCell::new() });
            let hashes = Links::Hashing(labels.clone())
                .during(|| self.per_value(contents, |into| Output::Hashes(into)))?;

            let mut entities = Vec::with_capacity(labels.live.len());
            for ((codecs, group), columns) in contents.groups.iter().zip(&hashes.components) {
                let first = entities.len();
                entities.resize(first + group.len(), 0_u64);
                for (codec, column) in codecs.iter().zip(columns) {
                    let name = of_text(codec.name);
                    let sums = entities[first..].iter_mut().zip(column);
                    sums.for_each(|(sum, hash)| *sum = sum.wrapping_add(mix(name, *hash)));
                }
            }
            let has_likeness = labels.live.iter().any(|(_, label)| matches!(label, Label::Likeness(_)));
            let is_last = labels.by_handle.get().is_none() || !has_likeness;
            rounds.push(Round { labels, hashes, entities });
            if is_last || rounds.len() == ROUNDS {
                return Ok(rounds);
            }
        }
    }

    /// `output` must append one `T` for each value.
    pub(super) fn per_value<T>(
        &self,
        contents: &Contents<'_, B>,
        output: fn(&mut Vec<T>) -> Output<'_>,
    ) -> Result<PerValue<T>, SnapshotError> {
        let collect = |name, write: &dyn Fn(Output<'_>) -> Written| {
            let mut values = Vec::new();
            write(output(&mut values))
                .map(|()| values)
                .map_err(|reason| SnapshotError::Unsavable { name, reason })
        };
        let mut all = PerValue { components: Vec::new(), resources: Vec::new() };
        for (codecs, entities) in &contents.groups {
            let columns = codecs.iter().map(|codec| {
                collect(codec.name, &|output| {
                    (codec.write)(contents.world, entities, output, self.demands(codec.name))
                })
            });
            all.components.push(columns.collect::<Result<_, _>>()?);
        }
        for codec in &contents.resources {
            let write = |output: Output<'_>| (codec.write)(contents.world, output, self.demands(codec.name));
            all.resources.extend(collect(codec.name, &write)?);
        }
        Ok(all)
    }
}
