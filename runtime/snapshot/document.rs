//! A snapshot that has been parsed, in either form. Its values are still encoded, as their types are not known yet.

use std::borrow::Cow;

use super::{
    SnapshotError,
    decode::{Input, Misread},
};
use crate::encoding;

pub(super) struct Document<'a> {
    pub(super) format: u32,
    pub(super) game: Cow<'a, str>,
    pub(super) version: u32,
    /// Each has one value.
    pub(super) resources: Vec<Named<'a>>,
    pub(super) systems: Vec<(Cow<'a, str>, Vec<Named<'a>>)>,
    pub(super) groups: Vec<Group<'a>>,
    /// Only the text form has lines. In the other, entities are numbered through the groups.
    pub(super) lines: Option<Lines<'a>>,
}

/// Entities with the same components.
pub(super) struct Group<'a> {
    pub(super) len: usize,
    pub(super) columns: Vec<Named<'a>>,
}

pub(super) struct Named<'a> {
    pub(super) name: Cow<'a, str>,
    pub(super) values: Encoded<'a>,
}

pub(super) enum Encoded<'a> {
    /// With the number of values.
    Cbor(&'a [u8], usize),
    Postcard(&'a [u8], usize),
    Ron(Vec<&'a str>),
}

impl Encoded<'_> {
    pub(super) fn input(&self) -> Input<'_> {
        match *self {
            Self::Cbor(bytes, count) => Input::Cbor(bytes, count),
            Self::Postcard(bytes, count) => Input::Postcard(bytes, count),
            Self::Ron(ref texts) => Input::Ron(texts),
        }
    }
}

pub(super) struct Lines<'a> {
    pub(super) text: &'a str,
    /// Group after group: each entity's number, and that as it stands in the text.
    pub(super) entities: Vec<(u64, &'a str)>,
}

impl Document<'_> {
    pub(super) fn len(&self) -> usize {
        self.groups.iter().map(|group| group.len).sum()
    }

    /// That of a piece of the text.
    pub(super) fn line_of(&self, piece: &str) -> Option<usize> {
        let text = self.lines.as_ref()?.text;
        let offset =
            piece.as_ptr().addr().checked_sub(text.as_ptr().addr()).filter(|offset| *offset <= text.len())?;
        Some(encoding::line_at(text, offset))
    }

    pub(super) fn misfit(&self, name: &'static str, values: &Encoded<'_>, misread: Misread) -> SnapshotError {
        let text = if let Encoded::Ron(texts) = values { texts.get(misread.place) } else { None };
        let line = text.and_then(|text| self.line_of(text)).map(|line| line + misread.lines);
        SnapshotError::Misfit { name, line, reason: misread.reason }
    }

    #[cold]
    pub(super) fn damaged_at(&self, piece: &str, reason: impl std::fmt::Display) -> SnapshotError {
        match self.line_of(piece) {
            Some(line) => SnapshotError::damaged(format_args!("line {line}: {reason}")),
            None => SnapshotError::damaged(reason),
        }
    }

    /// `place` counts through the groups. `reason` is given the entity's number.
    #[cold]
    pub(super) fn damaged_entity(&self, place: usize, reason: impl FnOnce(u64) -> String) -> SnapshotError {
        let (number, piece) = self.lines.as_ref().map_or((place as u64, ""), |lines| lines.entities[place]);
        self.damaged_at(piece, reason(number))
    }

    #[cold]
    pub(super) fn unknown(&self, kind: &'static str, name: &str, piece: &str) -> SnapshotError {
        SnapshotError::UnknownName { kind, name: shortened(name), line: self.line_of(piece) }
    }
}

/// For a message.
pub(super) fn shortened(name: &str) -> String {
    name.chars().take(80).collect()
}
