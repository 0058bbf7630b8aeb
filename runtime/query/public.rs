//! [`Query`] itself.

#![allow(clippy::manual_map, reason = "in a debug build, that is a call in every lookup")]

use std::{
    any::{Any, type_name},
    fmt,
    marker::PhantomData,
    rc::Rc,
};

use super::{
    any::{AnySelected, Spot, on_backend},
    data::Fetch,
    iter::{QueryIntoIter, QueryIter, QueryIterMut, Walk},
    order::{Order, Route},
    owner::Owner,
    selector::Selected,
    terms::FilterShape,
    view::{OpenView, Queryable},
};
use crate::{
    backend::{Location, Pointers},
    types::{Entity, Error, QueryName},
};

/// Ties a value to `T` exactly, without owning one.
pub(crate) type Invariant<T> = PhantomData<fn(T) -> T>;

/// The entities that have the data `Q` and pass the [filter](crate::filter) `F`, to look up by handle
/// or to iterate over.
///
/// `Q` is [query data](crate::QueryData), such as `(Entity, &Position, &mut Health)`, or `()` for none. A query needs a component
/// that is not optional: one in its data, a `With<T>`, or one in each arm of an `Or`. Through `&Query` every component
/// is read-only. What `Q` only reads is borrowed from the world, and can outlive the query.
///
/// ```
/// # use polyecs::{filter::Without, prelude::*};
/// # #[derive(Component)] struct Health(f32);
/// # #[derive(Component)] struct Shielded;
/// # #[derive(Component)] struct Attack { target: Entity, damage: f32 }
/// #[system]
/// fn damage(attack: &Attack, victims: &mut Query<'_, &mut Health, Without<Shielded>>) {
///     if let Some(health) = victims.get_mut(attack.target) {
///         health.0 -= attack.damage;
///     }
/// }
/// ```
pub struct Query<'w, Q, F = ()> {
    pub(super) of: AnySelected<'w>,
    /// What `of` points into, if a world made the query. In a system, the system keeps that.
    pub(super) owner: Option<Rc<dyn Any>>,
    pub(super) _invariant: Invariant<(Q, F)>,
}

impl<'w, Q: Fetch, F: FilterShape> Query<'w, Q, F> {
    /// # Safety
    ///
    /// The owner must just have been made for `Q` and `F`, on the world of `cell`. For `'w`, that must grant the access
    /// that `Q` names.
    pub(crate) unsafe fn within<S: Queryable>(
        owner: &'w mut Owner<S>,
        cell: S::Cell<'w>,
        order: Option<Order>,
    ) -> Self {
        // SAFETY: as the caller promises.
        unsafe { Self::borrowing::<S, Q::Pointers, F>(owner.select(cell, order)) }
    }

    /// # Safety
    ///
    /// As `within`, and `Q` must have no `Mut`.
    pub(crate) unsafe fn owning<S: Queryable>(
        owner: Owner<S>,
        cell: S::Cell<'w>,
        order: Option<Order>,
    ) -> Self {
        let mut owner = Rc::new(owner);
        let place = &raw mut *Rc::get_mut(&mut owner).expect("it is new");
        // SAFETY: as the caller promises. The query keeps the owner where it is, and nothing else reaches it.
        Self { owner: Some(owner), ..unsafe { Self::within(&mut *place, cell, order) } }
    }
}

impl<'w, Q, F> Query<'w, Q, F> {
    /// # Safety
    ///
    /// The entities must have been selected for `Q` and `F`, which `P` and `G` must stand for. For `'w`, the access that `Q` names must be this query's.
    #[inline(always)]
    pub(crate) unsafe fn borrowing<S: Queryable, P: Pointers, G: FilterShape>(
        selected: &'w Selected<'_, S>,
    ) -> Self {
        let of = AnySelected::new(selected, G::__WATCHES, const { P::WRITTEN != 0 });
        Self { of, owner: None, _invariant: PhantomData }
    }

