//! Queries outside systems.

use super::{Backend, World, or_panic};
use crate::{
    backend::Store,
    query::{Owner, Query, QueryData, ReadOnlyQueryData, assert_shape, filter::QueryFilter},
};

impl<B: Backend> World<B> {
    /// Reads the entities that match `Q`.
    ///
    /// Each call matches the world afresh. A system keeps its queries between runs.
    ///
    /// ```
    /// # use polyecs::prelude::*;
    /// # #[derive(Component)] struct Age(u32);
    /// # polyecs::for_each_backend!(B => {
    /// let mut world = World::<B>::new();
    /// world.spawn(Age(6));
    /// for age in world.query_mut::<&mut Age>() {
    ///     age.0 += 1;
    /// }
    /// let ages: Vec<&Age> = world.query::<&Age>().iter().collect();
    /// assert_eq!(ages[0].0, 7);
    /// # });
    /// ```
    ///
    /// `Q` needs a component that is not optional, so this does not build, and [`entities`](Self::entities) is the way:
    ///
    /// ```compile_fail,E0080
    /// # use polyecs::prelude::*;
    /// polyecs::for_each_backend!(B => World::<B>::new().query::<Entity>());
    /// ```
    pub fn query<Q: ReadOnlyQueryData>(&self) -> Query<'_, Q> {
        assert_shape!(Q::Pointers, ());
        self.reading()
    }

    /// Reads and writes the entities that match `Q`.
    ///
    /// # Panics
    ///
    /// If `Q` has a component mutably and also in another term, or one that is read-only.
    pub fn query_mut<Q: QueryData>(&mut self) -> Query<'_, Q> {
        assert_shape!(Q::Pointers, ());
        self.writing()
    }

    /// As [`query`](Self::query), for the entities that also pass the [filter](crate::filter) `F`.
    ///
    /// ```
    /// # use polyecs::{filter::{With, Without}, prelude::*};
    /// # #[derive(Component)] struct Tree;
    /// # #[derive(Component)] struct Burning;
    /// # polyecs::for_each_backend!(B => {
    /// let mut world = World::<B>::new();
    /// let oak = world.spawn(Tree);
    /// world.spawn((Tree, Burning));
    ///
    /// let unharmed = world.query_filtered::<Entity, (With<Tree>, Without<Burning>)>();
    /// assert!(unharmed.iter().eq([oak]));
    /// # });
    /// ```
    pub fn query_filtered<Q: ReadOnlyQueryData, F: QueryFilter>(&self) -> Query<'_, Q, F> {
        assert_shape!(Q::Pointers, F);
        self.reading()
    }

    /// As [`query_mut`](Self::query_mut), for the entities that also pass the [filter](crate::filter) `F`.
    ///
    /// # Panics
    ///
    /// As [`query_mut`](Self::query_mut).
    pub fn query_filtered_mut<Q: QueryData, F: QueryFilter>(&mut self) -> Query<'_, Q, F> {
        assert_shape!(Q::Pointers, F);
        self.writing()
    }

    #[inline]
    fn reading<Q: ReadOnlyQueryData, F: QueryFilter>(&self) -> Query<'_, Q, F> {
        let owner = or_panic(Owner::new::<Q, F>(&self.store, self.tally.journal()));
        // SAFETY: `Q` only reads, and the query borrows the world.
        unsafe { Query::owning(owner, self.store.shared(), self.tally.order()) }
    }

    #[inline]
    fn writing<Q: QueryData, F: QueryFilter>(&mut self) -> Query<'_, Q, F> {
        self.keep_up();
        let owner = or_panic(Owner::new::<Q, F>(&self.store, self.tally.journal()));
        let (cell, order) = (self.store.exclusive(), self.tally.order());
        // SAFETY: the query borrows the world exclusively.
        unsafe {
            if const { Q::TRACKED == 0 } {
                return Query::owning(owner, cell, order);
            }
            Query::within(self.last_query.insert(Box::new(owner)), cell, order)
        }
    }
}
