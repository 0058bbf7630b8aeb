//! Stands between a decoder and a type's `Deserialize`, so that every encoding has the same limits.

use std::{cell::RefCell, fmt, marker::PhantomData};

use serde::de::{
    Deserialize, DeserializeSeed, Deserializer, EnumAccess, Error, IgnoredAny, MapAccess, SeqAccess,
    VariantAccess, Visitor,
};

/// How deep a value may be, in a save and in a load. Each struct, tuple, collection, `Some` and variant with data is
/// a level.
pub(crate) const MAX_DEPTH: usize = 256;

#[cold]
pub(crate) fn too_deep() -> String {
    format!("it is nested more than {MAX_DEPTH} levels deep")
}

/// The room that a collection can claim before elements have come to fill it.
const TRUSTED_ELEMENTS: usize = 256;

/// Wraps a deserializer, and then everything that passes between it and the type.
pub(crate) struct Guard<'a, T> {
    inner: T,
    limits: Limits<'a>,
}

#[derive(Clone, Copy)]
struct Limits<'a> {
    depth: usize,
    /// If unknown fields are denied, the latest string. When a value is ignored, that is the name of its field.
    latest: Option<&'a RefCell<String>>,
    drains: bool,
}

impl<'a, T> Guard<'a, T> {
    /// With a `scratch` string, a field that the type ignores is an error.
    pub(crate) fn new(inner: T, scratch: Option<&'a RefCell<String>>) -> Self {
        Self { inner, limits: Limits { depth: 0, latest: scratch, drains: false } }
    }

    /// Reads, as ignored values, the elements of a sequence that the type leaves. `inner` must bear being asked for
    /// more after a sequence's end.
    pub(crate) fn draining(inner: T) -> Self {
        Self { inner, limits: Limits { depth: 0, latest: None, drains: true } }
    }
}

impl<'a> Limits<'a> {
    #[inline]
    fn around<T>(self, inner: T) -> Guard<'a, T> {
        Guard { inner, limits: self }
    }

    #[inline]
    fn deeper<T, E: Error>(self, inner: T) -> Result<Guard<'a, T>, E> {
        if self.depth < MAX_DEPTH {
            Ok(Self { depth: self.depth + 1, ..self }.around(inner))
        } else {
            Err(E::custom(too_deep()))
        }
    }
}

macro_rules! pass_on {
    ($($method:ident($($argument:ident: $type:ty),*))*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, $($argument: $type,)* visitor: V) -> Result<V::Value, Self::Error> {
            self.inner.$method($($argument,)* self.limits.around(visitor))
        }
    )*};
}

impl<'de, D: Deserializer<'de>> Deserializer<'de> for Guard<'_, D> {
    type Error = D::Error;

