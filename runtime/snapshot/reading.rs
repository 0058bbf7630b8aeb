//! What the two forms share in a load: names become types, and old values new ones.

use std::any::TypeId;

use super::{
    Schema, SnapshotError,
    codec::{ComponentCodec, Insert, ResourceCodec},
    decode::{Input, Misread},
};
use crate::{backend::Batch, world::Backend};

/// A schema, applied to a snapshot of one version.
pub(super) struct Reading<'a, B: Backend> {
    schema: &'a Schema<B>,
    version: u32,
}

/// Each codec with the place of its name. Discarded names have none.
type Found<'a, C> = Result<Vec<(usize, &'a C)>, SnapshotError>;

impl<'a, B: Backend> Reading<'a, B> {
    pub(super) fn new(schema: &'a Schema<B>, game: &str, version: u32) -> Result<Self, SnapshotError> {
        if game != schema.game {
            return Err(SnapshotError::OtherGame { found: shortened(game), expected: schema.game });
        }
        if !(schema.history.since.unwrap_or(schema.version)..=schema.version).contains(&version) {
            return Err(SnapshotError::OtherVersion { found: version, expected: schema.version });
        }
        let components = schema.components.iter().map(|codec| (codec.name, codec.listed));
        schema
            .history
            .check(components.chain(schema.resources.iter().map(|codec| (codec.name, codec.listed))))?;
        Ok(Self { schema, version })
    }

    pub(super) fn components<'n>(
        &self,
        names: impl Iterator<Item = &'n str>,
    ) -> Found<'a, ComponentCodec<B>> {
        self.find(&self.schema.components, |codec| codec.name, names, "component")
    }

    pub(super) fn resources<'n>(&self, names: impl Iterator<Item = &'n str>) -> Found<'a, ResourceCodec<B>> {
        self.find(&self.schema.resources, |codec| codec.name, names, "resource")
    }

    pub(super) fn read_column(
        &self,
        codec: &ComponentCodec<B>,
        input: Input<'_>,
        batch: &mut Batch<B::__Store>,
    ) -> Result<(), Misread> {
        (codec.read)(self.upgrade((codec.name, codec.listed), input)?, self.schema.unknown, batch)
    }

    pub(super) fn read_resource(
        &self,
        codec: &ResourceCodec<B>,
        input: Input<'_>,
    ) -> Result<Insert<B>, Misread> {
        (codec.read)(self.upgrade((codec.name, codec.listed), input)?, self.schema.unknown)
    }

    fn upgrade<'i>(&self, ty: (&str, TypeId), input: Input<'i>) -> Result<Input<'i>, Misread> {
        self.schema.history.upgrade(ty, self.version, input, self.schema.unknown)
    }

    fn find<'n, C>(
        &self,
        codecs: &'a [C],
        name_of: fn(&C) -> &'static str,
        names: impl Iterator<Item = &'n str>,
        kind: &'static str,
    ) -> Found<'a, C> {
        let mut found: Vec<(usize, &C)> = Vec::new();
        for (place, name) in names.enumerate() {
            if found.iter().any(|(_, codec)| name_of(codec) == name) {
                return Err(SnapshotError::damaged(format_args!(
                    "it has the {kind} {name:?} twice in one place"
                )));
            }
            match codecs.iter().find(|codec| name_of(codec) == name) {
                Some(codec) => found.push((place, codec)),
                None if self.schema.history.discarded.contains(&name) => {}
                None => return Err(SnapshotError::UnknownName { kind, name: shortened(name) }),
            }
        }
        Ok(found)
    }
}

/// For a message.
fn shortened(name: &str) -> String {
    name.chars().take(80).collect()
}
