//! [`Query`] itself, and the parameters that are made of one.

use std::{
    any::type_name,
    fmt,
    ops::{Deref, DerefMut},
};

use bevy_utils::DebugName;
use polyecs::any::QueryKey;

use super::{
    NoArchetype, QueryCombinationIter, QueryData, QueryEntityError, QueryFilter, QueryIter, QueryManyIter,
    QueryParIter, QueryParManyIter, QuerySingleError, ROQueryItem, ReadOnlyQueryData,
};
use crate::ecs::{
    entity::{ContainsEntity, Entity, EntityNotSpawnedError},
    system::{Lender, Parts, ReadOnlySystemParam, SystemMeta, SystemParam},
    world::{Record, World, or_conflict, or_panic},
};

pub(super) type Raw<D> = (&'static Record, <D as QueryData>::Raw);
type RawFilter<D, F> = (<D as QueryData>::Choice, <F as QueryFilter>::Raw);

/// What a system keeps of a query.
#[doc(hidden)]
pub struct Kept<Q, F, States> {
    key: QueryKey<Q, F>,
    states: States,
}

pub(super) type KeptFor<D, F> = Kept<Raw<D>, RawFilter<D, F>, States<D, F>>;
type States<D, F> = (<D as QueryData>::State, <F as QueryFilter>::State);

pub(super) fn keep<D: QueryData, F: QueryFilter>(world: &mut World, meta: &mut SystemMeta) -> KeptFor<D, F> {
    let states = world.register(|components| (D::init_state(components), F::init_state(components)));
    Kept { key: or_conflict("B0001", meta.params(D::WRITES).add_query(&mut world.store)), states }
}

pub struct Query<'w, 's, D: QueryData, F: QueryFilter = ()> {
    pub(super) raw: polyecs::Query<'w, Raw<D>, RawFilter<D, F>>,
    pub(super) states: &'s States<D, F>,
    pub(super) parts: Parts<'w>,
}

impl<'w, 's, D: QueryData, F: QueryFilter> Query<'w, 's, D, F> {
    #[inline]
    pub(super) fn lend(kept: &'s KeptFor<D, F>, parts: Parts<'w>) -> Self {
        Self { raw: parts.loan.query(&kept.key), states: &kept.states, parts }
    }

    #[inline(always)]
    pub(super) fn fetches(&self) -> (D::Fetch<'w>, F::Fetch<'w>) {
        let Parts { records, window, .. } = self.parts;
        (D::init_fetch(&self.states.0, records, window), F::init_fetch(&self.states.1, records, window))
    }

    #[inline(always)]
    pub fn as_readonly(&self) -> Query<'_, 's, D::ReadOnly, F> {
        Query { raw: self.raw.as_read_only(), states: self.states, parts: self.parts }
    }

    #[inline(always)]
    pub fn into_readonly(self) -> Query<'w, 's, D::ReadOnly, F> {
        Query { raw: self.raw.into_read_only(), states: self.states, parts: self.parts }
    }

    #[inline(always)]
    pub fn reborrow(&mut self) -> Query<'_, 's, D, F> {
        Query { raw: self.raw.reborrow(), states: self.states, parts: self.parts }
    }

    #[inline(always)]
    pub fn iter(&self) -> QueryIter<'_, 's, D::ReadOnly, F> {
        self.as_readonly().into_iter()
    }

    #[inline(always)]
    pub fn iter_mut(&mut self) -> QueryIter<'_, 's, D, F> {
        self.reborrow().into_iter()
    }

    pub fn iter_inner(self) -> QueryIter<'w, 's, D, F> {
        self.into_iter()
    }

    pub fn par_iter(&self) -> QueryParIter<'_, 's, D::ReadOnly, F> {
        QueryParIter(self.iter())
    }

    pub fn par_iter_mut(&mut self) -> QueryParIter<'_, 's, D, F> {
        QueryParIter(self.iter_mut())
    }

    pub fn par_iter_many<I: IntoIterator<Item: ContainsEntity>>(
        &self,
        entities: I,
    ) -> QueryParManyIter<'_, 's, D::ReadOnly, F, I::IntoIter> {
        QueryParManyIter(self.iter_many(entities))
    }

    pub fn iter_combinations<const K: usize>(&self) -> QueryCombinationIter<'_, 's, D::ReadOnly, F, K> {
        QueryCombinationIter::new(self.as_readonly())
    }

    pub fn iter_combinations_mut<const K: usize>(&mut self) -> QueryCombinationIter<'_, 's, D, F, K> {
        QueryCombinationIter::new(self.reborrow())
    }

    pub fn iter_many<I: IntoIterator<Item: ContainsEntity>>(
        &self,
        entities: I,
    ) -> QueryManyIter<'_, 's, D::ReadOnly, F, I::IntoIter> {
        QueryManyIter(self.as_readonly(), entities.into_iter())
    }

    pub fn iter_many_mut<I: IntoIterator<Item: ContainsEntity>>(
        &mut self,
        entities: I,
    ) -> QueryManyIter<'_, 's, D, F, I::IntoIter> {
        QueryManyIter(self.reborrow(), entities.into_iter())
    }

    #[inline(always)]
    pub fn get(&self, entity: Entity) -> Result<ROQueryItem<'_, 's, D>, QueryEntityError> {
        self.as_readonly().get_inner(entity)
    }

    #[inline(always)]
    pub fn get_mut(&mut self, entity: Entity) -> Result<D::Item<'_, 's>, QueryEntityError> {
        self.reborrow().get_inner(entity)
    }

    #[inline]
    pub fn get_inner(self, entity: Entity) -> Result<D::Item<'w, 's>, QueryEntityError> {
        let (loan, (data, filter)) = (self.parts.loan, self.fetches());
        match self.raw.into_item(entity) {
            Some((record, raw)) if F::passes(filter, record.slot()) => Ok(D::item(data, raw, *record)),
            _ => Err(miss(loan, entity)),
        }
    }

    pub fn get_many<const N: usize>(
        &self,
        entities: [Entity; N],
    ) -> Result<[ROQueryItem<'_, 's, D>; N], QueryEntityError> {
        self.as_readonly().get_many_inner(entities)
    }

    pub fn get_many_inner<const N: usize>(
        self,
        entities: [Entity; N],
    ) -> Result<[D::Item<'w, 's>; N], QueryEntityError>
    where
        D: ReadOnlyQueryData,
    {
        let items = entities.map(|entity| self.clone().get_inner(entity));
        match items.iter().find_map(|item| item.as_ref().err()) {
            Some(error) => Err(*error),
            None => Ok(items.map(or_panic)),
        }
    }

    pub fn get_many_mut<const N: usize>(
        &mut self,
        entities: [Entity; N],
    ) -> Result<[D::Item<'_, 's>; N], QueryEntityError> {
        self.reborrow().get_many_mut_inner(entities)
    }

    pub fn get_many_mut_inner<const N: usize>(
        self,
        entities: [Entity; N],
    ) -> Result<[D::Item<'w, 's>; N], QueryEntityError> {
        if let Some(place) = (0..N).find(|place| entities[..*place].contains(&entities[*place])) {
            return Err(QueryEntityError::AliasedMutability(entities[place]));
        }
        match entities.into_iter().find(|entity| !self.contains(*entity)) {
            Some(entity) => Err(miss(self.parts.loan, entity)),
            None => Ok(self.into_known(entities)),
        }
    }

    /// The entities differ, and match.
    #[inline]
    pub(super) fn into_known<const N: usize>(self, entities: [Entity; N]) -> [D::Item<'w, 's>; N] {
        let (data, _) = self.fetches();
        let rows = self.raw.into_disjoint(entities).expect("they differ, and match");
        rows.map(|(record, raw)| D::item(data, raw, *record))
    }

    #[inline]
    pub fn contains(&self, entity: Entity) -> bool {
        let (_, filter) = self.fetches();
        self.raw.get(entity).is_some_and(|(record, _)| F::passes(filter, record.slot()))
    }

    pub fn single(&self) -> Result<ROQueryItem<'_, 's, D>, QuerySingleError> {
        self.as_readonly().single_inner()
    }

    pub fn single_mut(&mut self) -> Result<D::Item<'_, 's>, QuerySingleError> {
        self.reborrow().single_inner()
    }

    pub fn single_inner(self) -> Result<D::Item<'w, 's>, QuerySingleError> {
        let mut items = self.into_iter();
        match (items.next(), items.next()) {
            (Some(only), None) => Ok(only),
            (None, _) => Err(QuerySingleError::NoEntities(DebugName::type_name::<Self>())),
            _ => Err(QuerySingleError::MultipleEntities(DebugName::type_name::<Self>())),
        }
    }

    pub fn is_empty(&self) -> bool {
        if F::IS_ARCHETYPAL { self.raw.is_empty() } else { self.iter().next().is_none() }
    }

    pub fn count(&self) -> usize {
        self.iter().count()
    }
}

fn miss(loan: polyecs::any::Loan<'_>, entity: Entity) -> QueryEntityError {
    if loan.contains(entity) {
        QueryEntityError::QueryDoesNotMatch(entity, NoArchetype)
    } else {
        EntityNotSpawnedError(entity).into()
    }
}

impl<D: ReadOnlyQueryData, F: QueryFilter> Clone for Query<'_, '_, D, F> {
    #[inline]
    fn clone(&self) -> Self {
        Self { raw: self.raw.clone(), ..*self }
    }
}

impl<D: QueryData, F: QueryFilter> fmt::Debug for Query<'_, '_, D, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(type_name::<Self>())
    }
}