    pass_on! {
        deserialize_any() deserialize_bool() deserialize_char() deserialize_f32() deserialize_f64()
        deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64() deserialize_i128()
        deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64() deserialize_u128()
        deserialize_str() deserialize_string() deserialize_bytes() deserialize_byte_buf() deserialize_identifier()
        deserialize_option() deserialize_unit() deserialize_seq() deserialize_map() deserialize_tuple(len: usize)
        deserialize_unit_struct(name: &'static str)
        deserialize_newtype_struct(name: &'static str)
        deserialize_tuple_struct(name: &'static str, len: usize)
        deserialize_struct(name: &'static str, fields: &'static [&'static str])
        deserialize_enum(name: &'static str, variants: &'static [&'static str])
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        match self.limits.latest {
            Some(field) => Err(Error::custom(format_args!("the type has no field `{}`", field.borrow()))),
            None => self.inner.deserialize_ignored_any(visitor),
        }
    }

    fn is_human_readable(&self) -> bool {
        self.inner.is_human_readable()
    }
}

macro_rules! visit_plain {
    ($($method:ident($($value:ident: $type:ty)?))*) => {$(
        #[inline]
        fn $method<E: Error>(self $(, $value: $type)?) -> Result<V::Value, E> {
            self.inner.$method($($value)?)
        }
    )*};
}

macro_rules! visit_string {
    ($($method:ident($type:ty))*) => {$(
        #[inline]
        fn $method<E: Error>(self, text: $type) -> Result<V::Value, E> {
            if let Some(latest) = self.limits.latest {
                latest.borrow_mut().replace_range(.., &text[..]);
            }
            self.inner.$method(text)
        }
    )*};
}

macro_rules! visit_nested {
    ($($method:ident($access:ident))*) => {$(
        #[inline]
        fn $method<A: $access<'de>>(self, access: A) -> Result<V::Value, A::Error> {
            self.inner.$method(self.limits.deeper::<_, A::Error>(access)?)
        }
    )*};
}

impl<'de, V: Visitor<'de>> Visitor<'de> for Guard<'_, V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inner.expecting(f)
    }

    visit_plain! {
        visit_none() visit_unit() visit_bool(v: bool) visit_char(v: char) visit_f32(v: f32) visit_f64(v: f64)
        visit_i8(v: i8) visit_i16(v: i16) visit_i32(v: i32) visit_i64(v: i64) visit_i128(v: i128)
        visit_u8(v: u8) visit_u16(v: u16) visit_u32(v: u32) visit_u64(v: u64) visit_u128(v: u128)
        visit_bytes(v: &[u8]) visit_borrowed_bytes(v: &'de [u8]) visit_byte_buf(v: Vec<u8>)
    }
    visit_string! { visit_str(&str) visit_borrowed_str(&'de str) visit_string(String) }
    visit_nested! {
        visit_some(Deserializer) visit_newtype_struct(Deserializer) visit_map(MapAccess)
    }

    #[inline]
    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<V::Value, A::Error> {
        let value = self.inner.visit_seq(self.limits.deeper::<_, A::Error>(&mut access)?)?;
        while self.limits.drains && access.next_element::<IgnoredAny>()?.is_some() {}
        Ok(value)
    }

    /// The variant's data counts as the level.
    fn visit_enum<A: EnumAccess<'de>>(self, access: A) -> Result<V::Value, A::Error> {
        self.inner.visit_enum(self.limits.around(access))
    }
}

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for Guard<'_, S> {
    type Value = S::Value;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<S::Value, D::Error> {
        self.inner.deserialize(self.limits.around(deserializer))
    }
}

impl<'de, A: SeqAccess<'de>> SeqAccess<'de> for Guard<'_, A> {
    type Error = A::Error;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, A::Error> {
        self.inner.next_element_seed(self.limits.around(seed))
    }

    /// Repeats serde's default, as that is not inlined, and would cost a call for each element of a long list.
    #[inline(always)]
    fn next_element<T: Deserialize<'de>>(&mut self) -> Result<Option<T>, A::Error> {
        self.next_element_seed(PhantomData)
    }

    fn size_hint(&self) -> Option<usize> {
        self.inner.size_hint().filter(|claimed| *claimed <= TRUSTED_ELEMENTS)
    }
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Guard<'_, A> {
    type Error = A::Error;

    #[inline]
    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, A::Error> {
        self.inner.next_key_seed(self.limits.around(seed))
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, A::Error> {
        self.inner.next_value_seed(self.limits.around(seed))
    }

    fn size_hint(&self) -> Option<usize> {
        self.inner.size_hint().filter(|claimed| *claimed <= TRUSTED_ELEMENTS)
    }
}

impl<'a, 'de, A: EnumAccess<'de>> EnumAccess<'de> for Guard<'a, A> {
    type Error = A::Error;
    type Variant = Guard<'a, A::Variant>;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self::Variant), A::Error> {
        let (name, variant) = self.inner.variant_seed(seed)?;
        Ok((name, self.limits.around(variant)))
    }
}

impl<'de, A: VariantAccess<'de>> VariantAccess<'de> for Guard<'_, A> {
    type Error = A::Error;

    pass_on! { tuple_variant(len: usize) struct_variant(fields: &'static [&'static str]) }

    fn unit_variant(self) -> Result<(), A::Error> {
        self.inner.unit_variant()
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, A::Error> {
        self.inner.newtype_variant_seed(self.limits.deeper::<_, A::Error>(seed)?)
    }
}
