//! Messages lie in bevy's own double buffers, so they expire exactly as bevy's do.

use std::{
    any::type_name,
    ops::{Deref, DerefMut},
};

pub use bevy_ecs::message::{
    MessageCursor, MessageId, MessageIterator, MessageIteratorWithId, MessageMutIterator,
    MessageMutIteratorWithId, MessageUpdateSystems, Messages, ShouldUpdateMessages, WriteBatchIds,
};
pub use polyecs_app_macros::Message;

// The glob brings the trait, and its derive gives way to ours.
pub use self::bevys::*;
use super::{
    batching::BatchingStrategy,
    change_detection::{DetectChangesMut, Tick},
    resource::Resource,
    system::{Lender, Local, ReadOnlySystemParam, Res, ResMut, SystemMeta, SystemParam},
    world::World,
};

mod bevys {
    pub use bevy_ecs::message::Message;
}

plain_resources!([M: Message] Messages<M>);

#[derive(SystemParam)]
pub struct MessageReader<'w, 's, M: Message> {
    cursor: Local<'s, MessageCursor<M>>,
    #[system_param(validation_message = "the message is not known; call `App::add_message` for it")]
    messages: Res<'w, Messages<M>>,
}

#[derive(SystemParam)]
pub struct MessageWriter<'w, M: Message> {
    #[system_param(validation_message = "the message is not known; call `App::add_message` for it")]
    messages: ResMut<'w, Messages<M>>,
}

#[derive(SystemParam)]
pub struct MessageMutator<'w, 's, M: Message> {
    cursor: Local<'s, MessageCursor<M>>,
    #[system_param(validation_message = "the message is not known; call `App::add_message` for it")]
    messages: ResMut<'w, Messages<M>>,
}

macro_rules! impl_cursor {
    ($($name:ident)*) => {$(
        impl<M: Message> $name<'_, '_, M> {
            pub fn len(&self) -> usize {
                self.cursor.len(&self.messages)
            }

            pub fn is_empty(&self) -> bool {
                self.len() == 0
            }

            pub fn clear(&mut self) {
                self.cursor.clear(&self.messages);
            }
        }
    )*};
}

impl_cursor!(MessageReader MessageMutator);

macro_rules! impl_writer {
    ($($type:ty),*) => {$(
        impl<M: Message> $type {
            pub fn write(&mut self, message: M) -> MessageId<M> {
                self.messages.write(message)
            }

            pub fn write_batch(&mut self, messages: impl IntoIterator<Item = M>) -> WriteBatchIds<M> {
                self.messages.write_batch(messages)
            }

            pub fn write_default(&mut self) -> MessageId<M>
            where
                M: Default,
            {
                self.write(M::default())
            }
        }
    )*};
}

impl_writer!(MessageWriter<'_, M>, MessageMutator<'_, '_, M>);

impl<M: Message> MessageReader<'_, '_, M> {
    pub fn read(&mut self) -> MessageIterator<'_, M> {
        self.cursor.read(&self.messages)
    }

    pub fn read_with_id(&mut self) -> MessageIteratorWithId<'_, M> {
        self.cursor.read_with_id(&self.messages)
    }

    pub fn par_read(&mut self) -> MessageParIter<'_, M> {
        MessageParIter(self.read_with_id())
    }
}

impl<M: Message> MessageMutator<'_, '_, M> {
    pub fn read(&mut self) -> MessageMutIterator<'_, M> {
        self.cursor.read_mut(&mut self.messages)
    }

    pub fn read_with_id(&mut self) -> MessageMutIteratorWithId<'_, M> {
        self.cursor.read_mut_with_id(&mut self.messages)
    }

    pub fn par_read(&mut self) -> MessageMutParIter<'_, M> {
        MessageMutParIter(self.read_with_id())
    }
}

macro_rules! parallel_readers {
    ($($name:ident($inner:ident) => $item:ty;)*) => {$(
        /// It runs on the calling thread.
        #[must_use = "it does nothing until `for_each`"]
        pub struct $name<'a, M: Message>($inner<'a, M>);

        impl<'a, M: Message> $name<'a, M> {
            /// One thread takes all as one batch.
            pub fn batching_strategy(self, _: BatchingStrategy) -> Self {
                self
            }

            pub fn for_each(self, visit: impl Fn($item)) {
                self.for_each_with_id(|message, _| visit(message));
            }

            pub fn for_each_with_id(self, visit: impl Fn($item, MessageId<M>)) {
                self.0.for_each(|(message, id)| visit(message, id));
            }

            pub fn len(&self) -> usize {
                self.0.len()
            }

            pub fn is_empty(&self) -> bool {
                self.len() == 0
            }
        }
    )*};
}

