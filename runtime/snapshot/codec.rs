//! Moves the values of one type between a world and an encoding. The forms' files arrange them.

use std::any::{Any, TypeId};

use serde::{Serialize, de::DeserializeOwned};

use super::{
    decode::{self, Input, Misread, UnknownFields},
    encode::{self, Demands, Output, Written},
};
use crate::{
    backend::{Batch, Listed},
    types::{Component, Entity, Plain, Resource, Same, Serial, id_of, is_link, is_serial},
    world::{Backend, Serials, World},
};

type Read<T = ()> = Result<T, Misread>;

pub(super) const NEXT_SERIAL: &str = "polyecs::NextSerial";

/// Whether every schema has the component already.
pub(super) fn is_built_in(id: TypeId) -> bool {
    is_link(id) || is_serial(id)
}

pub(super) struct ComponentCodec<B: Backend> {
    pub(super) name: &'static str,
    /// What a world knows it by.
    pub(super) id: TypeId,
    /// The type that is read, which for another crate's is its `Foreign`.
    pub(super) listed: TypeId,
    /// All the entities have the component.
    pub(super) write: fn(&World<B>, &[Entity], Output<'_>, Demands) -> Written,
    /// Gives each entity of the batch its value. The input has as many.
    pub(super) read: fn(Input<'_>, UnknownFields, &mut Batch<B::__Store>) -> Read,
    /// These two are for a `Vec` of the type with that `id`, which no entity holds.
    pub(super) write_list: fn(&dyn Any, Output<'_>, Demands) -> Written,
    pub(super) read_list: fn(Input<'_>, UnknownFields) -> Read<(usize, AnyList)>,
}

type AnyList = Box<dyn Any + Send + Sync>;

impl<B: Backend> ComponentCodec<B> {
    pub(super) fn new<T: Component + Serialize + DeserializeOwned>(name: &'static str) -> Self {
        Self {
            name,
            id: id_of::<T>(),
            listed: TypeId::of::<T>(),
            write: |world, entities, output, demands| {
                let values = world.query::<&T>();
                // A library may hide an entity from queries, as bevy does a disabled one.
                let value = |entity: &Entity| values.get(*entity).or_else(|| world.get(*entity));
                let mut values =
                    entities.iter().map(|entity| value(entity).expect("its layout has the type"));
                encode::values::<T, T>(&mut values, output, demands)
            },
            read: |input, unknown, batch| {
                let ty = B::__Store::component_type::<T::__Native>();
                ty.check_alignment().map_err(|error| Misread::at(0, error))?;
                batch.push(
                    decode::values::<T>(input, unknown)?.into_iter().map(T::__Native::from_user).collect(),
                );
                Ok(())
            },
            write_list: |list, output, demands| {
                let list: &Vec<T::__Plain> = list.downcast_ref().expect("values of this type");
                encode::values::<T, T>(&mut list.iter().map(Plain::as_wrapped), output, demands)
            },
            read_list: |input, unknown| {
                let list: Vec<_> =
                    decode::values::<T>(input, unknown)?.into_iter().map(T::__Plain::unwrap).collect();
                Ok((list.len(), Box::new(list)))
            },
        }
    }
}

pub(super) struct ResourceCodec<B: Backend> {
    pub(super) name: &'static str,
    pub(super) id: TypeId,
    pub(super) listed: TypeId,
    pub(super) is_in: fn(&World<B>) -> bool,
    pub(super) write: fn(&World<B>, Output<'_>, Demands) -> Written,
    /// The input has one value.
    pub(super) read: fn(Input<'_>, UnknownFields) -> Read<Box<dyn Any>>,
    /// Inserts what `read` gave, or removes the resource.
    pub(super) set: fn(&mut World<B>, Option<Box<dyn Any>>),
}

impl<B: Backend> ResourceCodec<B> {
    pub(super) fn new<R: Resource + Serialize + DeserializeOwned>(name: &'static str) -> Self {
        Self {
            name,
            id: TypeId::of::<R::__Plain>(),
            listed: TypeId::of::<R>(),
            is_in: |world| world.resource::<R>().is_ok(),
            write: |world, output, demands| {
                encode::values::<R, R>(&mut world.resource::<R>().into_iter(), output, demands)
            },
            read: read_one::<R>,
            set: |world, value| match value {
                Some(value) => world.insert_resource::<R>(*value.downcast().expect("it is from `read`")),
                None => drop(world.remove_resource::<R>()),
            },
        }
    }

    /// The serial of the next spawn, which the loader checks and sets.
    pub(super) fn next_serial() -> Self {
        Self {
            name: NEXT_SERIAL,
            id: TypeId::of::<Serials>(),
            listed: TypeId::of::<Serial>(),
            is_in: |world| world.own_serials().is_some(),
            write: |world, output, demands| {
                let next = world.own_serials().map(|serials| Serial(serials.next));
                encode::values::<Serial, Serial>(&mut next.iter(), output, demands)
            },
            read: read_one::<Serial>,
            set: |_, _| {},
        }
    }
}

fn read_one<T: Serialize + DeserializeOwned + 'static>(
    input: Input<'_>,
    unknown: UnknownFields,
) -> Read<Box<dyn Any>> {
    Ok(Box::new(decode::values::<T>(input, unknown)?.pop().expect("a resource has one value")))
}
