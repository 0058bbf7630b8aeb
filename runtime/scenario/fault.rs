//! The error that a game's `Deserialize` gives while a scenario is read.

use std::{cell::Cell, error, fmt};

use serde::de::{self, Expected, Unexpected, value};

use super::tree::Node;

thread_local! {
    /// An untagged enum drops the errors of its variants, so they are noted where they are made.
    static HAS_MET_DECOY: Cell<Option<Reading>> = const { Cell::new(None) };
}

/// How a type has tried to read the decoy.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reading {
    AsF32,
    Otherwise,
}

/// Calls `read`, and tells whether a type has looked at the decoy meanwhile.
pub(super) fn watch_decoy<T>(read: impl FnOnce() -> T) -> (T, Option<Reading>) {
    let outer = HAS_MET_DECOY.take();
    (read(), HAS_MET_DECOY.replace(outer))
}

#[derive(Debug)]
pub(super) struct Fault {
    pub(super) reason: String,
    /// The innermost that was being read. It is only compared.
    pub(super) node: Option<*const Node>,
    /// If a type has refused a key as unknown.
    pub(super) unknown_key: Option<String>,
}

impl Fault {
    pub(super) fn at(self, node: &Node) -> Self {
        Self { node: self.node.or(Some(node)), ..self }
    }
}

impl de::Error for Fault {
    fn custom<T: fmt::Display>(reason: T) -> Self {
        Self { reason: reason.to_string(), node: None, unknown_key: None }
    }

    /// The decoy is a newtype, which TOML has no way to write.
    fn invalid_type(found: Unexpected<'_>, expected: &dyn Expected) -> Self {
        if found == Unexpected::NewtypeStruct {
            let reading = if expected.to_string() == "f32" { Reading::AsF32 } else { Reading::Otherwise };
            HAS_MET_DECOY
                .set(HAS_MET_DECOY.get().filter(|earlier| *earlier == Reading::AsF32).or(Some(reading)));
        }
        Self::custom(value::Error::invalid_type(found, expected))
    }

    fn unknown_field(key: &str, expected: &'static [&'static str]) -> Self {
        Self { unknown_key: Some(key.to_owned()), ..Self::custom(value::Error::unknown_field(key, expected)) }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.reason)
    }
}

impl error::Error for Fault {}
