//! Hands a tree of values to serde, and notes what the type does with each.

use std::{
    any::type_name,
    cell::{Cell, RefCell},
};

use rustc_hash::FxHashSet;
use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, Error, IntoDeserializer, MapAccess, SeqAccess, VariantAccess,
    Visitor, value::BorrowedStrDeserializer,
};
use toml::{Spanned, de::DeValue};

use super::{
    fault::Fault,
    key::Key,
    layers::Layers,
    tree::{Node, Step, Value},
};

/// The nodes are only compared.
pub(super) type Nodes = FxHashSet<*const Node>;

pub(super) const TOO_LARGE_FOR_F32: &str = "the number is too large for an f32";

/// What all the readers of one pass share.
pub(super) struct Pass<'a> {
    pub(super) layers: &'a Layers,
    /// Members that count as not there.
    pub(super) skipped: &'a Nodes,
    /// If so, long tables and arrays are cut short, except for the way to the decoy.
    pub(super) is_pruned: bool,
    /// The values that the type has asked to skip.
    pub(super) ignored: RefCell<Nodes>,
    /// Those that serde has buffered for it.
    pub(super) buffered: RefCell<Nodes>,
    /// How many values have been handed over.
    pub(super) work: &'a Cell<usize>,
}

#[derive(Clone, Copy)]
pub(super) struct Reader<'a, 'de> {
    pub(super) pass: &'a Pass<'a>,
    pub(super) node: &'de Node,
    /// The way from here to the value for which a decoy stands, if it lies below.
    pub(super) decoy: Option<&'a [Step<'a>]>,
}

impl<'a, 'de> Reader<'a, 'de> {
    fn children(self) -> Children<'a, 'de> {
        /// A pruned table keeps so many members, which its type may need. A pruned array may be a tuple that long.
        const KEPT: usize = 32;

        let child = |(step, node)| {
            let rest = self.decoy.and_then(|path| path.split_first()).filter(|(next, _)| **next == step);
            (step, Self { node, decoy: rest.map(|(_, rest)| rest), ..self })
        };
        let all =
            self.node.children().filter(|(_, node)| !self.pass.skipped.contains(&std::ptr::from_ref(*node)));
        let children: Vec<_> = match self.decoy.and_then(<[_]>::first).filter(|_| self.pass.is_pruned) {
            None => all.take(if self.pass.is_pruned { KEPT } else { usize::MAX }).map(child).collect(),
            Some(&Step::Index(index)) => {
                let first = if index < KEPT { 0 } else { index };
                (first..=index)
                    .map(Step::Index)
                    .filter_map(|step| Some((step, self.node.get(step)?)))
                    .map(child)
                    .collect()
            }
            Some(&Step::Key(key)) => {
                let next = self.node.members().and_then(|members| members.get_key_value(key));
                all.take(KEPT)
                    .filter(|(step, _)| *step != Step::Key(key))
                    .chain(next.map(|(key, node)| (Step::Key(key), node)))
                    .map(child)
                    .collect()
            }
        };
        self.pass.work.update(|work| work + children.len());
        Children { rest: children.into_iter(), value: None }
    }

    fn is_lenient(self) -> bool {
        self.pass.layers.files.get(self.node.place.file).is_some_and(|file| file.is_lenient)
    }

    fn is_decoy(self) -> bool {
        self.decoy.is_some_and(<[_]>::is_empty)
    }

    fn visit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        if self.is_decoy() {
            return Decoy::WHOLE.deserialize_any(visitor);
        }
        let visited = match self.node.value {
            Value::Text(ref text) => visitor.visit_borrowed_str(text),
            Value::Integer(number) => match (i64::try_from(number), u64::try_from(number)) {
                (Ok(number), _) => visitor.visit_i64(number),
                (_, Ok(number)) => visitor.visit_u64(number),
                _ => visitor.visit_i128(number),
            },
            Value::Huge(number) => visitor.visit_u128(number),
            Value::Float(number) => visitor.visit_f64(number),
            Value::Boolean(truth) => visitor.visit_bool(truth),
            Value::Datetime(moment) => (Spanned::new(0..0, DeValue::Datetime(moment)).into_deserializer())
                .deserialize_any(visitor)
                .map_err(|error| Fault::custom(error.message())),
            Value::Array(_) => self.visit_elements(visitor),
            Value::Table(..) => visitor.visit_map(self.children()),
        };
        visited.map_err(|fault| fault.at(self.node))
    }

    fn visit_elements<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        let mut elements = self.children();
        let value = visitor.visit_seq(&mut elements)?;
        match elements.rest.next().filter(|_| !self.is_lenient()) {
            Some((_, surplus)) => {
                Err(Fault::custom("this element is one too many; remove it").at(surplus.node))
            }
            None => Ok(value),
        }
    }
}

macro_rules! typed {
    ($($method:ident($($type:ty),*))*) => {$(
        fn $method<V: Visitor<'de>>(self, $(_: $type,)* visitor: V) -> Result<V::Value, Fault> {
            self.visit(visitor)
        }
    )*};
}

impl<'de> Deserializer<'de> for Reader<'_, 'de> {
    type Error = Fault;

