//! Compares two values of a type that need not be `PartialEq`, by what they serialise.
//!
//! Their encodings would not do: `Some(None)` and `None` can be the same bytes, and two equal hash maps differ.

use std::{error, fmt, hash::BuildHasher};

use rustc_hash::FxBuildHasher;
use serde::{Serialize, Serializer, ser};

use crate::guard::{MAX_DEPTH, too_deep};

/// Hashes of a value, in which the order of a collection's elements plays no part.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Fingerprint {
    /// Of the types, variants and fields that it has, and of how many.
    pub(super) shape: u64,
    /// Of its numbers and strings.
    contents: u64,
}

impl Fingerprint {
    /// Fails if the value's `Serialize` does, or before a value that is too deep overflows the stack.
    #[inline]
    pub(super) fn of<T: Serialize>(value: &T) -> Result<Self, String> {
        value.serialize(Level(0)).map_err(|Refusal(reason)| reason)
    }

    #[inline]
    fn leaf(kind: &str, contents: impl std::hash::Hash) -> Self {
        Self { shape: FxBuildHasher.hash_one(kind), contents: FxBuildHasher.hash_one(contents) }
    }

    /// Not linear, so that changes in two elements do not cancel out in their sum.
    #[inline]
    fn mixed(self, with: Self) -> Self {
        let mix = |a: u64, b: u64| {
            let product = u128::from(a ^ b.rotate_left(23)) * 0x9E37_79B9_7F4A_7C15;
            product as u64 ^ (product >> 64) as u64
        };
        Self { shape: mix(self.shape, with.shape), contents: mix(self.contents ^ self.shape, with.contents) }
    }
}

#[derive(Debug)]
struct Refusal(String);

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl error::Error for Refusal {}

impl ser::Error for Refusal {
    #[cold]
    fn custom<T: fmt::Display>(reason: T) -> Self {
        Self(reason.to_string())
    }
}

type Taken<T = Fingerprint> = Result<T, Refusal>;

/// How deep the value lies, counted as the guard does.
#[derive(Clone, Copy)]
struct Level(usize);

impl Level {
    #[inline]
    fn open(self, name: &str, variant: &str) -> Taken<Parts> {
        if self.0 == MAX_DEPTH {
            return Err(ser::Error::custom(too_deep()));
        }
        let sum = named(name, variant);
        Ok(Parts { level: Self(self.0 + 1), sum, key: sum })
    }

    #[inline]
    fn wrap<T: Serialize + ?Sized>(self, name: &str, variant: &str, value: &T) -> Taken {
        let parts = self.open(name, variant)?;
        Ok(parts.sum.mixed(value.serialize(parts.level)?))
    }
}

#[inline]
fn named(name: &str, variant: &str) -> Fingerprint {
    Fingerprint::leaf(name, ()).mixed(Fingerprint::leaf(variant, ()))
}

macro_rules! leaves {
    ($($method:ident($type:ty) $(.$bits:ident())?)*) => {$(
        #[inline]
        fn $method(self, value: $type) -> Taken {
            Ok(Fingerprint::leaf(stringify!($type), value $(.$bits())?))
        }
    )*};
}

impl Serializer for Level {
    type Ok = Fingerprint;
    type Error = Refusal;
    type SerializeSeq = Parts;
    type SerializeTuple = Parts;
    type SerializeTupleStruct = Parts;
    type SerializeTupleVariant = Parts;
    type SerializeMap = Parts;
    type SerializeStruct = Parts;
    type SerializeStructVariant = Parts;

    leaves! {
        serialize_bool(bool) serialize_char(char) serialize_str(&str) serialize_bytes(&[u8])
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64) serialize_i128(i128)
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64) serialize_u128(u128)
        serialize_f32(f32).to_bits() serialize_f64(f64).to_bits()
    }

    #[inline]
    fn serialize_none(self) -> Taken {
        Ok(named("Option", "None"))
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Taken {
        self.wrap("Option", "Some", value)
    }

    #[inline]
    fn serialize_unit(self) -> Taken {
        Ok(named("()", ""))
    }

    #[inline]
    fn serialize_unit_struct(self, name: &'static str) -> Taken {
        Ok(named(name, ""))
    }

    #[inline]
    fn serialize_unit_variant(self, name: &'static str, _: u32, variant: &'static str) -> Taken {
        Ok(named(name, variant))
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &'static str, value: &T) -> Taken {
        self.wrap(name, "", value)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        name: &'static str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Taken {
        self.wrap(name, variant, value)
    }

    #[inline]
    fn serialize_seq(self, _: Option<usize>) -> Taken<Parts> {
        self.open("[]", "")
    }

    #[inline]
    fn serialize_tuple(self, _: usize) -> Taken<Parts> {
        self.open("(,)", "")
    }

    #[inline]
    fn serialize_tuple_struct(self, name: &'static str, _: usize) -> Taken<Parts> {
        self.open(name, "")
    }

    #[inline]
    fn serialize_tuple_variant(
        self,
        name: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Taken<Parts> {
        self.open(name, variant)
    }

    #[inline]
    fn serialize_map(self, _: Option<usize>) -> Taken<Parts> {
        self.open("{}", "")
    }

    #[inline]
    fn serialize_struct(self, name: &'static str, _: usize) -> Taken<Parts> {
        self.open(name, "")
    }

    #[inline]
    fn serialize_struct_variant(
        self,
        name: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Taken<Parts> {
        self.open(name, variant)
    }
}

struct Parts {
    level: Level,
    sum: Fingerprint,
    /// Of a map's latest key.
    key: Fingerprint,
}

impl Parts {
    #[inline]
    fn add<T: Serialize + ?Sized>(&mut self, label: Fingerprint, value: &T) -> Taken<()> {
        let part = label.mixed(value.serialize(self.level)?);
        self.sum.shape = self.sum.shape.wrapping_add(part.shape);
        self.sum.contents = self.sum.contents.wrapping_add(part.contents);
        Ok(())
    }
}

macro_rules! compounds {
    ($($trait:ident::$method:ident($($field:ident)?) { $($more:tt)* })*) => {$(
        impl ser::$trait for Parts {
            type Ok = Fingerprint;
            type Error = Refusal;

            #[inline]
            fn $method<T: Serialize + ?Sized>(&mut self, $($field: &'static str,)? value: &T) -> Taken<()> {
                self.add(self.key $(.mixed(Fingerprint::leaf($field, ())))?, value)
            }

            #[inline]
            fn end(self) -> Taken {
                Ok(self.sum)
            }

            $($more)*
        }
    )*};
}

compounds! {
    SerializeSeq::serialize_element() {}
    SerializeTuple::serialize_element() {}
    SerializeTupleStruct::serialize_field() {}
    SerializeTupleVariant::serialize_field() {}
    SerializeStruct::serialize_field(field) {}
    SerializeStructVariant::serialize_field(field) {}
    SerializeMap::serialize_value() {
        fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Taken<()> {
            self.key = key.serialize(self.level)?;
            Ok(())
        }
    }
}
