//! Systems that are run on demand.

use std::{
    any::TypeId,
    fmt,
    hash::{Hash, Hasher},
    marker::PhantomData,
};

use super::{
    BoxedSystem, IntoSystem, RunSystemError, System, SystemIn, SystemInput, SystemParamValidationError,
    pass_commands,
};
use crate::ecs::{
    component::{Component, Mutable},
    entity::Entity,
    error::BevyError,
    world::World,
};

pub struct SystemId<I: SystemInput = (), O = ()>(Entity, PhantomData<fn(I) -> O>);

impl<I: SystemInput, O> SystemId<I, O> {
    pub fn entity(self) -> Entity {
        self.0
    }

    pub fn from_entity(entity: Entity) -> Self {
        Self(entity, PhantomData)
    }
}

impl<I: SystemInput, O> Clone for SystemId<I, O> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<I: SystemInput, O> Copy for SystemId<I, O> {}
impl<I: SystemInput, O> Eq for SystemId<I, O> {}

impl<I: SystemInput, O> PartialEq for SystemId<I, O> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<I: SystemInput, O> Hash for SystemId<I, O> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<I: SystemInput, O> fmt::Debug for SystemId<I, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("SystemId").field(&self.0).finish()
    }
}

#[derive(thiserror::Error, Debug)]
pub enum RegisteredSystemError {
    #[error("the entity {0} has no system with that input and output")]
    SystemIdNotRegistered(Entity),
    #[error("the system has not been cached")]
    SystemNotCached,
    #[error("the system of the entity {0} is running already, or has panicked")]
    SystemMissing(Entity),
    #[error("the system was skipped: {0}")]
    Skipped(SystemParamValidationError),
    #[error("the system has failed: {0}")]
    Failed(BevyError),
}

impl From<RunSystemError> for RegisteredSystemError {
    fn from(error: RunSystemError) -> Self {
        match error {
            RunSystemError::Skipped(reason) => Self::Skipped(reason),
            RunSystemError::Failed(error) => Self::Failed(error),
        }
    }
}

/// It is empty while the system runs.
pub(super) struct Registered<I, O>(Option<BoxedSystem<I, O>>, bool);

impl<I: SystemInput + 'static, O: 'static> Registered<I, O> {
    pub(super) fn new<M>(system: impl IntoSystem<I, O, M>) -> Self {
        Self(Some(Box::new(IntoSystem::into_system(system))), false)
    }
}

impl<I: SystemInput + 'static, O: 'static> Component for Registered<I, O> {
    type Mutability = Mutable;
}

impl World {
    pub fn register_system<I: SystemInput + 'static, O: 'static, M>(
        &mut self,
        system: impl IntoSystem<I, O, M>,
    ) -> SystemId<I, O> {
        SystemId::from_entity(self.spawn(Registered::new(system)).id())
    }

    pub fn register_boxed_system<I: SystemInput + 'static, O: 'static>(
        &mut self,
        system: BoxedSystem<I, O>,
    ) -> SystemId<I, O> {
        self.register_system(system)
    }

    pub fn unregister_system<I: SystemInput + 'static, O: 'static>(
        &mut self,
        id: SystemId<I, O>,
    ) -> Result<(), RegisteredSystemError> {
        self.get::<Registered<I, O>>(id.0).ok_or(RegisteredSystemError::SystemIdNotRegistered(id.0))?;
        self.despawn(id.0);
        Ok(())
    }

    pub fn run_system<O: 'static>(&mut self, id: SystemId<(), O>) -> Result<O, RegisteredSystemError> {
        self.run_system_with(id, ())
    }

    pub fn run_system_with<I: SystemInput + 'static, O: 'static>(
        &mut self,
        SystemId(entity, _): SystemId<I, O>,
        input: I::Inner<'_>,
    ) -> Result<O, RegisteredSystemError> {
        let registered = self
            .get_mut::<Registered<I, O>>(entity)
            .ok_or(RegisteredSystemError::SystemIdNotRegistered(entity))?;
        let Registered(system, is_initialized) = registered.into_inner();
        let mut system = system.take().ok_or(RegisteredSystemError::SystemMissing(entity))?;
        if !std::mem::replace(is_initialized, true) {
            system.initialize(self);
        }
        let outcome = system.run_without_applying_deferred(input, self);
        pass_commands(&mut *system, self);
        // It goes back first, so that its commands can run it again.
        if let Some(mut registered) = self.get_mut::<Registered<I, O>>(entity) {
            registered.0 = Some(system);
        }
        self.flush();
        Ok(outcome?)
    }

    pub fn register_system_cached<I, O, M, S>(&mut self, system: S) -> SystemId<I, O>
    where
        I: SystemInput + 'static,
        O: 'static,
        S: IntoSystem<I, O, M> + 'static,
    {
        const {
            assert!(
                size_of::<S>() == 0,
                "a cached system is found by its type, so it cannot capture anything"
            )
        };
        let key = TypeId::of::<(S, O)>();
        let known = self.cached_systems.get(&key).copied().filter(|entity| self.get_entity(*entity).is_ok());
        let entity = known.unwrap_or_else(|| self.register_system(system).0);
        self.cached_systems.insert(key, entity);
        SystemId::from_entity(entity)
    }

    pub fn unregister_system_cached<I, O, M, S>(&mut self, _: S) -> Result<(), RegisteredSystemError>
    where
        I: SystemInput + 'static,
        O: 'static,
        S: IntoSystem<I, O, M> + 'static,
    {
        let entity = self.cached_systems.remove(&TypeId::of::<(S, O)>());
        self.unregister_system(SystemId::<I, O>::from_entity(
            entity.ok_or(RegisteredSystemError::SystemNotCached)?,
        ))
    }

    pub fn run_system_cached<O: 'static, M, S: IntoSystem<(), O, M> + 'static>(
        &mut self,
        system: S,
    ) -> Result<O, RegisteredSystemError> {
        self.run_system_cached_with(system, ())
    }

    pub fn run_system_cached_with<I, O, M, S>(
        &mut self,
        system: S,
        input: I::Inner<'_>,
    ) -> Result<O, RegisteredSystemError>
    where
        I: SystemInput + 'static,
        O: 'static,
        S: IntoSystem<I, O, M> + 'static,
    {
        let id = self.register_system_cached(system);
        self.run_system_with(id, input)
    }
}

pub trait RunSystemOnce: Sized {
    fn run_system_once<T: IntoSystem<(), Out, M>, Out, M>(self, system: T) -> Result<Out, RunSystemError> {
        self.run_system_once_with(system, ())
    }

    fn run_system_once_with<T: IntoSystem<In, Out, M>, In: SystemInput, Out, M>(
        self,
        system: T,
        input: SystemIn<'_, T::System>,
    ) -> Result<Out, RunSystemError>;
}

impl RunSystemOnce for &mut World {
    fn run_system_once_with<T: IntoSystem<In, Out, M>, In: SystemInput, Out, M>(
        self,
        system: T,
        input: SystemIn<'_, T::System>,
    ) -> Result<Out, RunSystemError> {
        let mut system = T::into_system(system);
        system.initialize(self);
        system.run(input, self)
    }
}