    typed! {
        deserialize_bool() deserialize_char() deserialize_f64() deserialize_str() deserialize_string()
        deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64() deserialize_i128()
        deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64() deserialize_u128()
        deserialize_bytes() deserialize_byte_buf() deserialize_identifier() deserialize_unit()
        deserialize_seq() deserialize_map() deserialize_tuple(usize) deserialize_unit_struct(&'static str)
        deserialize_tuple_struct(&'static str, usize) deserialize_struct(&'static str, &'static [&'static str])
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        // Only its name tells serde's own buffer from a type that keeps whatever it is given.
        if type_name::<V>().starts_with("serde") && type_name::<V>().contains("ContentVisitor") {
            self.pass.buffered.borrow_mut().insert(self.node);
        }
        self.visit(visitor)
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        self.pass.ignored.borrow_mut().insert(self.node);
        visitor.visit_unit()
    }

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        if overflows_f32(self.node) && !self.is_lenient() && !self.is_decoy() {
            return Err(Fault::custom(TOO_LARGE_FOR_F32).at(self.node));
        }
        self.visit(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Fault> {
        visitor.visit_newtype_struct(self)
    }

    /// A variant with data is a table of one key. That of the last file replaces any other.
    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Fault> {
        match &self.node.value {
            Value::Text(name) if !self.is_decoy() => visitor.visit_enum(BorrowedStrDeserializer::new(name)),
            Value::Table(..) if !self.is_decoy() => {
                let variants = Vec::from_iter(self.children().rest);
                let last_file = variants.iter().map(|(_, data)| data.node.place.file).max();
                let mut latest =
                    variants.into_iter().filter(|(_, data)| Some(data.node.place.file) == last_file);
                match (latest.next(), latest.next()) {
                    (Some((Step::Key(name), data)), None) => visitor.visit_enum(Variant(name, data)),
                    _ => Err(Fault::custom("expected a table with one key, which names a variant")),
                }
            }
            _ => self.visit(visitor),
        }
        .map_err(|fault| fault.at(self.node))
    }
}

pub(super) fn overflows_f32(node: &Node) -> bool {
    matches!(node.value, Value::Float(number) if (number as f32).is_infinite())
}

struct Children<'a, 'de> {
    rest: std::vec::IntoIter<(Step<'de>, Reader<'a, 'de>)>,
    /// That of the latest key.
    value: Option<Reader<'a, 'de>>,
}

/// A fault in a conversion comes after the value has been read, so it gets its node here.
fn read<'de, S: DeserializeSeed<'de>>(seed: S, reader: Reader<'_, 'de>) -> Result<S::Value, Fault> {
    seed.deserialize(reader).map_err(|fault| fault.at(reader.node))
}

impl<'de> SeqAccess<'de> for Children<'_, 'de> {
    type Error = Fault;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Fault> {
        self.rest.next().map(|(_, element)| read(seed, element)).transpose()
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.rest.len())
    }
}

impl<'de> MapAccess<'de> for Children<'_, 'de> {
    type Error = Fault;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Fault> {
        let Some((Step::Key(key), value)) = self.rest.next() else { return Ok(None) };
        self.value = Some(value);
        seed.deserialize(Key(key)).map(Some).map_err(|fault| fault.at(value.node))
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Fault> {
        read(seed, self.value.take().ok_or_else(|| Fault::custom("a value was asked for before its key"))?)
    }
}

struct Variant<'a, 'de>(&'de str, Reader<'a, 'de>);

impl<'a, 'de> EnumAccess<'de> for Variant<'a, 'de> {
    type Error = Fault;
    type Variant = Reader<'a, 'de>;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self::Variant), Fault> {
        Ok((seed.deserialize(Key(self.0)).map_err(|fault| fault.at(self.1.node))?, self.1))
    }
}

impl<'de> VariantAccess<'de> for Reader<'_, 'de> {
    type Error = Fault;

    fn unit_variant(self) -> Result<(), Fault> {
        match &self.node.value {
            Value::Array(_) | Value::Table(..) if self.node.children().next().is_none() => Ok(()),
            _ => Err(Fault::custom("this variant has no data").at(self.node)),
        }
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Fault> {
        read(seed, self)
    }

    /// Its data is an array, or a table whose keys count from 0.
    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, Fault> {
        let counts = self
            .node
            .members()
            .is_some_and(|all| all.keys().zip(0..).all(|(key, index)| key.parse() == Ok(index)));
        if counts {
            self.visit_elements(visitor).map_err(|fault| fault.at(self.node))
        } else {
            self.visit(visitor)
        }
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        self.visit(visitor)
    }
}

/// A value that serde can buffer and skip, and that no type takes: more newtypes around each other than a type has.
struct Decoy(u8);

impl Decoy {
    const WHOLE: Self = Self(8);
}

impl<'de> Deserializer<'de> for Decoy {
    type Error = Fault;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self.0.checked_sub(1) {
            Some(rest) => visitor.visit_newtype_struct(Self(rest)),
            None => visitor.visit_unit(),
        }
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf option unit unit_struct
        newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}
