//! Queries as values, for code that builds query types of its own over ours.

use std::marker::PhantomData;

use super::{
    data::{Fetch, QueryData, ReadOnlyQueryData},
    public::Query,
    terms::FilterShape,
};
use crate::types::Entity;

impl<'w, Q: Fetch, F: FilterShape> Query<'w, Q, F> {
    /// The same query for a shorter time.
    #[inline(always)]
    pub fn reborrow(&mut self) -> Query<'_, Q, F> {
        Query { of: self.of, owner: None, _invariant: PhantomData }
    }

    /// As [`get_mut`](Self::get_mut), with an item that outlives the query.
    ///
    /// ```
    /// # use polyecs::prelude::*;
    /// # #[derive(Component)] struct Age(u32);
    /// # polyecs::for_each_backend!(B => {
    /// let mut world = World::<B>::new();
    /// let oak = world.spawn(Age(6));
    /// let age = world.query_mut::<&mut Age>().into_item(oak).unwrap();
    /// age.0 += 1;
    /// # });
    /// ```
    #[inline(always)]
    #[allow(clippy::manual_map, reason = "in a debug build, that is a call in every lookup")]
    pub fn into_item(self, entity: Entity) -> Option<Q::Item<'w>> {
        match self.locate(entity) {
            // SAFETY: the query is given up. Only a `Mut` points into the owner, and a query that lends one has none.
            Some(row) => Some(unsafe { self.write(row, entity) }),
            None => None,
        }
    }

    /// As [`get_disjoint_mut`](Self::get_disjoint_mut), with items that outlive the query.
    #[inline]
    pub fn into_disjoint<const N: usize>(self, entities: [Entity; N]) -> Option<[Q::Item<'w>; N]> {
        // SAFETY: as in `into_item`.
        unsafe { self.write_disjoint(entities) }
    }
}

impl<'w, Q: QueryData, F> Query<'w, Q, F> {
    /// The same entities, only to be read.
    #[inline(always)]
    pub fn as_read_only(&self) -> Query<'_, Q::ReadOnly, F> {
        Query { of: self.of, owner: None, _invariant: PhantomData }
    }

    /// As [`as_read_only`](Self::as_read_only), for as long as this query could have lasted.
    #[inline(always)]
    pub fn into_read_only(self) -> Query<'w, Q::ReadOnly, F> {
        Query { of: self.of, owner: self.owner, _invariant: PhantomData }
    }
}

impl<Q: ReadOnlyQueryData, F> Clone for Query<'_, Q, F> {
    #[inline(always)]
    fn clone(&self) -> Self {
        Self { of: self.of, owner: self.owner.clone(), _invariant: PhantomData }
    }
}
