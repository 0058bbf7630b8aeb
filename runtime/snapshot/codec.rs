//! Moves the values of one type between a world and an encoding. The forms' files arrange them.

use std::any::TypeId;

use serde::{Serialize, de::DeserializeOwned};

use super::{
    decode::{self, Input, Misread, UnknownFields},
    encode::{self, Demands, Output, Written},
};
use crate::{
    backend::{Batch, Listed},
    messages::{Message, Post, inbox::Inbox},
    types::{Component, Entity, Resource, Same, Serial, id_of},
    world::{Backend, Serials, World},
};

type Read<T = ()> = Result<T, Misread>;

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
}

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
                let values = entities.iter().map(|entity| value(entity).expect("its layout has the type"));
                encode::values::<T, T>(values, output, demands)
            },
            read: |input, unknown, batch| {
                let ty = B::__Store::component_type::<T::__Native>();
                ty.check_alignment().map_err(|error| Misread::at(0, error))?;
                batch.push(
                    decode::values::<T>(input, unknown)?.into_iter().map(T::__Native::from_user).collect(),
                );
                Ok(())
            },
        }
    }
}

pub(super) type Insert<B> = Box<dyn FnOnce(&mut World<B>)>;

pub(super) struct ResourceCodec<B: Backend> {
    pub(super) name: &'static str,
    pub(super) id: TypeId,
    pub(super) listed: TypeId,
    pub(super) is_in: fn(&World<B>) -> bool,
    pub(super) write: fn(&World<B>, Output<'_>, Demands) -> Written,
    pub(super) read: fn(Input<'_>, UnknownFields) -> Read<Insert<B>>,
}

impl<B: Backend> ResourceCodec<B> {
    pub(super) fn new<R: Resource + Serialize + DeserializeOwned>(name: &'static str) -> Self {
        Self {
            name,
            id: TypeId::of::<R::__Plain>(),
            listed: TypeId::of::<R>(),
            is_in: |world| world.resource::<R>().is_ok(),
            write: |world, output, demands| {
                encode::values::<R, R>(world.resource::<R>().into_iter(), output, demands)
            },
            read: |input, unknown| {
                let values = decode::values::<R>(input, unknown)?;
                Ok(Box::new(|world| values.into_iter().for_each(|value| world.insert_resource(value))))
            },
        }
    }

    /// The serial of the next spawn.
    pub(super) fn next_serial(name: &'static str) -> Self {
        Self {
            name,
            id: TypeId::of::<Serials>(),
            listed: TypeId::of::<Serial>(),
            is_in: |world| world.own_serials().is_some(),
            write: |world, output, demands| {
                let next = world.own_serials().map(|serials| Serial(serials.next));
                encode::values::<Serial, Serial>(next.iter(), output, demands)
            },
            read: |input, unknown| {
                let next = decode::values::<Serial>(input, unknown)?.pop();
                let serials = next.map(|next| Serials::starting_at(next.get()));
                Ok(Box::new(move |world| world.tally.serials = serials))
            },
        }
    }

    /// The mailboxes of `#[subscribe]`, as one value: a list of them, each with the name of its system.
    pub(super) fn subscriptions<M>(name: &'static str) -> Self
    where
        M: Message<__Keys: Serialize + DeserializeOwned> + Serialize + DeserializeOwned,
    {
        type List<M> = Vec<(String, Inbox<M>)>;

        Self {
            name,
            id: TypeId::of::<Inbox<M>>(),
            listed: TypeId::of::<List<M>>(),
            is_in: |world| world.resource::<Post>().is_ok_and(|post| !post.subscriptions::<M>().is_empty()),
            write: |world, output, demands| {
                let owned = world.resource::<Post>().map(Post::subscriptions::<M>).unwrap_or_default();
                let list: Vec<_> = owned.iter().map(|(system, inbox)| (system, &**inbox)).collect();
                encode::values::<_, List<M>>([&list].into_iter(), output, demands)
            },
            read: |input, unknown| {
                let list = decode::values::<List<M>>(input, unknown)?.into_iter().flatten();
                Ok(Box::new(|world| list.for_each(|(system, inbox)| world.post().keep_for(system, inbox))))
            },
        }
    }
}