pub struct Single<'w, 's, D: QueryData, F: QueryFilter = ()>(D::Item<'w, 's>, std::marker::PhantomData<F>);

pub struct Populated<'w, 's, D: QueryData, F: QueryFilter = ()>(Query<'w, 's, D, F>);

macro_rules! impl_wrapper {
    ($($name:ident($inner:ty);)*) => {$(
        impl<'w, 's, D: QueryData, F: QueryFilter> $name<'w, 's, D, F> {
            pub fn into_inner(self) -> $inner {
                self.0
            }
        }

        impl<'w, 's, D: QueryData, F: QueryFilter> Deref for $name<'w, 's, D, F> {
            type Target = $inner;

            fn deref(&self) -> &$inner {
                &self.0
            }
        }

        impl<'w, 's, D: QueryData, F: QueryFilter> DerefMut for $name<'w, 's, D, F> {
            fn deref_mut(&mut self) -> &mut $inner {
                &mut self.0
            }
        }
    )*};
}

impl_wrapper! {
    Single(D::Item<'w, 's>);
    Populated(Query<'w, 's, D, F>);
}

macro_rules! impl_into_iterator {
    ($($name:ident $(.$field:tt)?;)*) => {$(
        impl<'w, 's, D: QueryData, F: QueryFilter> IntoIterator for $name<'w, 's, D, F> {
            type Item = D::Item<'w, 's>;
            type IntoIter = QueryIter<'w, 's, D, F>;

            #[inline(always)]
            fn into_iter(self) -> Self::IntoIter {
                QueryIter::new(self$(.$field)?)
            }
        }

        impl<'a, 's, D: QueryData, F: QueryFilter> IntoIterator for &'a $name<'_, 's, D, F> {
            type Item = ROQueryItem<'a, 's, D>;
            type IntoIter = QueryIter<'a, 's, D::ReadOnly, F>;

            #[inline(always)]
            fn into_iter(self) -> Self::IntoIter {
                self.iter()
            }
        }

        impl<'a, 's, D: QueryData, F: QueryFilter> IntoIterator for &'a mut $name<'_, 's, D, F> {
            type Item = D::Item<'a, 's>;
            type IntoIter = QueryIter<'a, 's, D, F>;

            #[inline(always)]
            fn into_iter(self) -> Self::IntoIter {
                self.iter_mut()
            }
        }
    )*};
}

