//! Reads and writes the values of one type, in either form. The forms' files arrange them.

use std::{any::TypeId, fmt::Write, mem};

use ron::value::RawValue;
use serde::{Serialize, de::DeserializeOwned};

use crate::{
    backend::{Batch, Listed},
    messages::{Message, Post, mailbox::Inbox},
    types::{Component, Entity, Resource, Same, id_of},
    world::{Backend, World},
};

pub(super) enum Output<'a> {
    Binary(&'a mut Vec<u8>),
    /// A value is appended to each.
    Text(&'a mut [String]),
}

pub(super) enum Input<'a> {
    /// This many values, and nothing else.
    Binary(&'a [u8], usize),
    Text(&'a [&'a RawValue]),
}

/// Or why not.
pub(super) type Written = Result<(), String>;

/// The place of the value that is wrong, and why.
pub(super) type Misread = (usize, String);

pub(super) struct ComponentCodec<B: Backend> {
    pub(super) name: &'static str,
    pub(super) id: TypeId,
    /// All the entities have the component.
    pub(super) write: fn(&World<B>, &[Entity], Output<'_>) -> Written,
    /// Gives each entity of the batch its value. The input has as many.
    pub(super) read: fn(Input<'_>, &mut Batch<B::__Store>) -> Result<(), Misread>,
}

impl<B: Backend> ComponentCodec<B> {
    pub(super) fn new<T: Component + Serialize + DeserializeOwned>(name: &'static str) -> Self {
        Self {
            name,
            id: id_of::<T>(),
            write: |world, entities, output| {
                let values = world.query::<&T>();
                // A library may hide an entity from queries, as bevy does a disabled one.
                let value = |entity: &Entity| values.get(*entity).or_else(|| world.get(*entity));
                write(entities.iter().map(|entity| value(entity).expect("its layout has the type")), output)
            },
            read: |input, batch| {
                let ty = B::__Store::component_type::<T::__Native>();
                ty.check_alignment().map_err(|error| (0, error.to_string()))?;
                batch.push(read::<T>(input)?.into_iter().map(T::__Native::from_user).collect());
                Ok(())
            },
        }
    }
}

pub(super) type Insert<B> = Box<dyn FnOnce(&mut World<B>)>;

pub(super) struct ResourceCodec<B: Backend> {
    pub(super) name: &'static str,
    pub(super) id: TypeId,
    pub(super) is_in: fn(&World<B>) -> bool,
    pub(super) write: fn(&World<B>, Output<'_>) -> Written,
    pub(super) read: fn(Input<'_>) -> Result<Insert<B>, Misread>,
}

impl<B: Backend> ResourceCodec<B> {
    pub(super) fn new<R: Resource + Serialize + DeserializeOwned>(name: &'static str) -> Self {
        Self {
            name,
            id: TypeId::of::<R::__Plain>(),
            is_in: |world| world.resource::<R>().is_ok(),
            write: |world, output| write(world.resource::<R>().into_iter(), output),
            read: |input| {
                let values = read::<R>(input)?;
                Ok(Box::new(|world| values.into_iter().for_each(|value| world.insert_resource(value))))
            },
        }
    }

    /// The mailboxes of `#[subscribe]`, as one value: a list of them, each with the name of its system.
    pub(super) fn subscriptions<M>(name: &'static str) -> Self
    where
        M: Message<__Keys: Serialize + DeserializeOwned> + Serialize + DeserializeOwned,
    {
        Self {
            name,
            id: TypeId::of::<Inbox<M>>(),
            is_in: |world| world.resource::<Post>().is_ok_and(|post| !post.subscriptions::<M>().is_empty()),
            write: |world, output| {
                let owned = world.resource::<Post>().map(Post::subscriptions::<M>).unwrap_or_default();
                let list: Vec<_> = owned.iter().map(|(system, inbox)| (system, &**inbox)).collect();
                write([&list].into_iter(), output)
            },
            read: |input| {
                let list = read::<Vec<(String, Inbox<M>)>>(input)?.into_iter().flatten();
                Ok(Box::new(|world| list.for_each(|(system, inbox)| world.post().keep_for(system, inbox))))
            },
        }
    }
}

fn write<'a, T: Serialize + 'a>(values: impl Iterator<Item = &'a T>, output: Output<'_>) -> Written {
    match output {
        Output::Binary(bytes) => {
            let mut serializer = postcard::Serializer { output: Appender(mem::take(bytes)) };
            for value in values {
                // postcard keeps no message, so RON is asked for the value's own.
                let explain = |error: postcard::Error| match ron::to_string(value) {
                    Ok(_) => error.to_string(),
                    Err(error) => error.to_string(),
                };
                value.serialize(&mut serializer).map_err(explain)?;
            }
            *bytes = serializer.output.0;
        }
        Output::Text(lines) => {
            for (value, line) in values.zip(lines) {
                ron::ser::to_writer(line as &mut dyn Write, value).map_err(|error| error.to_string())?;
            }
        }
    }
    Ok(())
}

struct Appender(Vec<u8>);

impl postcard::ser_flavors::Flavor for Appender {
    type Output = ();

    #[inline(always)]
    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        self.0.extend_from_slice(bytes);
        Ok(())
    }

    #[inline(always)]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.0.push(byte);
        Ok(())
    }

    fn finalize(self) -> postcard::Result<()> {
        Ok(())
    }
}

fn read<T: DeserializeOwned>(input: Input<'_>) -> Result<Vec<T>, Misread> {
    /// The room that a count can claim before values have come to fill it.
    const TRUSTED_BYTES: usize = 1 << 20;

    match input {
        Input::Binary(bytes, count) => {
            let mut deserializer = postcard::Deserializer::from_bytes(bytes);
            let mut values = Vec::with_capacity(count.min(TRUSTED_BYTES / size_of::<T>().max(1)));
            for place in 0..count {
                let refuse = |error| match error {
                    postcard::Error::SerdeDeCustom => (place, "a value is not valid".to_owned()),
                    error => (place, error.to_string().to_lowercase()),
                };
                values.push(T::deserialize(&mut deserializer).map_err(refuse)?);
            }
            match deserializer.finalize() {
                Ok([]) => Ok(values),
                _ => Err((0, "its values are longer than those of the type".to_owned())),
            }
        }
        Input::Text(texts) => {
            let parse = |(place, text): (usize, &&RawValue)| {
                text.into_rust().map_err(|error| (place, error.code.to_string()))
            };
            texts.iter().enumerate().map(parse).collect()
        }
    }
}
