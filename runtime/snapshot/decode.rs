//! Reads the values of one type, in any encoding that a snapshot has had.

use std::{any::Any, cell::RefCell, collections::BTreeSet, convert::Infallible, marker::PhantomData};

use cbor4ii::{
    core::dec::{self, Reference},
    serde::DecodeError,
};
use serde::{Serialize, de::DeserializeOwned};

use super::{
    fields::{Fields, Mirror, no_such_field},
    guard::Guard,
    ron_text::{self, MAX_STEPS},
};
use crate::stack::{self, MAX_DEPTH, too_deep};

/// Format 1 had no limit. This is as deep as an optimised build could write on a stack of 8 MB.
const MAX_DEPTH_OF_FORMAT_1: usize = 1 << 16;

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

pub(super) fn values<T: Serialize + DeserializeOwned + 'static>(
    input: Input<'_>,
    unknown: UnknownFields,
) -> Result<Vec<T>, Misread> {
    values_by(input, unknown, Some(&Mirror::new()))
}

/// An upgrade's old type has no mirror, as it is never written.
pub(super) fn values_by<T: DeserializeOwned + 'static>(
    input: Input<'_>,
    unknown: UnknownFields,
    mirror: Option<&Mirror<T>>,
) -> Result<Vec<T>, Misread> {
    /// The room that a count can claim before values have come to fill it.
    const TRUSTED_BYTES: usize = 1 << 20;

    let room = |count: usize| Vec::with_capacity(count.min(TRUSTED_BYTES / size_of::<T>().max(1)));
    let decoder = Decoder::new(unknown);
    match input {
        Input::Cbor(mut bytes, count) => {
            let mut values = room(count);
            for place in 0..count {
                let read = |decoder: &Decoder| decoder.cbor(bytes);
                let (value, rest) =
                    decoder.learning(mirror, read).map_err(|reason| Misread::at(place, reason))?;
                values.push(value);
                bytes = rest;
            }
            if bytes.is_empty() { Ok(values) } else { Err(Misread::at(0, LEFT_OVER)) }
        }
        // Each level takes a byte at least.
        Input::Postcard(bytes, count) => {
            stack::with_bytes(bytes.len().min(MAX_DEPTH_OF_FORMAT_1) << 11, || {
                let (mut deserializer, mut values) = (postcard::Deserializer::from_bytes(bytes), room(count));
                for place in 0..count {
                    let refuse = |error| match error {
                        postcard::Error::SerdeDeCustom => Misread::at(place, "a value is not valid"),
                        error => Misread::at(place, error.to_string().to_lowercase()),
                    };
                    values.push(
                        T::deserialize(Guard::new(&mut deserializer, MAX_DEPTH_OF_FORMAT_1, None))
                            .map_err(refuse)?,
                    );
                }
                match deserializer.finalize() {
                    Ok([]) => Ok(values),
                    _ => Err(Misread::at(0, LEFT_OVER)),
                }
            })
        }
        Input::Ron(texts) => {
            let parse = |(place, text): (usize, &&str)| {
                decoder.edited(text, mirror).map_err(|(lines, reason)| Misread { place, lines, reason })
            };
            texts.iter().enumerate().map(parse).collect()
        }
        Input::Converted(values) => Ok(*values.downcast().expect("the last step gives the type")),
    }
}

/// Reads single values.
pub(super) struct Decoder {
    /// If unknown ones are refused.
    fields: Option<RefCell<Fields>>,
}

fn parse<T: DeserializeOwned>(text: &str, fields: Option<&RefCell<Fields>>) -> ron::error::SpannedResult<T> {
    ron_text::options().from_str_seed(text, Guard::new(PhantomData::<T>, MAX_DEPTH, fields))
}

impl Decoder {
    pub(super) fn new(unknown: UnknownFields) -> Self {
        Self { fields: (unknown == UnknownFields::Denied).then(RefCell::default) }
    }

    /// The value at the front of `bytes`, and the rest.
    #[inline]
    pub(super) fn cbor<'a, T: DeserializeOwned>(&self, bytes: &'a [u8]) -> Result<(T, &'a [u8]), String> {
        let mut deserializer = cbor4ii::serde::Deserializer::new(CborReader { bytes, steps: 0 });
        let value = T::deserialize(Guard::new(&mut deserializer, MAX_DEPTH, self.fields.as_ref()));
        Ok((value.map_err(cbor_reason)?, deserializer.into_inner().bytes))
    }

    pub(super) fn ron<T: DeserializeOwned>(&self, text: &str) -> ron::error::SpannedResult<T> {
        parse(text, self.fields.as_ref())
    }

    /// Calls `read`, and again if the field that it has refused is one that the type itself writes.
    #[inline]
    fn learning<T: DeserializeOwned, Rest, E>(
        &self,
        mirror: Option<&Mirror<T>>,
        read: impl Fn(&Self) -> Result<(T, Rest), E>,
    ) -> Result<(T, Rest), E> {
        read(self).or_else(|error| {
            let refusing = self.fields.as_ref().filter(|fields| fields.borrow().has_refused).zip(mirror);
            let Some((fields, mirror)) = refusing else { return Err(error) };
            let Ok((value, _)) = read(&Self::new(UnknownFields::Ignored)) else { return Err(error) };
            let written = mirror.written(&value, &|text, fields| parse(text, Some(fields)).ok()).written;
            fields.borrow_mut().written.extend(written);
            read(self)
        })
    }

    /// A value that someone may have edited. The error says how many lines into it the fault is.
    fn edited<T: DeserializeOwned>(
        &self,
        text: &str,
        mirror: Option<&Mirror<T>>,
    ) -> Result<T, (usize, String)> {
        if let Some(fields) = &self.fields {
            fields.borrow_mut().buffered = mirror.map(|_| BTreeSet::new());
        }
        let (value, ()) = (self.learning(mirror, |decoder| decoder.ron(text).map(|value| (value, ()))))
            .map_err(|error| (error.span.end.line.saturating_sub(1), ron_text::reason(&error.code)))?;
        let Some(mut fields) = self.fields.as_ref().map(RefCell::borrow_mut) else { return Ok(value) };
        if std::mem::take(&mut fields.has_infinity) && !text.contains("inf") {
            return Err((0, "a number does not fit in f32".to_owned()));
        }
        let buffered = fields.buffered.take().filter(|buffered| !buffered.is_empty());
        let unread = mirror.zip(buffered).and_then(|(mirror, buffered)| {
            mirror.unread((text, &value), &buffered, &|text, fields| parse(text, Some(fields)).ok())
        });
        unread.map_or(Ok(value), |key| {
            Err((text.lines().position(|line| line.contains(&key)).unwrap_or(0), no_such_field(&key)))
        })
    }
}

#[cold]
fn cbor_reason(error: DecodeError<Infallible>) -> String {
    match error {
        DecodeError::Custom(reason) => reason.into(),
        DecodeError::Core(dec::Error::DepthOverflow { .. }) => too_deep(MAX_DEPTH),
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
