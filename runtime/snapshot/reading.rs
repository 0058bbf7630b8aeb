//! Names become types, and old values new ones.

use std::any::TypeId;

use super::{
    Schema, SnapshotError,
    decode::{Input, Misread, UnknownFields},
    document::{Document, Named, shortened},
};
use crate::world::Backend;

/// A schema, applied to one snapshot.
pub(super) struct Reading<'a, B: Backend> {
    pub(super) schema: &'a Schema<B>,
    pub(super) document: &'a Document<'a>,
}

impl<'a, B: Backend> Reading<'a, B> {
    pub(super) fn new(schema: &'a Schema<B>, document: &'a Document<'a>) -> Result<Self, SnapshotError> {
        if document.game != schema.game {
            return Err(SnapshotError::OtherGame { found: shortened(&document.game), expected: schema.game });
        }
        if !(schema.history.since.unwrap_or(schema.version)..=schema.version).contains(&document.version) {
            return Err(SnapshotError::OtherVersion { found: document.version, expected: schema.version });
        }
        let components = schema.components.iter().map(|codec| (codec.name, codec.listed));
        let resources = schema.resources.iter().map(|codec| (codec.name, codec.listed));
        let systems = schema.systems.iter().flat_map(|codec| codec.types().map(|ty| (codec.name, ty)));
        schema.history.check(components.chain(resources).chain(systems))?;
        Ok(Self { schema, document })
    }

    /// Brings the values up to the type `ty`, by the upgrades of `name`, and gives them to `read`.
    pub(super) fn read<T>(
        &self,
        (name, ty): (&'static str, TypeId),
        Named { values, .. }: &Named<'_>,
        read: impl FnOnce(Input<'_>, UnknownFields) -> Result<T, Misread>,
    ) -> Result<T, SnapshotError> {
        let unknown = self.schema.unknown_fields(name);
        let input = self.schema.history.upgrade((name, ty), self.document.version, values.input(), unknown);
        input
            .and_then(|input| read(input, unknown))
            .map_err(|error| self.document.misfit(name, values, error))
    }

    pub(super) fn is_discarded(&self, name: &str) -> bool {
        self.schema.history.discarded.contains(&name)
    }

    /// Each item with the codec of its name. Those that are discarded are left out.
    pub(super) fn pair<'i, I, C>(
        &self,
        kind: &'static str,
        (items, name_of_item): (&'i [I], fn(&I) -> &str),
        (codecs, name_of): (&'a [C], fn(&C) -> &str),
    ) -> Result<Vec<(&'i I, &'a C)>, SnapshotError> {
        let mut pairs: Vec<(&I, &C)> = Vec::new();
        for (item, name) in items.iter().map(|item| (item, name_of_item(item))) {
            if pairs.iter().any(|(_, codec)| name_of(codec) == name) {
                return Err(self
                    .document
                    .damaged_at(name, format_args!("it has the {kind} {name:?} twice in one place")));
            }
            match codecs.iter().find(|codec| name_of(codec) == name) {
                Some(codec) => pairs.push((item, codec)),
                None if self.is_discarded(name) => {}
                None => return Err(self.document.unknown(kind, name, name)),
            }
        }
        Ok(pairs)
    }
}
