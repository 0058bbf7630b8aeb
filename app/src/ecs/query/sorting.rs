//! Sorts a query's items by a part of their data.

use std::{any::type_name, cmp::Ordering, vec};

use super::{QueryData, QueryFilter, QueryIter};
use crate::ecs::{component::Component, entity::Entity};

/// What a query can be sorted by: `&T` or `Option<&T>` of a component in its data, `Entity`, or a tuple of these.
pub trait Lens {
    type Key<'a>;

    #[doc(hidden)]
    fn key<'a, D: QueryData>(entity: Entity, item: &'a D::Item<'_, '_>) -> Self::Key<'a>;
}

impl<T: Component> Lens for &T {
    type Key<'a> = &'a T;

    fn key<'a, D: QueryData>(_: Entity, item: &'a D::Item<'_, '_>) -> &'a T {
        D::find(item)
            .unwrap_or_else(|| panic!("a query that is sorted by `{}` has to ask for it", type_name::<T>()))
    }
}

impl<T: Component> Lens for Option<&T> {
    type Key<'a> = Option<&'a T>;

    fn key<'a, D: QueryData>(_: Entity, item: &'a D::Item<'_, '_>) -> Option<&'a T> {
        D::find(item)
    }
}

impl Lens for Entity {
    type Key<'a> = Self;

    fn key<'a, D: QueryData>(entity: Entity, _: &'a D::Item<'_, '_>) -> Self::Key<'a> {
        entity
    }
}

macro_rules! impl_lens {
    ($($type:ident $_other:ident $_value:ident,)*) => {
        #[allow(unused_variables, clippy::unused_unit)]
        impl<$($type: Lens),*> Lens for ($($type,)*) {
            type Key<'a> = ($($type::Key<'a>,)*);

            fn key<'a, D: QueryData>(entity: Entity, item: &'a D::Item<'_, '_>) -> Self::Key<'a> {
                ($($type::key::<D>(entity, item),)*)
            }
        }
    };
}

for_tuples!(impl_lens);

/// Every sort is stable, which the unstable ones are free to be.
macro_rules! impl_sorts {
    ($($sort:ident $by:ident $by_key:ident)*) => {$(
        pub fn $sort<L: Lens>(self) -> vec::IntoIter<D::Item<'w, 's>>
        where
            for<'a> L::Key<'a>: Ord,
        {
            self.sorted(|(first, one), (second, other)| L::key::<D>(*first, one).cmp(&L::key::<D>(*second, other)))
        }

        pub fn $by<L: Lens>(self, mut compare: impl FnMut(&L::Key<'_>, &L::Key<'_>) -> Ordering) -> vec::IntoIter<D::Item<'w, 's>> {
            self.sorted(|(first, one), (second, other)| compare(&L::key::<D>(*first, one), &L::key::<D>(*second, other)))
        }

        pub fn $by_key<L: Lens, K: Ord>(self, key: impl FnMut(&L::Key<'_>) -> K) -> vec::IntoIter<D::Item<'w, 's>> {
            self.sort_by_cached_key::<L, K>(key)
        }
    )*};
}

impl<'w, 's, D: QueryData, F: QueryFilter> QueryIter<'w, 's, D, F> {
    impl_sorts!(sort sort_by sort_by_key sort_unstable sort_unstable_by sort_unstable_by_key);

    pub fn sort_by_cached_key<L: Lens, K: Ord>(
        self,
        mut key: impl FnMut(&L::Key<'_>) -> K,
    ) -> vec::IntoIter<D::Item<'w, 's>> {
        let mut rows = Vec::from_iter(self.with_entities());
        rows.sort_by_cached_key(|(entity, item)| key(&L::key::<D>(*entity, item)));
        items(rows)
    }

    fn sorted(
        self,
        compare: impl FnMut(&(Entity, D::Item<'w, 's>), &(Entity, D::Item<'w, 's>)) -> Ordering,
    ) -> vec::IntoIter<D::Item<'w, 's>> {
        let mut rows = Vec::from_iter(self.with_entities());
        rows.sort_by(compare);
        items(rows)
    }
}

fn items<T>(rows: Vec<(Entity, T)>) -> vec::IntoIter<T> {
    Vec::from_iter(rows.into_iter().map(|(_, item)| item)).into_iter()
}