impl_into_iterator! {
    Query;
    Populated.0;
}

macro_rules! impl_param {
    ($($name:ident: |$query:ident, $lender:ident| $item:expr;)*) => {$(
        impl<D: QueryData, F: QueryFilter> SystemParam for $name<'_, '_, D, F> {
            type State = KeptFor<D, F>;
            type Item<'w, 's> = $name<'w, 's, D, F>;

            fn init_state(world: &mut World, meta: &mut SystemMeta) -> Self::State {
                keep::<D, F>(world, meta)
            }

            #[inline]
            fn get_param<'w, 's>(kept: &'s mut Self::State, $lender: &mut Lender<'w>) -> Option<Self::Item<'w, 's>> {
                let $query = Query::<D, F>::lend(kept, $lender.parts());
                $item
            }
        }

        impl<D: ReadOnlyQueryData, F: QueryFilter> ReadOnlySystemParam for $name<'_, '_, D, F> {}
    )*};
}

impl_param! {
    Query: |query, lender| Some(query);
    Populated: |query, lender| if query.is_empty() { lender.skip::<Self, _>("no entity matches") } else { Some(Populated(query)) };
    Single: |query, lender| match query.single_inner() {
        Ok(item) => Some(Single(item, std::marker::PhantomData)),
        Err(QuerySingleError::NoEntities(_)) => lender.skip::<Self, _>("no entity matches"),
        Err(QuerySingleError::MultipleEntities(_)) => lender.skip::<Self, _>("several entities match"),
    };
}
