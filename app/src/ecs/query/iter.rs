//! Goes through a query's entities, stretch by stretch as polyecs does.

use std::{fmt, iter::FusedIterator, marker::PhantomData};

use polyecs::Sweep;

use super::{ArchetypeFilter, Query, QueryData, QueryFilter, ReadOnlyQueryData, param::Raw};
use crate::ecs::entity::Entity;

#[must_use = "iterators are lazy"]
pub struct QueryIter<'w, 's, D: QueryData, F: QueryFilter> {
    raw: Sweep<'w, Raw<D>>,
    data: D::Fetch<'w>,
    filter: F::Fetch<'w>,
    _state: PhantomData<&'s ()>,
}

impl<'w, 's, D: QueryData, F: QueryFilter> QueryIter<'w, 's, D, F> {
    #[inline(always)]
    pub(super) fn new(query: Query<'w, 's, D, F>) -> Self {
        let (data, filter) = query.fetches();
        Self { raw: query.raw.sweep(), data, filter, _state: PhantomData }
    }

    pub fn fetch_next(&mut self) -> Option<D::Item<'w, 's>> {
        self.next()
    }

    pub fn remaining(&self) -> Self
    where
        D: ReadOnlyQueryData,
    {
        self.clone()
    }

    pub(super) fn with_entities(self) -> impl Iterator<Item = (Entity, D::Item<'w, 's>)> {
        let Self { raw, data, filter, .. } = self;
        let passing = raw.filter(move |(record, _)| F::passes(filter, record.slot()));
        passing.map(move |(record, raw)| (record.entity(), D::item(data, raw, *record)))
    }
}

impl<'w, 's, D: QueryData, F: QueryFilter> Iterator for QueryIter<'w, 's, D, F> {
    type Item = D::Item<'w, 's>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let (record, raw) = self.raw.next()?;
            if F::IS_ARCHETYPAL || F::passes(self.filter, record.slot()) {
                return Some(D::item(self.data, raw, *record));
            }
        }
    }

    #[inline]
    fn fold<T, G: FnMut(T, Self::Item) -> T>(self, total: T, mut add: G) -> T {
        let Self { raw, data, filter, .. } = self;
        raw.fold(total, move |total, (record, raw)| match F::passes(filter, record.slot()) {
            true => add(total, D::item(data, raw, *record)),
            false => total,
        })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let most = self.raw.remaining();
        (if F::IS_ARCHETYPAL { most } else { 0 }, Some(most))
    }

    fn count(self) -> usize {
        if F::IS_ARCHETYPAL { self.raw.remaining() } else { self.fold(0, |count, _| count + 1) }
    }
}

impl<D: QueryData, F: ArchetypeFilter> ExactSizeIterator for QueryIter<'_, '_, D, F> {}
impl<D: QueryData, F: QueryFilter> FusedIterator for QueryIter<'_, '_, D, F> {}

impl<D: ReadOnlyQueryData, F: QueryFilter> Clone for QueryIter<'_, '_, D, F> {
    fn clone(&self) -> Self {
        Self { raw: self.raw.clone(), ..*self }
    }
}

impl<D: QueryData, F: QueryFilter> fmt::Debug for QueryIter<'_, '_, D, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("QueryIter").finish_non_exhaustive()
    }
}
