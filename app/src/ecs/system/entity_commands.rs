//! Commands for one entity.

use std::{any::type_name, marker::PhantomData};

use super::{Commands, commands::context};
use crate::ecs::{
    bundle::{Bundle, InsertMode},
    change_detection::Mut,
    component::{Component, Mutable},
    entity::Entity,
    error::{BevyError, CommandOutput, ErrorContext, ErrorHandler, ignore, warn},
    event::EntityEvent,
    observer::IntoEntityObserver,
    world::{EntityWorldMut, FromWorld, Queued, World},
};

pub trait EntityCommand: Send + 'static {
    type Out: CommandOutput;

    fn apply(self, entity: EntityWorldMut<'_>) -> Self::Out;
}

impl<F: FnOnce(EntityWorldMut<'_>) -> Out + Send + 'static, Out: CommandOutput> EntityCommand for F {
    type Out = Out;

    #[inline]
    fn apply(self, entity: EntityWorldMut<'_>) -> Out {
        self(entity)
    }
}

impl World {
    /// The entity of a command, if it is alive. If not, that goes to the handler, which with `None` is the world's.
    fn target(
        &mut self,
        entity: Entity,
        command: &'static str,
        handler: Option<ErrorHandler>,
    ) -> Option<EntityWorldMut<'_>> {
        match self.slot(entity) {
            Ok(slot) => Some(self.entity_in(slot)),
            Err(error) => {
                handler.unwrap_or_else(|| self.fallback_error_handler())(error.into(), context(command));
                None
            }
        }
    }
}

fn outcome(command: impl EntityCommand, world: &mut World, entity: Entity) -> Result<(), BevyError> {
    command.apply(world.get_entity_mut(entity)?).to_err().map_or(Ok(()), Err)
}

pub struct EntityCommands<'a> {
    pub(super) entity: Entity,
    pub(super) commands: Commands<'a, 'a>,
}

/// Each insertion comes in two forms: always, and if a condition holds when the command is recorded.
macro_rules! insertions {
    ($($always:ident $maybe:ident: $mode:ident, $handler:expr;)*) => {$(
        pub fn $always<B: Bundle>(&mut self, bundle: B) -> &mut Self {
            let entity = self.entity;
            self.commands.push(move |world| {
                if let Some(mut entity) = world.target(entity, type_name::<B>(), $handler) {
                    entity.insert_as(bundle, InsertMode::$mode);
                }
            });
            self
        }

        pub fn $maybe(&mut self, bundle: impl Bundle, condition: impl FnOnce() -> bool) -> &mut Self {
            if condition() { self.$always(bundle) } else { self }
        }
    )*};
}

macro_rules! removals {
    ($($always:ident $maybe:ident: $handler:expr;)*) => {$(
        pub fn $always<B: Bundle>(&mut self) -> &mut Self {
            self.plain(|world, entity| {
                if let Some(mut entity) = world.target(entity, "remove", Some($handler)) {
                    entity.remove::<B>();
                }
            })
        }

        pub fn $maybe<B: Bundle>(&mut self, condition: impl FnOnce() -> bool) -> &mut Self {
            if condition() { self.$always::<B>() } else { self }
        }
    )*};
}

impl<'a> EntityCommands<'a> {
    #[inline]
    pub fn id(&self) -> Entity {
        self.entity
    }

