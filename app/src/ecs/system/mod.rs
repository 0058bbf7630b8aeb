mod adapters;
mod commands;
mod entity_commands;
mod function;
mod lender;
mod param_set;
mod params;
mod registry;
mod state;

pub use bevy_ecs::system::{
    In, InMut, InRef, IntoResult, RunSystemError, SystemInput, SystemParamValidationError,
};
pub use polyecs_app_macros::SystemParam;

pub use self::{
    adapters::{CombinatorSystem, Combine, IntoMapSystem, IntoPipeSystem, MapSystem, PipeSystem, WithInput},
    commands::{Command, Commands, ParallelCommands},
    entity_commands::{EntityCommand, EntityCommands, EntityEntryCommands},
    function::{FirstParam, FunctionSystem},
    lender::{Lender, SystemMeta},
    param_set::ParamSet,
    params::{
        If, Local, ReadOnlySystemParam, StaticSystemParam, SystemChangeTick, SystemName, SystemParam,
        SystemParamItem,
    },
    registry::{RegisteredSystemError, RunSystemOnce, SystemId},
    state::SystemState,
};
pub(crate) use self::{function::Shape, lender::Parts};
pub use super::{
    change_detection::{Res, ResMut},
    query::{Populated, Query, Single},
};
use super::{
    schedule::FunctionSet,
    world::{CommandQueue, World},
};

pub type BoxedSystem<In = (), Out = ()> = Box<dyn System<In = In, Out = Out>>;
pub type ScheduleSystem = BoxedSystem;
pub type SystemIn<'a, S> = <<S as System>::In as SystemInput>::Inner<'a>;

/// What a schedule has to know of a system.
#[derive(Clone, Debug, Default)]
pub struct Traits {
    pub(crate) has_deferred: bool,
    pub(crate) is_exclusive: bool,
    /// Whether it is `ApplyDeferred`.
    pub(crate) is_sync_point: bool,
    /// The functions that it is made of, by which it can be named in `before` and `after`.
    pub(crate) functions: Vec<FunctionSet>,
}

pub trait System: Send + Sync + 'static {
    type In: SystemInput;
    type Out;

    fn name(&self) -> &'static str;

    fn initialize(&mut self, world: &mut World) -> Traits;

    fn run_without_applying_deferred(
        &mut self,
        input: SystemIn<'_, Self>,
        world: &mut World,
    ) -> Result<Self::Out, RunSystemError>;

    #[doc(hidden)]
    fn queues(&mut self, _visit: &mut dyn FnMut(&mut CommandQueue)) {}

    // These two are kept out of the vtable, so that they are not compiled for each system.

    fn apply_deferred(&mut self, world: &mut World)
    where
        Self: Sized,
    {
        apply_commands(self, world);
    }

    fn run(&mut self, input: SystemIn<'_, Self>, world: &mut World) -> Result<Self::Out, RunSystemError>
    where
        Self: Sized,
    {
        let out = self.run_without_applying_deferred(input, world)?;
        self.apply_deferred(world);
        Ok(out)
    }
}

pub(crate) fn apply_commands<S: System + ?Sized>(system: &mut S, world: &mut World) {
    system.queues(&mut |queue| queue.apply(world));
}

/// Leaves them for the world's next flush.
pub(crate) fn pass_commands<S: System + ?Sized>(system: &mut S, world: &mut World) {
    system.queues(&mut |queue| world.queue.append(queue));
}

impl<In: SystemInput + 'static, Out: 'static> System for BoxedSystem<In, Out> {
    type In = In;
    type Out = Out;

    fn name(&self) -> &'static str {
        (**self).name()
    }

    fn initialize(&mut self, world: &mut World) -> Traits {
        (**self).initialize(world)
    }

    fn run_without_applying_deferred(
        &mut self,
        input: In::Inner<'_>,
        world: &mut World,
    ) -> Result<Out, RunSystemError> {
        (**self).run_without_applying_deferred(input, world)
    }

    fn queues(&mut self, visit: &mut dyn FnMut(&mut CommandQueue)) {
        (**self).queues(visit);
    }
}

#[diagnostic::on_unimplemented(message = "`{Self}` writes to the world, so it cannot be a condition")]
pub trait ReadOnlySystem: System {}

#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a system with the input `{In}` and the output `{Out}`",
    note = "a system is a function or a closure of up to 16 parameters"
)]
pub trait IntoSystem<In: SystemInput, Out, Marker>: Sized {
    type System: System<In = In, Out = Out>;

    fn into_system(this: Self) -> Self::System;

    fn pipe<B, BIn, BOut, M>(self, next: B) -> IntoPipeSystem<Self, B>
    where
        B: IntoSystem<BIn, BOut, M>,
        for<'a> BIn: SystemInput<Inner<'a> = Out>,
    {
        IntoPipeSystem(self, next)
    }

    fn map<T, F: FnMut(Out) -> T + Send + Sync + 'static>(self, convert: F) -> IntoMapSystem<Self, F> {
        IntoMapSystem(self, convert)
    }

    fn with_input<T>(self, value: T) -> WithInput<Self::System, T>
    where
        for<'a> In: SystemInput<Inner<'a> = &'a mut T>,
        T: Send + Sync + 'static,
    {
        WithInput(Self::into_system(self), value)
    }
}

impl<S: System> IntoSystem<S::In, S::Out, ()> for S {
    type System = Self;

    fn into_system(this: Self) -> Self {
        this
    }
}

/// It panics if the system's parameters conflict.
pub fn assert_is_system<In: SystemInput, Out: 'static, M>(system: impl IntoSystem<In, Out, M>) {
    IntoSystem::into_system(system).initialize(&mut World::new());
}

pub fn assert_is_read_only_system<In: SystemInput, Out: 'static, M, S>(system: S)
where
    S: IntoSystem<In, Out, M, System: ReadOnlySystem>,
{
    assert_is_system(system);
}

/// It also runs the system, on an empty world.
pub fn assert_system_does_not_conflict<Out, M, S: IntoSystem<(), Out, M>>(system: S) {
    World::new().run_system_once(system).expect("the system runs");
}
