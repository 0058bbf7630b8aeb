use std::{fmt, io};

use crate::{
    listing::Omission,
    types::{Error, write_left_out},
};

/// Why a world could not be saved or loaded.
#[derive(Debug)]
#[non_exhaustive]
pub enum SnapshotError {
    /// The world holds a component, a resource or a system's memory that is neither in the schema nor transient.
    #[non_exhaustive]
    LeftOut {
        /// Its type or that of the system, unless only native code has used it.
        type_name: Option<&'static str>,
        /// The system, if it is one.
        system: Option<&'static str>,
    },
    /// A value would not load as it is, or its `Serialize` failed.
    #[non_exhaustive]
    Unsavable {
        /// The name of its type in the schema.
        name: &'static str,
        /// In words.
        reason: String,
    },
    /// The reader failed.
    Io(io::Error),
    /// The snapshot is longer than [`Schema::max_bytes`](super::Schema::max_bytes).
    #[non_exhaustive]
    TooLarge {
        /// In bytes.
        limit: u64,
    },
    /// The backend cannot hold what the snapshot has, or a listed system has memory of the world in two places.
    Refused(Error),
    /// The input is something else.
    NotASnapshot,
    /// A later release of polyecs wrote it.
    #[non_exhaustive]
    NewerFormat {
        /// The snapshot's.
        format: u32,
    },
    /// It was saved with a schema of another name.
    #[non_exhaustive]
    OtherGame {
        /// The snapshot's.
        found: String,
        /// This schema's.
        expected: &'static str,
    },
    /// It was saved with a later version of the schema, or with one before [`Schema::since`](super::Schema::since).
    #[non_exhaustive]
    OtherVersion {
        /// The snapshot's.
        found: u32,
        /// This schema's.
        expected: u32,
    },
    /// It has data under a name that the schema neither lists nor [discards](super::Schema::discard).
    #[non_exhaustive]
    UnknownName {
        /// Such as `"component"`, `"resource"` or `"system"`.
        kind: &'static str,
        /// The snapshot's.
        name: String,
        /// In a text snapshot, from 1.
        line: Option<usize>,
    },
    /// A value does not fit the type that the schema has under its name.
    #[non_exhaustive]
    Misfit {
        /// The name in the schema.
        name: &'static str,
        /// In a text snapshot, from 1.
        line: Option<usize>,
        /// In words.
        reason: String,
    },
    /// An [upgrade](super::Schema::upgrade) gives a type that neither the schema nor a later step takes.
    #[non_exhaustive]
    BrokenUpgrade {
        /// The step's.
        name: &'static str,
        /// The step's.
        version: u32,
        /// The type.
        gives: &'static str,
    },
    /// It is cut short or corrupted.
    #[non_exhaustive]
    Damaged {
        /// In words.
        reason: String,
    },
}

impl SnapshotError {
    #[cold]
    pub(super) fn damaged(reason: impl fmt::Display) -> Self {
        Self::Damaged { reason: reason.to_string() }
    }
}

impl fmt::Display for SnapshotError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::LeftOut { type_name, system } => write_left_out(
                f,
                "schema",
                *type_name,
                *system,
                &format!(", {:?}", system.unwrap_or_default()),
            ),
            Self::Unsavable { name, reason } => write!(f, "cannot save `{name}`: {reason}"),
            Self::Io(error) => error.fmt(f),
            Self::TooLarge { limit } => {
                write!(f, "it is larger than the limit of {limit} bytes for a snapshot")
            }
            Self::Refused(error) => error.fmt(f),
            Self::NotASnapshot => f.write_str("it is not a polyecs snapshot"),
            Self::NewerFormat { format } => write!(
                f,
                "the snapshot has format {format}, and this program reads up to {}; use a newer release",
                super::form::FORMAT
            ),
            Self::OtherGame { found, expected } => {
                write!(f, "it is a snapshot of {found:?}, not of {expected:?}")
            }
            Self::OtherVersion { found, expected } => write!(
                f,
                "the snapshot is from version {found} of the game's data, and this program has version {expected}; \
                 use the release that wrote it"
            ),
            Self::UnknownName { kind, name, line } => {
                if let Some(line) = line {
                    write!(f, "line {line}: ")?;
                }
                write!(
                    f,
                    "this program has no {kind} named {name:?}; add it to the schema, or skip it with `discard({name:?})`"
                )
            }
            Self::Misfit { name, line, reason } => {
                f.write_str("the snapshot does not fit the game's types: ")?;
                if let Some(line) = line {
                    write!(f, "line {line}: ")?;
                }
                write!(
                    f,
                    "in {name:?}: {reason}; if its type has changed, raise the schema's version and add an `upgrade`"
                )
            }
            Self::BrokenUpgrade { name, version, gives } => write!(
                f,
                "the upgrade of {name:?} from version {version} gives `{gives}`, which is neither the schema's type \
                 of that name nor what the next step takes"
            ),
            Self::Damaged { reason } => write!(f, "the snapshot is damaged: {reason}"),
        }
    }
}

impl std::error::Error for SnapshotError {}

impl From<io::Error> for SnapshotError {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl From<Omission> for SnapshotError {
    fn from(omission: Omission) -> Self {
        match omission.into() {
            Error::LeftOut { type_name, system } => Self::LeftOut { type_name, system },
            error => Self::Refused(error),
        }
    }
}
