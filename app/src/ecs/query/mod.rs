//! Queries. Each is one of polyecs's over the game's components and the [`Record`](super::world::Record), which leads to the ticks.

mod data;
mod filter;
mod iter;
mod lookups;
mod parallel;
mod param;
mod sorting;
mod state;

pub use bevy_ecs::query::QuerySingleError;
pub use polyecs_app_macros::{QueryData, QueryFilter};

pub use self::{
    data::{AnyOf, Has, QueryData, QueryData as IterQueryData, QueryItem, ROQueryItem, ReadOnlyQueryData},
    filter::{Added, ArchetypeFilter, Changed, Or, QueryFilter, With, Without},
    iter::QueryIter,
    lookups::{QueryCombinationIter, QueryManyIter, QueryManyMatchedIter, QueryManyUnwrappedIter},
    parallel::{QueryParIter, QueryParManyIter},
    param::{Populated, Query, Single},
    sorting::Lens,
    state::QueryState,
};
use super::entity::{Entity, EntityNotSpawnedError};

/// Stands where bevy names an archetype, which not every backend has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NoArchetype;

#[derive(thiserror::Error, Clone, Copy, Debug, PartialEq, Eq)]
pub enum QueryEntityError {
    #[error("the entity {0} does not match the query")]
    QueryDoesNotMatch(Entity, NoArchetype),
    #[error(transparent)]
    NotSpawned(#[from] EntityNotSpawnedError),
    #[error("the entity {0} is asked for mutably more than once")]
    AliasedMutability(Entity),
}
