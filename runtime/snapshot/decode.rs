//! Reads the values of one type, in any encoding that a snapshot has had.

use std::{any::Any, cell::RefCell, convert::Infallible};

use cbor4ii::{
    core::dec::{self, Reference},
    serde::DecodeError,
};
use serde::de::DeserializeOwned;

use crate::guard::{Guard, MAX_DEPTH, too_deep};

/// Each decoder counts up to two steps for a level. They stop what the guard does not see: values that are skipped.
const MAX_STEPS: usize = 2 * MAX_DEPTH + 16;

pub(super) enum Input<'a> {
    /// This many values, and nothing else.
    Cbor(&'a [u8], usize),
    /// The same, in format 1.
    Postcard(&'a [u8], usize),
    Ron(&'a [&'a str]),
    /// A `Vec` of the type, from an upgrade.
    Converted(Box<dyn Any>),
}

/// What becomes of a field that the type lacks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum UnknownFields {
    Ignored,
    Denied,
}

pub(super) struct Misread {
    /// Of the value that is wrong.
    pub(super) place: usize,
    /// In RON, how many lines into the value the fault is.
    pub(super) lines: usize,
    pub(super) reason: String,
}

impl Misread {
    #[cold]
    pub(super) fn at(place: usize, reason: impl ToString) -> Self {
        Self { place, lines: 0, reason: reason.to_string() }
    }
}

const LEFT_OVER: &str = "its values are longer than those of the type";

pub(super) fn values<T: DeserializeOwned + 'static>(
    input: Input<'_>,
    unknown: UnknownFields,
) -> Result<Vec<T>, Misread> {
    /// The room that a count can claim before values have come to fill it.
    const TRUSTED_BYTES: usize = 1 << 20;

    let room = |count: usize| Vec::with_capacity(count.min(TRUSTED_BYTES / size_of::<T>().max(1)));
    let decoder = Decoder::new(unknown);
    match input {
        Input::Cbor(mut bytes, count) => {
            let mut values = room(count);
            for place in 0..count {
                values.push(decoder.cbor(&mut bytes).map_err(|reason| Misread::at(place, reason))?);
            }
            if bytes.is_empty() { Ok(values) } else { Err(Misread::at(0, LEFT_OVER)) }
        }
        Input::Postcard(bytes, count) => {
            let (mut deserializer, mut values) = (postcard::Deserializer::from_bytes(bytes), room(count));
            for place in 0..count {
                let refuse = |error| match error {
                    postcard::Error::SerdeDeCustom => Misread::at(place, "a value is not valid"),
                    error => Misread::at(place, error.to_string().to_lowercase()),
                };
                values.push(T::deserialize(&mut deserializer).map_err(refuse)?);
            }
            match deserializer.finalize() {
                Ok([]) => Ok(values),
                _ => Err(Misread::at(0, LEFT_OVER)),
            }
        }
        Input::Ron(texts) => {
            let parse = |(place, text): (usize, &&str)| {
                decoder.ron(text).map_err(|error| Misread {
                    place,
                    lines: error.span.end.line.saturating_sub(1),
                    reason: ron_reason(&error.code),
                })
            };
            texts.iter().enumerate().map(parse).collect()
        }
        Input::Converted(values) => Ok(*values.downcast().expect("the last step gives the type")),
    }
}

/// Reads single values.
pub(super) struct Decoder {
    scratch: Option<RefCell<String>>,
    ron: ron::Options,
}

impl Decoder {
    pub(super) fn new(unknown: UnknownFields) -> Self {
        Self { scratch: (unknown == UnknownFields::Denied).then(RefCell::default), ron: ron_options() }
    }

    /// Takes the value off the front of `bytes`.
    #[inline]
    pub(super) fn cbor<T: DeserializeOwned>(&self, bytes: &mut &[u8]) -> Result<T, String> {
        let mut deserializer = cbor4ii::serde::Deserializer::new(CborReader { bytes, steps: 0 });
        let value = T::deserialize(Guard::new(&mut deserializer, self.scratch.as_ref())).map_err(cbor_reason);
        *bytes = deserializer.into_inner().bytes;
        value
    }

    pub(super) fn ron<T: DeserializeOwned>(&self, text: &str) -> ron::error::SpannedResult<T> {
        self.ron.from_str_seed(text, Guard::new(std::marker::PhantomData::<T>, self.scratch.as_ref()))
    }
}

pub(super) fn ron_options() -> ron::Options {
    ron::Options::default().with_recursion_limit(MAX_STEPS)
}

pub(super) fn ron_reason(error: &ron::Error) -> String {
    match error {
        ron::Error::ExceededRecursionLimit => too_deep(),
        error => error.to_string(),
    }
}

#[cold]
fn cbor_reason(error: DecodeError<Infallible>) -> String {
    match error {
        DecodeError::Custom(reason) => reason.into(),
        DecodeError::Core(dec::Error::DepthOverflow { .. }) => too_deep(),
        DecodeError::Core(dec::Error::Mismatch { name, .. }) => {
            format!("expected {name}, found another kind of value")
        }
        DecodeError::Core(
            dec::Error::CastOverflow { name } | dec::Error::ArithmeticOverflow { name, .. },
        ) => {
            format!("a number does not fit in {name}")
        }
        DecodeError::Core(dec::Error::RequireLength { name, .. }) => format!("a {name} has another length"),
        DecodeError::Core(dec::Error::Eof { .. }) => {
            "its values are shorter than those of the type".to_owned()
        }
        DecodeError::Core(_) => "a value is not valid".to_owned(),
    }
}

/// cbor4ii's own reader has a fixed limit on depth, and does not say what is left.
struct CborReader<'a> {
    bytes: &'a [u8],
    steps: usize,
}

impl<'a> dec::Read<'a> for CborReader<'a> {
    type Error = Infallible;

    #[inline]
    fn fill<'short>(&'short mut self, want: usize) -> Result<Reference<'a, 'short>, Infallible> {
        // Too few bytes are as good as none, and with all or none the compiler knows the length of each copy.
        Ok(Reference::Long(self.bytes.get(..want).unwrap_or_default()))
    }

    #[inline]
    fn advance(&mut self, by: usize) {
        self.bytes = self.bytes.get(by..).unwrap_or_default();
    }

    #[inline]
    fn step_in(&mut self) -> bool {
        let allowed = self.steps < MAX_STEPS;
        self.steps += usize::from(allowed);
        allowed
    }

    #[inline]
    fn step_out(&mut self) {
        self.steps -= 1;
    }
}