    /// # Safety
    ///
    /// As `borrowing`.
    #[inline(always)]
    pub(crate) unsafe fn of_any(of: AnySelected<'w>) -> Self {
        Self { of, owner: None, _invariant: PhantomData }
    }
}

impl<'w, Q: Fetch, F: FilterShape> Query<'w, Q, F> {
    /// Reads one entity, if it is alive and matches.
    ///
    /// ```
    /// # use polyecs::prelude::*;
    /// # #[derive(Component)] struct Position(f32);
    /// # #[derive(Component)] struct Aim { target: Entity, at: f32 }
    /// #[system]
    /// fn aim(aim: &mut Aim, positions: &Query<'_, &Position>) {
    ///     aim.at = positions.get(aim.target).map_or(aim.at, |target| target.0);
    /// }
    /// ```
    #[inline(always)]
    pub fn get(&self, entity: Entity) -> Option<Q::ReadItem<'_, 'w>> {
        match self.locate(entity) {
            // SAFETY: writing takes `&mut self`.
            Some((pointers, _)) => Some(unsafe { Q::read(pointers, entity) }),
            None => None,
        }
    }

    /// Reads and writes one entity, if it is alive and matches.
    #[inline(always)]
    pub fn get_mut(&mut self, entity: Entity) -> Option<Q::Item<'_>> {
        match self.locate(entity) {
            // SAFETY: the item borrows the query exclusively.
            Some(row) => Some(unsafe { self.write(row, entity) }),
            None => None,
        }
    }

    /// Reads and writes several entities at once, if all differ, are alive and match.
    ///
    /// ```
    /// # use polyecs::prelude::*;
    /// # #[derive(Component)] struct Gold(u32);
    /// # #[derive(Component)] struct Theft { thief: Entity, victim: Entity }
    /// #[system]
    /// fn steal(theft: &Theft, purses: &mut Query<'_, &mut Gold>) {
    ///     if let Some([thief, victim]) = purses.get_disjoint_mut([theft.thief, theft.victim]) {
    ///         thief.0 += std::mem::take(&mut victim.0);
    ///     }
    /// }
    /// ```
    #[inline]
    pub fn get_disjoint_mut<const N: usize>(&mut self, entities: [Entity; N]) -> Option<[Q::Item<'_>; N]> {
        // SAFETY: the items borrow the query exclusively.
        unsafe { self.write_disjoint(entities) }
    }

    /// # Safety
    ///
    /// The caller must have the query to itself for `'a`, which its world must outlive.
    #[inline]
    pub(super) unsafe fn write_disjoint<'a, const N: usize>(
        &self,
        entities: [Entity; N],
    ) -> Option<[Q::Item<'a>; N]>
    where
        'w: 'a,
    {
        let mut rows = [(Q::Pointers::DANGLING, Location::NOWHERE); N];
        for (index, entity) in entities.iter().enumerate() {
            if entities[..index].contains(entity) {
                return None;
            }
            rows[index] = self.locate(*entity)?;
        }
        // SAFETY: distinct entities have distinct rows, and the caller has the query to itself.
        Some(std::array::from_fn(|index| unsafe { self.write(rows[index], entities[index]) }))
    }

    /// Reads the one entity that matches.
    ///
    /// # Errors
    ///
    /// [`Error::NoMatch`] or [`Error::SeveralMatches`].
    ///
    /// ```
    /// # use polyecs::{Error, filter::With, prelude::*};
    /// # #[derive(Component)] struct Player;
    /// # polyecs::for_each_backend!(B => {
    /// let mut world = World::<B>::new();
    /// let player = world.spawn(Player);
    /// assert_eq!(world.query_filtered::<Entity, With<Player>>().single(), Ok(player));
    ///
    /// world.spawn(Player);
    /// let players = world.query_filtered::<Entity, With<Player>>();
    /// assert!(matches!(players.single(), Err(Error::SeveralMatches { .. })));
    /// # });
    /// ```
    #[inline]
    pub fn single(&self) -> Result<Q::ReadItem<'_, 'w>, Error> {
        let ((pointers, _), entity) = self.only_row()?;
        // SAFETY: writing takes `&mut self`.
        Ok(unsafe { Q::read(pointers, entity) })
    }

    /// Reads and writes the one entity that matches.
    ///
    /// # Errors
    ///
    /// As [`single`](Self::single).
    #[inline]
    pub fn single_mut(&mut self) -> Result<Q::Item<'_>, Error> {
        let (row, entity) = self.only_row()?;
        // SAFETY: the item borrows the query exclusively.
        Ok(unsafe { self.write(row, entity) })
    }

    /// Whether the entity is alive and matches.
    #[inline(always)]
    pub fn contains(&self, entity: Entity) -> bool {
        self.locate(entity).is_some()
    }

    /// The number of entities that match. It counts them, table by table where the library has tables.
    ///
    /// ```
    /// # use polyecs::prelude::*;
    /// # #[derive(Component)] struct Wolf;
    /// # polyecs::for_each_backend!(B => {
    /// let mut world = World::<B>::new();
    /// world.spawn_batch([Wolf, Wolf]);
    /// assert_eq!(world.query_filtered::<(), With<Wolf>>().len(), 2);
    /// # });
    /// ```
    pub fn len(&self) -> usize {
        let mut walk = self.unordered();
        std::iter::from_fn(|| walk.next_stretch()).map(|stretch| stretch.len).sum()
    }

    /// Whether no entity matches. It stops at the first that does.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.unordered().next_stretch().is_none()
    }

    /// Reads every match: in the library's own order, or by serial in an `ordered` system.
    ///
    /// ```
    /// # use polyecs::prelude::*;
    /// # #[derive(Component)] struct Gold(u32);
    /// # #[derive(Resource)] struct Wealth(u32);
    /// #[system]
    /// fn count(purses: &Query<'_, &Gold>, #[resource] wealth: &mut Wealth) {
    ///     wealth.0 = purses.iter().map(|gold| gold.0).sum();
    /// }
    /// ```
    #[inline]
    pub fn iter(&self) -> QueryIter<'_, 'w, Q> {
        QueryIter(self.reading(self.of.route()), PhantomData)
    }

    /// Reads and writes every match, in the order of [`iter`](Self::iter).
    ///
    /// ```
    /// # use polyecs::prelude::*;
    /// # #[derive(Component)] struct Gold(u32);
    /// # #[derive(Component)] struct Wage(u32);
    /// #[system]
    /// fn payday(workers: &mut Query<'_, (&mut Gold, &Wage)>) {
    ///     for (gold, wage) in workers.iter_mut() {
    ///         gold.0 += wage.0;
    ///     }
    /// }
    /// ```
    #[inline]
    pub fn iter_mut(&mut self) -> QueryIterMut<'_, Q> {
        // SAFETY: the iterator borrows this query exclusively.
        QueryIterMut(unsafe { Walk::new(self.of, self.of.route()) }, ())
    }

    /// Reads every match by [`Serial`](crate::Serial), which is the same order on every backend.
    ///
    /// A system keeps that order between its runs. A query that a `World` made sorts once.
    ///
    /// # Panics
    ///
    /// Unless the world has [serials](crate::World::enable_serials).
    #[inline]
    #[track_caller]
    pub fn iter_ordered(&self) -> QueryIter<'_, 'w, Q> {
        QueryIter(self.reading(Some(self.of.route_by_serial())), PhantomData)
    }

    /// Reads and writes every match, in the order of [`iter_ordered`](Self::iter_ordered).
    ///
    /// # Panics
    ///
    /// As [`iter_ordered`](Self::iter_ordered).
    #[inline]
    #[track_caller]
    pub fn iter_ordered_mut(&mut self) -> QueryIterMut<'_, Q> {
        // SAFETY: the iterator borrows this query exclusively.
        QueryIterMut(unsafe { Walk::new(self.of, Some(self.of.route_by_serial())) }, ())
    }

    /// As [`iter`](Self::iter), in a form that is easier to vectorise than a `for` loop.
    #[inline]
    pub fn for_each<'a>(&'a self, visit: impl FnMut(Q::ReadItem<'a, 'w>)) {
        self.iter().for_each(visit);
    }

    /// As [`iter_mut`](Self::iter_mut), in a form that is easier to vectorise than a `for` loop.
    #[inline]
    pub fn for_each_mut<'a>(&'a mut self, visit: impl FnMut(Q::Item<'a>)) {
        self.iter_mut().for_each(visit);
    }

    /// The route is one of this query's.
    #[inline(always)]
    pub(super) fn reading<'a>(&'a self, route: Option<Route<'a>>) -> Walk<'a, Q, false> {
        // SAFETY: the entities were selected for `Q`, and writing takes `&mut self`.
        unsafe { Walk::new(self.of, route) }
    }

    #[inline(always)]
    fn unordered(&self) -> Walk<'_, Q, false> {
        self.reading(self.of.picks())
    }

    #[inline(always)]
    pub(super) fn locate(&self, entity: Entity) -> Option<(Q::Pointers, Location)> {
        // SAFETY: the entities were selected for `Q`.
        unsafe {
            if const { F::__WATCHES } {
                let row: Option<(_, Location)> = on_backend!(self.of, view: Q::Pointers => view.find(entity));
                let row = row?;
                return self.of.picked?.reach(row.1).then_some(row);
            }
            on_backend!(self.of, view: Q::Pointers => view.locate(entity, const { !F::__IS_EMPTY || Q::Pointers::CHOOSES }))
        }
    }

    #[inline]
    fn only_row(&self) -> Result<((Q::Pointers, Location), Entity), Error> {
        let (mut rest, data, filter) = (self.unordered(), type_name::<Q>(), type_name::<F>());
        let first = rest.next_stretch().ok_or(Error::NoMatch { data, filter })?;
        if first.len > 1 || rest.next_stretch().is_some() {
            return Err(Error::SeveralMatches { data, filter });
        }
        if let Some(picked) = self.of.picked {
            picked.note_reached(first.start);
        }
        // SAFETY: it is from `next_stretch`.
        Ok(((first.pointers, first.start), unsafe { self.of.entity::<Q::Pointers>(first.start) }))
    }

    /// # Safety
    ///
    /// The row must be one of this query, which the caller has to itself for as long as the item lives.
    #[inline(always)]
    pub(super) unsafe fn write<'a>(
        &self,
        (pointers, location): (Q::Pointers, Location),
        entity: Entity,
    ) -> Q::Item<'a>
    where
        'w: 'a,
    {
        let spot = Spot { of: self.of, location, entity };
        // SAFETY: as the caller promises.
        unsafe {
            if const { Q::LENT != 0 } {
                spot.note_write(Q::LENT);
            }
            Q::item(pointers, &spot, 0)
        }
    }
}

impl<'a, 'w, Q: Fetch, F: FilterShape> IntoIterator for &'a Query<'w, Q, F> {
    type Item = Q::ReadItem<'a, 'w>;
    type IntoIter = QueryIter<'a, 'w, Q>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a, Q: Fetch, F: FilterShape> IntoIterator for &'a mut Query<'_, Q, F> {
    type Item = Q::Item<'a>;
    type IntoIter = QueryIterMut<'a, Q>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}

impl<'w, Q: Fetch, F: FilterShape> IntoIterator for Query<'w, Q, F> {
    type Item = Q::Item<'w>;
    type IntoIter = QueryIntoIter<'w, Q>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        // SAFETY: the query is given up. Only a `Mut` points into the owner, and a query that lends one has none.
        QueryIntoIter(unsafe { Walk::new(self.of, self.of.route()) }, self.owner)
    }
}

impl<Q, F> fmt::Debug for Query<'_, Q, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", QueryName(type_name::<Q>(), type_name::<F>()))
    }
}
