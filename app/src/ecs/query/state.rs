//! A query outside a system.

use std::any::type_name;

use super::{
    Query, QueryCombinationIter, QueryData, QueryEntityError, QueryFilter, QueryIter, QueryManyIter,
    QueryParIter, QuerySingleError, ROQueryItem,
    param::{KeptFor, keep},
};
use crate::ecs::{
    entity::{ContainsEntity, Entity},
    system::{Lender, ReadOnlySystemParam, SystemMeta, SystemParam},
    world::{FromWorld, World},
};

pub struct QueryState<D: QueryData, F: QueryFilter = ()> {
    writing: (SystemMeta, KeptFor<D, F>),
    reading: (SystemMeta, KeptFor<D::ReadOnly, F>),
}

fn alone<D: QueryData, F: QueryFilter>(world: &mut World) -> (SystemMeta, KeptFor<D, F>) {
    let mut meta = SystemMeta::new(type_name::<QueryState<D, F>>(), world);
    let kept = keep::<D, F>(world, &mut meta);
    (meta, kept)
}

impl<D: QueryData, F: QueryFilter> QueryState<D, F> {
    pub fn new(world: &mut World) -> Self {
        Self { writing: alone::<D, F>(world), reading: alone::<D::ReadOnly, F>(world) }
    }

    /// It does nothing, as a query always catches up when it is used.
    pub fn update_archetypes(&mut self, _: &World) {}

    #[track_caller]
    pub fn query_manual<'w, 's>(&'s self, world: &'w World) -> Query<'w, 's, D::ReadOnly, F> {
        Query::lend(&self.reading.1, self.reading.0.shared_parts(world, world.window()))
    }

    #[track_caller]
    pub fn query<'w, 's>(&'s mut self, world: &'w World) -> Query<'w, 's, D::ReadOnly, F> {
        self.query_manual(world)
    }

    #[track_caller]
    pub fn query_mut<'w, 's>(&'s mut self, world: &'w mut World) -> Query<'w, 's, D, F> {
        let window = world.window();
        Query::lend(&self.writing.1, self.writing.0.exclusive_parts(world, window))
    }

    pub fn iter<'w, 's>(&'s mut self, world: &'w World) -> QueryIter<'w, 's, D::ReadOnly, F> {
        self.query(world).into_iter()
    }

    pub fn iter_manual<'w, 's>(&'s self, world: &'w World) -> QueryIter<'w, 's, D::ReadOnly, F> {
        self.query_manual(world).into_iter()
    }

    pub fn iter_mut<'w, 's>(&'s mut self, world: &'w mut World) -> QueryIter<'w, 's, D, F> {
        self.query_mut(world).into_iter()
    }

    pub fn par_iter<'w, 's>(&'s mut self, world: &'w World) -> QueryParIter<'w, 's, D::ReadOnly, F> {
        QueryParIter(self.iter(world))
    }

    pub fn par_iter_mut<'w, 's>(&'s mut self, world: &'w mut World) -> QueryParIter<'w, 's, D, F> {
        QueryParIter(self.iter_mut(world))
    }

    pub fn iter_combinations<'w, 's, const K: usize>(
        &'s mut self,
        world: &'w World,
    ) -> QueryCombinationIter<'w, 's, D::ReadOnly, F, K> {
        QueryCombinationIter::new(self.query(world))
    }

    pub fn iter_combinations_mut<'w, 's, const K: usize>(
        &'s mut self,
        world: &'w mut World,
    ) -> QueryCombinationIter<'w, 's, D, F, K> {
        QueryCombinationIter::new(self.query_mut(world))
    }

    pub fn iter_many<'w, 's, I: IntoIterator<Item: ContainsEntity>>(
        &'s mut self,
        world: &'w World,
        entities: I,
    ) -> QueryManyIter<'w, 's, D::ReadOnly, F, I::IntoIter> {
        QueryManyIter(self.query(world), entities.into_iter())
    }

    pub fn iter_many_mut<'w, 's, I: IntoIterator<Item: ContainsEntity>>(
        &'s mut self,
        world: &'w mut World,
        entities: I,
    ) -> QueryManyIter<'w, 's, D, F, I::IntoIter> {
        QueryManyIter(self.query_mut(world), entities.into_iter())
    }

    pub fn get<'w>(
        &mut self,
        world: &'w World,
        entity: Entity,
    ) -> Result<ROQueryItem<'w, '_, D>, QueryEntityError> {
        self.get_manual(world, entity)
    }

    pub fn get_manual<'w>(
        &self,
        world: &'w World,
        entity: Entity,
    ) -> Result<ROQueryItem<'w, '_, D>, QueryEntityError> {
        self.query_manual(world).get_inner(entity)
    }

    pub fn get_mut<'w>(
        &mut self,
        world: &'w mut World,
        entity: Entity,
    ) -> Result<D::Item<'w, '_>, QueryEntityError> {
        self.query_mut(world).get_inner(entity)
    }

    pub fn get_many<'w, const N: usize>(
        &mut self,
        world: &'w World,
        entities: [Entity; N],
    ) -> Result<[ROQueryItem<'w, '_, D>; N], QueryEntityError> {
        self.query(world).get_many_inner(entities)
    }

    pub fn get_many_mut<'w, const N: usize>(
        &mut self,
        world: &'w mut World,
        entities: [Entity; N],
    ) -> Result<[D::Item<'w, '_>; N], QueryEntityError> {
        self.query_mut(world).get_many_mut_inner(entities)
    }

    pub fn single<'w>(&mut self, world: &'w World) -> Result<ROQueryItem<'w, '_, D>, QuerySingleError> {
        self.query(world).single_inner()
    }

    pub fn single_mut<'w>(&mut self, world: &'w mut World) -> Result<D::Item<'w, '_>, QuerySingleError> {
        self.query_mut(world).single_inner()
    }
}

impl<D: QueryData, F: QueryFilter> FromWorld for QueryState<D, F> {
    fn from_world(world: &mut World) -> Self {
        Self::new(world)
    }
}

impl<D: QueryData + 'static, F: QueryFilter + 'static> SystemParam for &mut QueryState<D, F> {
    type State = QueryState<D, F>;
    type Item<'w, 's> = &'s mut QueryState<D, F>;

    fn init_state(world: &mut World, _: &mut SystemMeta) -> Self::State {
        QueryState::new(world)
    }

    fn get_param<'w, 's>(state: &'s mut Self::State, _: &mut Lender<'w>) -> Option<Self::Item<'w, 's>> {
        Some(state)
    }
}

impl<D: QueryData + 'static, F: QueryFilter + 'static> ReadOnlySystemParam for &mut QueryState<D, F> {}
