//! The text of a RON value whose type is not known yet.
//!
//! ron's own `RawValue` parses the text a second time, with a limit on depth that cannot be raised.

use std::sync::LazyLock;

use ron::value::RawValue;
use serde::{
    Deserialize, Deserializer,
    de::{Error, Visitor, value},
};

pub(super) struct Raw<'a>(pub(super) &'a str);

impl<'de: 'a, 'a> Deserialize<'de> for Raw<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        /// The name by which `RawValue` asks for text. It is ron's to change, so ron is asked for it.
        static REQUEST: LazyLock<String> =
            LazyLock::new(|| <&RawValue>::deserialize(NameAsError).expect_err("it always fails").to_string());

        deserializer.deserialize_newtype_struct(&REQUEST, Text)
    }
}

struct Text;

impl<'de> Visitor<'de> for Text {
    type Value = Raw<'de>;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a value")
    }

    fn visit_borrowed_str<E: Error>(self, text: &'de str) -> Result<Raw<'de>, E> {
        Ok(Raw(text))
    }
}

struct NameAsError;

impl<'de> Deserializer<'de> for NameAsError {
    type Error = value::Error;

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        _: V,
    ) -> Result<V::Value, value::Error> {
        Err(Error::custom(name))
    }

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, value::Error> {
        Err(Error::custom("no name"))
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct seq tuple
        tuple_struct map struct enum identifier ignored_any
    }
}
