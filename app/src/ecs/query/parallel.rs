//! bevy's parallel iterators. They run on the calling thread, as bevy's do without its feature `multi_threaded`.

use super::{QueryData, QueryEntityError, QueryFilter, QueryIter, QueryManyIter, ReadOnlyQueryData};
use crate::ecs::{batching::BatchingStrategy, entity::ContainsEntity};

#[must_use = "it does nothing until `for_each`"]
pub struct QueryParIter<'w, 's, D: QueryData, F: QueryFilter>(pub(super) QueryIter<'w, 's, D, F>);

#[must_use = "it does nothing until `for_each`"]
pub struct QueryParManyIter<'w, 's, D: QueryData, F: QueryFilter, I>(
    pub(super) QueryManyIter<'w, 's, D, F, I>,
);

macro_rules! methods {
    ($item:ty) => {
        /// One thread takes all as one batch.
        pub fn batching_strategy(self, _: BatchingStrategy) -> Self {
            self
        }

        #[inline]
        pub fn for_each(self, visit: impl Fn($item)) {
            self.0.for_each(visit);
        }

        #[inline]
        pub fn for_each_init<T>(self, init: impl Fn() -> T, visit: impl Fn(&mut T, $item)) {
            let mut local = init();
            self.0.for_each(|item| visit(&mut local, item));
        }
    };
}

impl<'w, 's, D: QueryData, F: QueryFilter> QueryParIter<'w, 's, D, F> {
    methods!(D::Item<'w, 's>);
}

impl<'w, 's, D: ReadOnlyQueryData, F: QueryFilter, I: Iterator<Item: ContainsEntity>>
    QueryParManyIter<'w, 's, D, F, I>
{
    methods!(Result<D::Item<'w, 's>, QueryEntityError>);
}
