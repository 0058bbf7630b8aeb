use std::ops::Deref;

use super::{EntityMut, Mut, World, error::EntityMutableFetchError, or_panic};
use crate::ecs::{
    component::{Component, Mutable},
    entity::Entity,
    event::Event,
    message::{Message, MessageId, WriteBatchIds},
    query::{QueryData, QueryFilter, QueryState},
    resource::Resource,
    system::{Commands, Query},
};

/// The world, with every call but those that change which entities and components there are.
///
/// As a parameter it takes the whole world, so a system that has it gets its commands from [`commands`](Self::commands).
pub struct DeferredWorld<'w>(&'w mut World);

impl<'w> From<&'w mut World> for DeferredWorld<'w> {
    fn from(world: &'w mut World) -> Self {
        Self(world)
    }
}

impl Deref for DeferredWorld<'_> {
    type Target = World;

    fn deref(&self) -> &World {
        self.0
    }
}

impl DeferredWorld<'_> {
    pub fn reborrow(&mut self) -> DeferredWorld<'_> {
        DeferredWorld(self.0)
    }

    pub fn commands(&mut self) -> Commands<'_, '_> {
        self.0.commands()
    }

    pub fn get_mut<T: Component<Mutability = Mutable>>(&mut self, entity: Entity) -> Option<Mut<'_, T>> {
        self.0.get_mut(entity)
    }

    pub fn get_entity_mut(&mut self, entity: Entity) -> Result<EntityMut<'_>, EntityMutableFetchError> {
        Ok(self.0.get_entity_mut(entity)?.into_mutable())
    }

    #[track_caller]
    pub fn entity_mut(&mut self, entity: Entity) -> EntityMut<'_> {
        or_panic(self.get_entity_mut(entity))
    }

    pub fn query<'s, D: QueryData, F: QueryFilter>(
        &mut self,
        state: &'s mut QueryState<D, F>,
    ) -> Query<'_, 's, D, F> {
        state.query_mut(self.0)
    }

    #[track_caller]
    pub fn resource_mut<R: Resource<Mutability = Mutable>>(&mut self) -> Mut<'_, R> {
        self.0.resource_mut()
    }

    pub fn get_resource_mut<R: Resource<Mutability = Mutable>>(&mut self) -> Option<Mut<'_, R>> {
        self.0.get_resource_mut()
    }

    pub fn write_message<M: Message>(&mut self, message: M) -> Option<MessageId<M>> {
        self.0.write_message(message)
    }

    pub fn write_message_default<M: Message + Default>(&mut self) -> Option<MessageId<M>> {
        self.0.write_message_default()
    }

    pub fn write_message_batch<M: Message>(
        &mut self,
        messages: impl IntoIterator<Item = M>,
    ) -> Option<WriteBatchIds<M>> {
        self.0.write_message_batch(messages)
    }

    pub fn trigger(&mut self, event: impl Event) {
        self.commands().trigger(event);
    }
}
