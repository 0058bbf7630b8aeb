//! Goes through a query's entities by their handles: from a list, or in combinations.

use std::array;

use super::{Query, QueryData, QueryEntityError, QueryFilter, ReadOnlyQueryData};
use crate::ecs::{
    entity::{ContainsEntity, Entity},
    world::or_panic,
};

#[must_use = "iterators are lazy"]
pub struct QueryManyIter<'w, 's, D: QueryData, F: QueryFilter, I>(
    pub(super) Query<'w, 's, D, F>,
    pub(super) I,
);

#[must_use = "iterators are lazy"]
pub struct QueryManyMatchedIter<I>(I);

#[must_use = "iterators are lazy"]
pub struct QueryManyUnwrappedIter<I>(I);

impl<'s, D: QueryData, F: QueryFilter, I: Iterator<Item: ContainsEntity>> QueryManyIter<'_, 's, D, F, I> {
    pub fn fetch_next(&mut self) -> Option<Result<D::Item<'_, 's>, QueryEntityError>> {
        Some(self.0.get_mut(self.1.next()?.entity()))
    }

    pub fn matched(self) -> QueryManyMatchedIter<Self> {
        QueryManyMatchedIter(self)
    }

    pub fn unwrapped(self) -> QueryManyUnwrappedIter<Self> {
        QueryManyUnwrappedIter(self)
    }
}

impl<'w, 's, D: ReadOnlyQueryData, F: QueryFilter, I: Iterator<Item: ContainsEntity>> Iterator
    for QueryManyIter<'w, 's, D, F, I>
{
    type Item = Result<D::Item<'w, 's>, QueryEntityError>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        Some(self.0.clone().get_inner(self.1.next()?.entity()))
    }
}

impl<'s, D: QueryData, F: QueryFilter, I: Iterator<Item: ContainsEntity>>
    QueryManyMatchedIter<QueryManyIter<'_, 's, D, F, I>>
{
    pub fn fetch_next(&mut self) -> Option<D::Item<'_, 's>> {
        let QueryManyIter(query, entities) = &mut self.0;
        let found = entities.find(|it| query.contains(it.entity()))?;
        query.get_mut(found.entity()).ok()
    }
}

impl<T, I: Iterator<Item = Result<T, QueryEntityError>>> Iterator for QueryManyMatchedIter<I> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        self.0.find_map(Result::ok)
    }
}

impl<'s, D: QueryData, F: QueryFilter, I: Iterator<Item: ContainsEntity>>
    QueryManyUnwrappedIter<QueryManyIter<'_, 's, D, F, I>>
{
    pub fn fetch_next(&mut self) -> Option<D::Item<'_, 's>> {
        self.0.fetch_next().map(or_panic)
    }
}

impl<T, I: Iterator<Item = Result<T, QueryEntityError>>> Iterator for QueryManyUnwrappedIter<I> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        self.0.next().map(or_panic)
    }
}

#[must_use = "iterators are lazy"]
pub struct QueryCombinationIter<'w, 's, D: QueryData, F: QueryFilter, const K: usize> {
    query: Query<'w, 's, D, F>,
    entities: Vec<Entity>,
    /// Those of the next combination, rising.
    places: Option<[usize; K]>,
}

impl<'w, 's, D: QueryData, F: QueryFilter, const K: usize> QueryCombinationIter<'w, 's, D, F, K> {
    pub(super) fn new(query: Query<'w, 's, D, F>) -> Self {
        let entities: Vec<_> = query.iter().with_entities().map(|(entity, _)| entity).collect();
        let places = (1..=entities.len()).contains(&K).then(|| array::from_fn(|place| place));
        Self { query, entities, places }
    }

    #[inline]
    fn next_entities(&mut self) -> Option<[Entity; K]> {
        let now = self.places?;
        let moving = (0..K).rfind(|part| now[*part] + K - part < self.entities.len());
        self.places = moving.map(|moving| {
            array::from_fn(|part| if part < moving { now[part] } else { now[moving] + 1 + part - moving })
        });
        Some(now.map(|place| self.entities[place]))
    }

    #[inline]
    pub fn fetch_next(&mut self) -> Option<[D::Item<'_, 's>; K]> {
        let entities = self.next_entities()?;
        Some(self.query.reborrow().into_known(entities))
    }
}

impl<'w, 's, D: ReadOnlyQueryData, F: QueryFilter, const K: usize> Iterator
    for QueryCombinationIter<'w, 's, D, F, K>
{
    type Item = [D::Item<'w, 's>; K];

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let entities = self.next_entities()?;
        Some(self.query.clone().into_known(entities))
    }
}