    pub fn reborrow(&mut self) -> EntityCommands<'_> {
        self.commands.entity(self.entity)
    }

    pub fn commands(&mut self) -> Commands<'_, '_> {
        self.commands.reborrow()
    }

    pub fn commands_mut(&mut self) -> &mut Commands<'a, 'a> {
        &mut self.commands
    }

    #[inline]
    pub(crate) fn plain(&mut self, apply: fn(&mut World, Entity)) -> &mut Self {
        self.commands.queue.0.push(Queued::Plain(self.entity, apply));
        self
    }

    pub fn queue(&mut self, command: impl EntityCommand) -> &mut Self {
        let entity = self.entity;
        self.commands.queue(move |world: &mut World| outcome(command, world, entity));
        self
    }

    pub fn queue_handled(
        &mut self,
        command: impl EntityCommand,
        handler: impl FnOnce(BevyError, ErrorContext) + Send + 'static,
    ) -> &mut Self {
        let entity = self.entity;
        self.commands.queue_handled(move |world: &mut World| outcome(command, world, entity), handler);
        self
    }

    pub fn queue_silenced(&mut self, command: impl EntityCommand) -> &mut Self {
        self.queue_handled(command, ignore)
    }

    /// Queues a method of `EntityWorldMut`.
    pub(crate) fn edit(
        &mut self,
        edit: impl for<'e, 'w> FnOnce(&'e mut EntityWorldMut<'w>) -> &'e mut EntityWorldMut<'w> + Send + 'static,
    ) -> &mut Self {
        self.queue(|mut entity: EntityWorldMut<'_>| _ = edit(&mut entity))
    }

    insertions! {
        insert insert_if: Replace, None;
        insert_if_new insert_if_new_and: Keep, None;
        try_insert try_insert_if: Replace, Some(ignore);
        try_insert_if_new try_insert_if_new_and: Keep, Some(ignore);
    }

    pub fn insert_if_neq<T: Component + PartialEq>(&mut self, component: T) -> &mut Self {
        self.edit(|entity| if entity.get() == Some(&component) { entity } else { entity.insert(component) })
    }

    pub fn entry<T: Component>(&mut self) -> EntityEntryCommands<'_, T> {
        EntityEntryCommands(self.reborrow(), PhantomData)
    }

    removals! {
        remove remove_if: warn;
        try_remove try_remove_if: ignore;
    }

    pub fn remove_with_requires<B: Bundle>(&mut self) -> &mut Self {
        self.edit(|entity| entity.remove_with_requires::<B>())
    }

    pub fn retain<B: Bundle>(&mut self) -> &mut Self {
        self.edit(|entity| entity.retain::<B>())
    }

    pub fn clear(&mut self) -> &mut Self {
        self.retain::<()>()
    }

    pub fn despawn(&mut self) {
        self.plain(|world, entity| {
            _ = world.target(entity, "despawn", Some(warn)).map(EntityWorldMut::despawn)
        });
    }

    pub fn try_despawn(&mut self) {
        self.plain(|world, entity| _ = world.try_despawn(entity));
    }

    pub fn observe<M>(&mut self, observer: impl IntoEntityObserver<M>) -> &mut Self {
        let observer = observer.into_observer_for_entity(self.entity);
        self.queue(|entity: EntityWorldMut<'_>| _ = entity.into_world_mut().spawn(observer))
    }

    pub fn trigger<E: EntityEvent>(&mut self, event: impl FnOnce(Entity) -> E) -> &mut Self {
        self.commands.trigger(event(self.entity));
        self
    }
}

pub struct EntityEntryCommands<'a, T>(EntityCommands<'a>, PhantomData<T>);

impl<T: Component> EntityEntryCommands<'_, T> {
    pub fn entity(&mut self) -> EntityCommands<'_> {
        self.0.reborrow()
    }

    pub fn and_modify(&mut self, modify: impl FnOnce(Mut<'_, T>) + Send + 'static) -> &mut Self
    where
        T: Component<Mutability = Mutable>,
    {
        self.0.queue(|entity: EntityWorldMut<'_>| _ = entity.into_mut().map(modify));
        self
    }

    pub fn or_insert(&mut self, value: T) -> &mut Self {
        self.0.insert_if_new(value);
        self
    }

    pub fn or_try_insert(&mut self, value: T) -> &mut Self {
        self.0.try_insert_if_new(value);
        self
    }

    pub fn or_insert_with(&mut self, make: impl FnOnce() -> T + Send + 'static) -> &mut Self {
        self.0.queue(insert_missing(|_| make()));
        self
    }

    pub fn or_try_insert_with(&mut self, make: impl FnOnce() -> T + Send + 'static) -> &mut Self {
        self.0.queue_silenced(insert_missing(|_| make()));
        self
    }

    pub fn or_default(&mut self) -> &mut Self
    where
        T: Default,
    {
        self.or_insert_with(T::default)
    }

    pub fn or_from_world(&mut self) -> &mut Self
    where
        T: FromWorld,
    {
        self.0.queue(insert_missing(T::from_world));
        self
    }
}

fn insert_missing<T: Component>(make: impl FnOnce(&mut World) -> T + Send + 'static) -> impl EntityCommand {
    |mut entity: EntityWorldMut<'_>| {
        if !entity.contains::<T>() {
            let value = entity.world_scope(make);
            entity.insert_if_new(value);
        }
    }
}
