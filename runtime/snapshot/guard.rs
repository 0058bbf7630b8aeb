//! Stands between a decoder and a type's `Deserialize`, so that every encoding has the same limits.

use std::{cell::RefCell, fmt, marker::PhantomData};

use serde::de::{
    Deserialize, DeserializeSeed, Deserializer, EnumAccess, Error, IgnoredAny, MapAccess, SeqAccess,
    VariantAccess, Visitor,
};

use super::fields::{Fields, no_such_field};
use crate::stack::too_deep;

/// The room that a collection can claim before elements have come to fill it.
const TRUSTED_ELEMENTS: usize = 256;

/// Wraps a deserializer, and then everything that passes between it and the type.
pub(super) struct Guard<'a, T> {
    inner: T,
    limits: Limits<'a>,
}

#[derive(Clone, Copy)]
struct Limits<'a> {
    depth: usize,
    max_depth: usize,
    /// If unknown fields are refused.
    fields: Option<&'a RefCell<Fields>>,
    /// Whether what comes next is the value of a field.
    is_field: bool,
}

impl<'a, T> Guard<'a, T> {
    /// With `fields`, one that the type ignores is an error.
    pub(super) fn new(inner: T, max_depth: usize, fields: Option<&'a RefCell<Fields>>) -> Self {
        Self { inner, limits: Limits { depth: 0, max_depth, fields, is_field: false } }
    }
}

impl<'a> Limits<'a> {
    #[inline]
    fn around<T>(self, inner: T) -> Guard<'a, T> {
        Guard { inner, limits: self }
    }

    #[inline]
    fn deeper<T, E: Error>(self, inner: T) -> Result<Guard<'a, T>, E> {
        if self.depth < self.max_depth {
            Ok(Self { depth: self.depth + 1, is_field: false, ..self }.around(inner))
        } else {
            Err(E::custom(too_deep(self.max_depth)))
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
        deserialize_bool() deserialize_char() deserialize_f32() deserialize_f64()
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

    /// This is how serde buffers a value.
    #[inline]
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        if self.limits.is_field && self.limits.fields.is_some_and(note_buffered) {
            self.inner.deserialize_ignored_any(IgnoredAny)?;
            // No text, so only a type that takes anything takes it.
            return visitor.visit_bytes(&[0xFF]);
        }
        self.inner.deserialize_any(self.limits.around(visitor))
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        self.limits.fields.map_or(Ok(()), note_ignored).map_err(Error::custom)?;
        self.inner.deserialize_ignored_any(visitor)
    }

    fn is_human_readable(&self) -> bool {
        self.inner.is_human_readable()
    }
}

/// Says whether the value is to be spoilt.
fn note_buffered(fields: &RefCell<Fields>) -> bool {
    let Fields { latest, buffered, spoilt, .. } = &mut *fields.borrow_mut();
    if let Some(buffered) = buffered.as_mut().filter(|buffered| !buffered.contains(latest)) {
        buffered.insert(latest.clone());
    }
    spoilt.as_ref() == Some(latest)
}

fn note_ignored(fields: &RefCell<Fields>) -> Result<(), String> {
    let Fields { latest, written, is_learning, has_refused, .. } = &mut *fields.borrow_mut();
    if *is_learning {
        written.insert(latest.clone());
    }
    *has_refused = !written.contains(latest);
    if *has_refused { Err(no_such_field(latest)) } else { Ok(()) }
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
            if let Some(fields) = self.limits.fields {
                let latest = &mut fields.borrow_mut().latest;
                latest.clear();
                latest.push_str(&text);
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
        visit_none() visit_unit() visit_bool(v: bool) visit_char(v: char) visit_f64(v: f64)
        visit_i8(v: i8) visit_i16(v: i16) visit_i32(v: i32) visit_i64(v: i64) visit_i128(v: i128)
        visit_u8(v: u8) visit_u16(v: u16) visit_u32(v: u32) visit_u64(v: u64) visit_u128(v: u128)
        visit_bytes(v: &[u8]) visit_borrowed_bytes(v: &'de [u8]) visit_byte_buf(v: Vec<u8>)
    }
    visit_string! { visit_str(&str) visit_borrowed_str(&'de str) visit_string(String) }
    visit_nested! {
        visit_some(Deserializer) visit_newtype_struct(Deserializer) visit_seq(SeqAccess) visit_map(MapAccess)
    }

    #[inline]
    fn visit_f32<E: Error>(self, number: f32) -> Result<V::Value, E> {
        if let (true, Some(fields)) = (number.is_infinite(), self.limits.fields) {
            fields.borrow_mut().has_infinity = true;
        }
        self.inner.visit_f32(number)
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
        self.inner.next_value_seed(Limits { is_field: true, ..self.limits }.around(seed))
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
