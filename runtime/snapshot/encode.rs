//! Writes the values of one type, and reads each back to see that it will load.

use std::{convert::Infallible, fmt::Write};

use cbor4ii::{core::enc, serde::EncodeError};
use ron::ser::PrettyConfig;
use serde::{Serialize, de::DeserializeOwned};

use super::{
    decode::{Decoder, UnknownFields},
    fingerprint::Fingerprint,
    raw::Raw,
    ron_text,
};

pub(super) enum Output<'a> {
    Cbor(&'a mut Vec<u8>),
    /// A value is appended to each.
    Ron(&'a mut [String]),
    /// For a checksum. These two take one item per value, and read nothing back.
    Hashes(&'a mut dyn FnMut(u64)),
    /// For a message.
    Words(&'a mut Vec<String>),
}

/// How closely a value must come back.
#[derive(Clone, Copy)]
pub(super) struct Demands {
    pub(super) is_exact: bool,
}

/// Or why not.
pub(super) type Written = Result<(), String>;

/// The values are loaded as `Loaded`, which serialises as they do.
pub(super) fn values<'a, T: Serialize + 'a, Loaded: Serialize + DeserializeOwned>(
    values: &mut dyn Iterator<Item = &'a T>,
    output: Output<'_>,
    demands: Demands,
) -> Written {
    let trial = Trial {
        decoder: Decoder::new(UnknownFields::Ignored),
        strict: Decoder::new(UnknownFields::Denied),
        is_exact: demands.is_exact,
    };
    match output {
        Output::Cbor(bytes) => {
            for value in values {
                let (original, start) = (Fingerprint::of(value)?, bytes.len());
                value
                    .serialize(&mut cbor4ii::serde::Serializer::new(Appender(bytes)))
                    .map_err(cbor_reason)?;
                trial.run(original, |decoder| {
                    let (loaded, rest) = decoder.cbor::<Loaded>(&bytes[start..])?;
                    if rest.is_empty() { Ok(loaded) } else { Err("it writes more than it reads".to_owned()) }
                })?;
            }
        }
        Output::Ron(lines) => {
            let options = ron_text::options();
            for (value, line) in values.zip(lines) {
                let (original, start) = (Fingerprint::of(value)?, line.len());
                options.to_writer(line as &mut dyn Write, value).map_err(|error| ron_text::reason(&error))?;
                trial.run(original, |decoder| {
                    // A load finds the value's end before it knows its type.
                    let raw = options.from_str::<Raw<'_>>(&line[start..]);
                    raw.and_then(|raw| decoder.ron::<Loaded>(raw.0))
                        .map_err(|error| ron_text::reason(&error.code))
                })?;
            }
        }
        Output::Hashes(take) => {
            for value in values {
                take(Fingerprint::of(value)?.as_number());
            }
        }
        Output::Words(texts) => {
            for value in values {
                let (mut text, style) =
                    (String::new(), PrettyConfig::new().struct_names(true).depth_limit(0));
                (ron_text::options().to_writer_pretty(&mut text as &mut dyn Write, value, style))
                    .map_err(|error| ron_text::reason(&error))?;
                texts.push(text);
            }
        }
    }
    Ok(())
}

struct Trial {
    decoder: Decoder,
    strict: Decoder,
    is_exact: bool,
}

impl Trial {
    #[inline]
    fn run<T: Serialize>(
        &self,
        original: Fingerprint,
        load: impl Fn(&Decoder) -> Result<T, String>,
    ) -> Written {
        let loaded = load(&self.decoder).map_err(|reason| format!("it would not load: {reason}"))?;
        if !self.is_exact {
            return Ok(());
        }
        match Fingerprint::of(&loaded)? {
            loaded if loaded == original => Ok(()),
            loaded => self.explain(loaded.shape == original.shape, load(&self.strict).err()),
        }
    }

    /// If every field was read, and only numbers or strings differ, then the type itself rounded or tidied them.
    #[cold]
    fn explain(&self, has_its_shape: bool, unread: Option<String>) -> Written {
        if has_its_shape && unread.is_none() {
            return Ok(());
        }
        let cause = unread.as_deref().and_then(|reason| reason.split(';').next());
        let cause = cause.unwrap_or("two variants of an untagged enum may look alike");
        Err(format!(
            "it would load as another value ({cause}); mend its serde attributes, or accept that with `Schema::inexact`"
        ))
    }
}

#[cold]
fn cbor_reason(error: EncodeError<Infallible>) -> String {
    match error {
        EncodeError::Custom(reason) => reason.into(),
        error => error.to_string(),
    }
}

struct Appender<'a>(&'a mut Vec<u8>);

impl enc::Write for Appender<'_> {
    type Error = Infallible;

    #[inline(always)]
    fn push(&mut self, bytes: &[u8]) -> Result<(), Infallible> {
        self.0.extend_from_slice(bytes);
        Ok(())
    }
}
