//! Changes to the world that wait for a sync point.

use std::{any::type_name, cell::RefCell};

use bevy_utils::DebugName;
use polyecs::any::Loan;

use super::{
    EntityCommands, IntoSystem, Lender, ReadOnlySystemParam, SystemId, SystemInput, SystemMeta, SystemParam,
    registry::Registered,
};
use crate::ecs::{
    bundle::{Bundle, InsertMode},
    entity::{Entity, EntityNotSpawnedError},
    error::{BevyError, CommandOutput, ErrorContext, warn},
    event::Event,
    message::{Message, Messages},
    observer::IntoObserver,
    query::{QueryData, QueryFilter},
    resource::Resource,
    schedule::ScheduleLabel,
    world::{CommandQueue, FromWorld, Queued, World},
};

pub trait Command: Send + 'static {
    type Out: CommandOutput;

    fn apply(self, world: &mut World) -> Self::Out;

    fn handle_error(self) -> impl Command<Out = ()>
    where
        Self: Sized,
    {
        |world: &mut World| apply_or_report(self, world)
    }

    fn handle_error_with(
        self,
        handler: impl FnOnce(BevyError, ErrorContext) + Send + 'static,
    ) -> impl Command<Out = ()>
    where
        Self: Sized,
    {
        |world: &mut World| apply_or(self, world, handler)
    }

    fn ignore_error(self) -> impl Command<Out = ()>
    where
        Self: Sized,
    {
        |world: &mut World| _ = self.apply(world)
    }
}

fn apply_or<C: Command>(command: C, world: &mut World, handler: impl FnOnce(BevyError, ErrorContext)) {
    if let Some(error) = command.apply(world).to_err() {
        handler(error, context(type_name::<C>()));
    }
}

/// The world's handler is read afterwards, as the command may replace it.
fn apply_or_report<C: Command>(command: C, world: &mut World) {
    if let Some(error) = command.apply(world).to_err() {
        world.fallback_error_handler()(error, context(type_name::<C>()));
    }
}

impl<F: FnOnce(&mut World) -> Out + Send + 'static, Out: CommandOutput> Command for F {
    type Out = Out;

    #[inline]
    fn apply(self, world: &mut World) -> Out {
        self(world)
    }
}

pub(super) fn context(command: &'static str) -> ErrorContext {
    ErrorContext::Command { name: DebugName::borrowed(command) }
}

pub struct Commands<'w, 's> {
    pub(super) queue: &'s mut CommandQueue,
    /// For its handles.
    loan: Loan<'w>,
}

impl<'w, 's> Commands<'w, 's> {
    pub fn new(queue: &'s mut CommandQueue, world: &'w World) -> Self {
        Self::over(queue, world.store.lend_shared(&world.no_params))
    }

    #[inline]
    pub(crate) fn over(queue: &'s mut CommandQueue, loan: Loan<'w>) -> Self {
        Self { queue, loan }
    }

    #[inline]
    pub fn reborrow(&mut self) -> Commands<'w, '_> {
        Commands { queue: self.queue, loan: self.loan }
    }

