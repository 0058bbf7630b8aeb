//! Compares two values of a type that need not be `PartialEq`, by what they serialise.
//!
//! Their encodings would not do: `Some(None)` and `None` can be the same bytes, and two equal hash maps differ.

use std::{any::type_name, error, fmt};

use serde::{Serialize, Serializer, ser};

use crate::stack::{MAX_DEPTH, too_deep};

/// Not linear, so that changes in two parts do not cancel out in their sum. Checksums are compared across builds and
/// processors, which rules out the hashers of std and of `rustc_hash`.
#[inline(always)]
pub(super) fn mix(a: u64, b: u64) -> u64 {
    let product =
        u128::from((a.rotate_left(23) ^ b).wrapping_add(0x243F_6A88_85A3_08D3)) * 0x9E37_79B9_7F4A_7C15;
    product as u64 ^ (product >> 64) as u64
}

#[inline(always)]
pub(super) fn of_text(text: &str) -> u64 {
    of_bytes(text.as_bytes())
}

#[inline(always)]
fn of_bytes(bytes: &[u8]) -> u64 {
    let (words, rest) = bytes.as_chunks();
    let last = rest.iter().fold(0, |word, byte| word << 8 | u64::from(*byte));
    mix(
        words.iter().fold(mix(0, bytes.len() as u64), |hash, word| mix(hash, u64::from_le_bytes(*word))),
        last,
    )
}

fn of_wide(number: u128) -> u64 {
    mix(mix(0, (number >> 64) as u64), number as u64)
}

/// Hashes of a value, in which the order inside a map or a hashed set plays no part.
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
        Level::take(0, value).map_err(|Refusal(reason)| reason)
    }

    #[inline]
    pub(super) fn as_number(self) -> u64 {
        mix(self.shape, self.contents)
    }

    #[inline(always)]
    fn leaf(kind: &str, contents: u64) -> Self {
        Self { shape: of_text(kind), contents }
    }

    #[inline]
    fn mixed(self, with: Self) -> Self {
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

#[derive(Clone, Copy)]
struct Level {
    /// Counted as the guard does.
    depth: usize,
    /// Of the value that is being serialised.
    type_name: fn() -> &'static str,
}

/// serde shows a set as a list, so only the name of its type tells.
fn is_hashed_set(type_name: &str) -> bool {
    let path = type_name.split('<').next().unwrap_or_default();
    path.ends_with("HashSet") || path.ends_with("DashSet")
}

impl Level {
    #[inline]
    fn take<T: Serialize + ?Sized>(depth: usize, value: &T) -> Taken {
        value.serialize(Self { depth, type_name: type_name::<T> })
    }

    #[inline]
    fn open(self, name: &str, variant: &str) -> Taken<Parts> {
        if self.depth == MAX_DEPTH {
            return Err(ser::Error::custom(too_deep(MAX_DEPTH)));
        }
        let sum = named(name, variant);
        Ok(Parts { depth: self.depth + 1, stride: 1, sum, key: sum })
    }

    #[inline]
    fn wrap<T: Serialize + ?Sized>(self, name: &str, variant: &str, value: &T) -> Taken {
        let parts = self.open(name, variant)?;
        Ok(parts.sum.mixed(Self::take(parts.depth, value)?))
    }
}

#[inline(always)]
fn named(name: &str, variant: &str) -> Fingerprint {
    Fingerprint::leaf(name, 0).mixed(Fingerprint::leaf(variant, 0))
}

macro_rules! leaves {
    ($($($method:ident($type:ty))* => |$value:ident| $hash:expr;)*) => {$($(
        #[inline]
        #[allow(clippy::unnecessary_cast)]
        fn $method(self, $value: $type) -> Taken {
            Ok(Fingerprint::leaf(stringify!($type), $hash))
        }
    )*)*};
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
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64) serialize_bool(bool)
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64) serialize_char(char)
            => |value| value as u64;
        serialize_i128(i128) serialize_u128(u128) => |value| of_wide(value as u128);
        serialize_f32(f32) serialize_f64(f64) => |value| value.to_bits() as u64;
        serialize_str(&str) => |value| of_text(value);
        serialize_bytes(&[u8]) => |value| of_bytes(value);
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
        Ok(Parts { stride: u64::from(!is_hashed_set((self.type_name)())), ..self.open("[]", "")? })
    }

    /// This has the name of the set itself, also behind a pointer or a transparent wrapper.
    #[inline]
    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Taken {
        let mut parts = Self { type_name: type_name::<I>, ..self }.serialize_seq(None)?;
        items.into_iter().try_for_each(|item| parts.add(parts.key, &item)).map(|()| parts.sum)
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
    depth: usize,
    /// How far the label moves on from one element of a list to the next.
    stride: u64,
    sum: Fingerprint,
    /// Of a map's latest key, or else of the place in a list.
    key: Fingerprint,
}

impl Parts {
    #[inline]
    fn add<T: Serialize + ?Sized>(&mut self, label: Fingerprint, value: &T) -> Taken<()> {
        // The label is spread first, or two that differ in a low bit could be made up for by their values.
        let part =
            Fingerprint { contents: mix(0, label.contents), ..label }.mixed(Level::take(self.depth, value)?);
        self.sum.shape = self.sum.shape.wrapping_add(part.shape);
        self.sum.contents = self.sum.contents.wrapping_add(part.contents);
        self.key.contents = self.key.contents.wrapping_add(self.stride);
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
                self.add(self.key $(.mixed(Fingerprint::leaf($field, 0)))?, value)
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
            self.key = Level::take(self.depth, key)?;
            Ok(())
        }
    }
}
