//! Schedules. bevy's own planner gives the order of the systems and the sync points, and our executor runs them.

mod condition;
mod config;
mod executor;
mod plan;
mod schedules;

use std::{
    any::{TypeId, type_name},
    fmt,
};

pub use bevy_ecs::schedule::{InternedScheduleLabel, InternedSystemSet, SingleThreadedExecutor};
pub use polyecs_app_macros::{ScheduleLabel, SystemSet};

pub(crate) use self::config::{Node, Rule};

// The glob brings the traits, and their derives give way to ours.
pub use self::{
    bevys::*,
    condition::{BoxedCondition, SystemCondition, common_conditions},
    config::{IntoScheduleConfigs, Schedulable, ScheduleConfigs},
    executor::{ApplyDeferred, Schedule},
    schedules::{Schedules, TryRunScheduleError},
};
use super::system::Shape;

mod bevys {
    pub use bevy_ecs::schedule::{ScheduleLabel, SystemSet};
}

/// The systems that are made of one function.
#[derive(SystemSet, Clone, Copy, PartialEq, Eq, Hash)]
pub struct FunctionSet(TypeId, &'static str);

impl FunctionSet {
    pub(crate) fn of<F: 'static>() -> Self {
        Self(TypeId::of::<F>(), type_name::<F>())
    }
}

impl fmt::Debug for FunctionSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.1)
    }
}

#[diagnostic::on_unimplemented(message = "`{Self}` is neither a set of systems nor a system's function")]
pub trait IntoSystemSet<Marker>: Sized {
    type Set: SystemSet;

    fn into_system_set(self) -> Self::Set;
}

impl<S: SystemSet> IntoSystemSet<()> for S {
    type Set = Self;

    fn into_system_set(self) -> Self {
        self
    }
}

impl<F: Shape<M> + 'static, M> IntoSystemSet<(M,)> for F {
    type Set = FunctionSet;

    fn into_system_set(self) -> FunctionSet {
        FunctionSet::of::<F>()
    }
}
