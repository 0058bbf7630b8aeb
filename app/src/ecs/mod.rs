pub mod bundle;
pub mod change_detection;
pub mod component;
pub mod entity;
pub mod error;
pub mod event;
pub mod hierarchy;
pub mod lifecycle;
pub mod message;
pub mod name;
pub mod observer;
pub mod query;
pub mod relationship;
pub mod resource;
pub mod schedule;
pub mod spawn;
pub mod system;
pub mod world;

pub mod prelude {
    pub use super::{
        bundle::Bundle,
        change_detection::{DetectChanges, DetectChangesMut, Mut, Ref},
        component::Component,
        entity::{ContainsEntity, Entity},
        error::{BevyError, ContextExt, Result, ResultSeverityExt, Severity},
        event::{EntityEvent, Event, EventPattern},
        hierarchy::{ChildOf, ChildSpawner, ChildSpawnerCommands, Children},
        lifecycle::{Add, Despawn, Discard, Insert, Remove, RemovedComponents},
        message::{Message, MessageMutator, MessageReader, MessageWriter, Messages, PopulatedMessageReader},
        name::{Name, NameOrEntity},
        observer::{Observer, On},
        query::{Added, AnyOf, Changed, Has, Or, QueryState, With, Without},
        relationship::RelationshipTarget,
        resource::Resource,
        schedule::{
            ApplyDeferred, IntoScheduleConfigs, IntoSystemSet, Schedule, Schedules, SystemCondition,
            SystemSet, common_conditions::*,
        },
        spawn::{Spawn, SpawnIter, SpawnRelated, SpawnWith, WithOneRelated, WithRelated},
        system::{
            Command, Commands, EntityCommand, EntityCommands, If, In, InMut, InRef, IntoSystem, Local,
            ParallelCommands, ParamSet, Populated, Query, ReadOnlySystem, Res, ResMut, Single, System,
            SystemIn, SystemInput,
        },
        world::{EntityMut, EntityRef, EntityWorldMut, FromWorld, World},
    };
    pub use crate::{children, related};
}

pub use bevy_ecs::{bail, batching, bevy_error, ensure};

pub use crate::{children, related};