parallel_readers! {
    MessageParIter(MessageIteratorWithId) => &'a M;
    MessageMutParIter(MessageMutIteratorWithId) => &'a mut M;
}

pub struct PopulatedMessageReader<'w, 's, M: Message>(MessageReader<'w, 's, M>);

impl<'w, 's, M: Message> Deref for PopulatedMessageReader<'w, 's, M> {
    type Target = MessageReader<'w, 's, M>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<M: Message> DerefMut for PopulatedMessageReader<'_, '_, M> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

impl<M: Message> SystemParam for PopulatedMessageReader<'_, '_, M> {
    type State = <MessageReader<'static, 'static, M> as SystemParam>::State;
    type Item<'w, 's> = PopulatedMessageReader<'w, 's, M>;

    fn init_state(world: &mut World, meta: &mut SystemMeta) -> Self::State {
        MessageReader::<M>::init_state(world, meta)
    }

    fn get_param<'w, 's>(state: &'s mut Self::State, lender: &mut Lender<'w>) -> Option<Self::Item<'w, 's>> {
        let reader = MessageReader::<M>::get_param(state, lender)?;
        if reader.is_empty() {
            lender.skip::<Self, _>("there are no messages")
        } else {
            Some(PopulatedMessageReader(reader))
        }
    }
}

impl<M: Message> ReadOnlySystemParam for PopulatedMessageReader<'_, '_, M> {}

#[derive(Resource, Default)]
pub struct MessageRegistry {
    pub should_update: ShouldUpdateMessages,
    /// Each swaps the buffers of one type, if they have been written after the tick.
    updates: Vec<fn(&mut World, Tick)>,
}

impl MessageRegistry {
    pub fn register_message<M: Message>(world: &mut World) {
        world.init_resource::<Messages<M>>();
        world.get_resource_or_init::<Self>().updates.push(|world, since| {
            if world.resource_changed_after::<Messages<M>>(since)
                && let Some(mut messages) = world.get_resource_mut::<Messages<M>>()
            {
                messages.bypass_change_detection().update();
            }
        });
    }
}

pub fn signal_message_update_system(registry: Option<ResMut<'_, MessageRegistry>>) {
    if let Some(mut registry) = registry {
        registry.should_update = ShouldUpdateMessages::Ready;
    }
}

/// Buffers that nobody has written since the update before last are empty, and are left alone.
pub fn message_update_system(world: &mut World, mut before_last: Local<'_, Tick>) {
    let since = std::mem::replace(&mut *before_last, world.last_change_tick());
    let Some(mut registry) = world.get_resource_mut::<MessageRegistry>() else { return };
    if registry.should_update == ShouldUpdateMessages::Ready {
        registry.should_update = ShouldUpdateMessages::Waiting;
    }
    let updates = std::mem::take(&mut registry.updates);
    updates.iter().for_each(|update| update(world, since));
    world.resource_mut::<MessageRegistry>().updates = updates;
}

pub fn message_update_condition(registry: Option<Res<'_, MessageRegistry>>) -> bool {
    registry.is_none_or(|registry| registry.should_update != ShouldUpdateMessages::Waiting)
}

impl World {
    pub fn write_message<M: Message>(&mut self, message: M) -> Option<MessageId<M>> {
        self.write_message_batch([message])?.next()
    }

    pub fn write_message_default<M: Message + Default>(&mut self) -> Option<MessageId<M>> {
        self.write_message(M::default())
    }

    pub fn write_message_batch<M: Message>(
        &mut self,
        messages: impl IntoIterator<Item = M>,
    ) -> Option<WriteBatchIds<M>> {
        let written = self.get_resource_mut::<Messages<M>>().map(|mut all| all.write_batch(messages));
        if written.is_none() {
            bevy_log::error!(
                "the message `{}` is not known; call `App::add_message` for it",
                type_name::<M>()
            );
        }
        written
    }
}