    pub fn rebound_to<'q>(&self, queue: &'q mut CommandQueue) -> Commands<'w, 'q> {
        Commands { queue, loan: self.loan }
    }

    pub fn append(&mut self, other: &mut CommandQueue) {
        self.queue.append(other);
    }

    #[inline]
    pub(crate) fn push(&mut self, command: impl FnOnce(&mut World) + Send + 'static) {
        self.queue.0.push(Queued::boxed(command));
    }

    pub fn queue<C: Command>(&mut self, command: C) {
        self.push(|world| apply_or_report(command, world));
    }

    pub fn queue_handled<C: Command>(
        &mut self,
        command: C,
        handler: impl FnOnce(BevyError, ErrorContext) + Send + 'static,
    ) {
        self.push(|world| apply_or(command, world, handler));
    }

    pub fn queue_silenced(&mut self, command: impl Command) {
        self.push(|world| _ = command.apply(world));
    }

    fn reserve(&self) -> Entity {
        self.loan.reserve()
    }

    pub fn spawn<B: Bundle>(&mut self, bundle: B) -> EntityCommands<'_> {
        let entity = self.reserve();
        self.push(move |world| {
            let bundle = world.pack(bundle);
            world.spawn_parcel(Some(entity), bundle);
        });
        self.entity(entity)
    }

    pub fn spawn_empty(&mut self) -> EntityCommands<'_> {
        self.spawn(())
    }

    pub fn spawn_batch<I: IntoIterator<Item: Bundle> + Send + 'static>(&mut self, bundles: I) {
        self.push(|world| _ = world.spawn_batch(bundles));
    }

    #[inline]
    pub fn entity(&mut self, entity: Entity) -> EntityCommands<'_> {
        EntityCommands { entity, commands: self.reborrow() }
    }

    /// An entity that an earlier command is still to spawn counts.
    pub fn get_entity(&mut self, entity: Entity) -> Result<EntityCommands<'_>, EntityNotSpawnedError> {
        if self.loan.is_reserved(entity) { Ok(self.entity(entity)) } else { self.get_spawned_entity(entity) }
    }

    pub fn get_spawned_entity(
        &mut self,
        entity: Entity,
    ) -> Result<EntityCommands<'_>, EntityNotSpawnedError> {
        if self.loan.contains(entity) { Ok(self.entity(entity)) } else { Err(EntityNotSpawnedError(entity)) }
    }

    pub fn insert_batch<I: IntoIterator<Item = (Entity, B)> + Send + 'static, B: Bundle>(
        &mut self,
        batch: I,
    ) {
        self.queue(|world: &mut World| world.insert_each(batch, InsertMode::Replace));
    }

    pub fn insert_batch_if_new<I: IntoIterator<Item = (Entity, B)> + Send + 'static, B: Bundle>(
        &mut self,
        batch: I,
    ) {
        self.queue(|world: &mut World| world.insert_each(batch, InsertMode::Keep));
    }

    pub fn try_insert_batch<I: IntoIterator<Item = (Entity, B)> + Send + 'static, B: Bundle>(
        &mut self,
        batch: I,
    ) {
        self.queue_handled(|world: &mut World| world.insert_each(batch, InsertMode::Replace), warn);
    }

    pub fn try_insert_batch_if_new<I: IntoIterator<Item = (Entity, B)> + Send + 'static, B: Bundle>(
        &mut self,
        batch: I,
    ) {
        self.queue_handled(|world: &mut World| world.insert_each(batch, InsertMode::Keep), warn);
    }

    pub fn despawn_all<F: QueryFilter>(&mut self) {
        self.push(|world| world.despawn_all::<F>());
    }

    pub fn despawn_all_where<D: QueryData, F: QueryFilter>(
        &mut self,
        goes: impl FnMut(D::Item<'_, '_>) -> bool + Send + 'static,
    ) {
        self.push(|world| world.despawn_all_where::<D, F>(goes));
    }

    pub fn init_resource<R: Resource + FromWorld>(&mut self) {
        self.push(World::init_resource::<R>);
    }

    pub fn insert_resource<R: Resource>(&mut self, resource: R) {
        self.push(|world| world.insert_resource(resource));
    }

    pub fn insert_resource_if_neq<R: Resource + PartialEq>(&mut self, resource: R) {
        self.push(|world| {
            if world.get_resource() != Some(&resource) {
                world.insert_resource(resource);
            }
        });
    }

    pub fn remove_resource<R: Resource>(&mut self) {
        self.push(|world| _ = world.remove_resource::<R>());
    }

    pub fn register_system<I: SystemInput + 'static, O: 'static, M>(
        &mut self,
        system: impl IntoSystem<I, O, M>,
    ) -> SystemId<I, O> {
        SystemId::from_entity(self.spawn(Registered::new(system)).id())
    }

    pub fn unregister_system<I: SystemInput + 'static, O: 'static>(&mut self, id: SystemId<I, O>) {
        self.queue_handled(move |world: &mut World| world.unregister_system(id), warn);
    }

    pub fn run_system(&mut self, id: SystemId) {
        self.run_system_with(id, ());
    }

    pub fn run_system_with<I: SystemInput<Inner<'static>: Send> + 'static>(
        &mut self,
        id: SystemId<I>,
        input: I::Inner<'static>,
    ) {
        self.queue_handled(move |world: &mut World| world.run_system_with(id, input), warn);
    }

    pub fn unregister_system_cached<I, O, M, S>(&mut self, system: S)
    where
        I: SystemInput + Send + 'static,
        O: 'static,
        M: 'static,
        S: IntoSystem<I, O, M> + Send + 'static,
    {
        self.queue_handled(move |world: &mut World| world.unregister_system_cached(system), warn);
    }

    pub fn run_system_cached<M: 'static, S: IntoSystem<(), (), M> + Send + 'static>(&mut self, system: S) {
        self.run_system_cached_with(system, ());
    }

    pub fn run_system_cached_with<I, M, S>(&mut self, system: S, input: I::Inner<'static>)
    where
        I: SystemInput<Inner<'static>: Send> + 'static,
        M: 'static,
        S: IntoSystem<I, (), M> + Send + 'static,
    {
        self.queue_handled(move |world: &mut World| world.run_system_cached_with(system, input), warn);
    }

    pub fn run_schedule(&mut self, label: impl ScheduleLabel) {
        self.queue_handled(move |world: &mut World| world.try_run_schedule(label), warn);
    }

    pub fn trigger(&mut self, event: impl Event) {
        self.push(|world| world.trigger(event));
    }

    pub fn add_observer<M>(&mut self, observer: impl IntoObserver<M>) -> EntityCommands<'_> {
        self.spawn(observer.into_observer())
    }

    pub fn write_message<M: Message>(&mut self, message: M) -> &mut Self {
        self.push(|world| _ = world.resource_mut::<Messages<M>>().write(message));
        self
    }
}

/// Its scopes run one after another, as `par_iter` does.
pub struct ParallelCommands<'w, 's>(RefCell<Commands<'w, 's>>);

impl ParallelCommands<'_, '_> {
    pub fn command_scope<T>(&self, scope: impl FnOnce(Commands<'_, '_>) -> T) -> T {
        scope(self.0.borrow_mut().reborrow())
    }
}

macro_rules! impl_param {
    ($($name:ident: |$commands:ident| $item:expr;)*) => {$(
        impl SystemParam for $name<'_, '_> {
            type State = CommandQueue;
            type Item<'w, 's> = $name<'w, 's>;

            fn init_state(_: &mut World, meta: &mut SystemMeta) -> CommandQueue {
                meta.needs_parts();
                meta.needs.has_deferred = true;
                CommandQueue::default()
            }

            #[inline]
            fn get_param<'w, 's>(queue: &'s mut CommandQueue, lender: &mut Lender<'w>) -> Option<Self::Item<'w, 's>> {
                let $commands = Commands::over(queue, lender.parts().loan);
                Some($item)
            }

            fn queues(queue: &mut CommandQueue, visit: &mut dyn FnMut(&mut CommandQueue)) {
                visit(queue);
            }
        }

        impl ReadOnlySystemParam for $name<'_, '_> {}
    )*};
}

impl_param! {
    Commands: |commands| commands;
    ParallelCommands: |commands| ParallelCommands(RefCell::new(commands));
}
