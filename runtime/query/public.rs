//! [`Query`] itself.

use std::{
    any::{Any, type_name},
    fmt,
    marker::PhantomData,
    mem::MaybeUninit,
    ptr::NonNull,
    rc::Rc,
    sync::Arc,
};

use super::{
    Fetch, FilterShape, Order, Picked, QueryData, QueryIter, QueryIterMut, Queryable, Route, Scribe, Sorting,
    Spot, View,
    filter::QueryFilter,
    mistake, selection,
    view::{AnyView, on_view},
};
use crate::{
    backend::{ComponentType, Cursor, Pointers, Selection, Start, Storages, Stretch},
    journal::Journal,
    types::{Entity, Error, QueryName},
};

/// Ties a value to `T` exactly, without owning one.
pub(crate) type Invariant<T> = PhantomData<fn(T) -> T>;

/// The entities that have the data `Q` and pass the [filter](crate::filter) `F`, to look up by handle
/// or to iterate over.
///
/// `Q` is `&T`, `&mut T`, [`Mut<T>`](crate::Mut), an `Option` of one, [`Entity`] or a tuple of these. A query needs
/// a component that all its entities have: one that is not in an `Option`, or a `With<T>` outside any `Or`. Through
/// `&Query` every component is read-only.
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
    view: AnyView,
    sorting: NonNull<Sorting>,
    /// Keeps the view of a query that a world made. In a system, the system keeps it.
    _owner: Option<Rc<dyn Any>>,
    _borrow: PhantomData<&'w ()>,
    _invariant: Invariant<(Q, F)>,
}

/// What a query that a world made points to.
struct Owner<S: Queryable> {
    view: S::View,
    sorting: Sorting,
    scribe: Option<Scribe>,
    /// It is the cell of the query, which does not outlive it.
    cell: MaybeUninit<S::Cell<'static>>,
}

impl<'w, Q: QueryData, F: QueryFilter> Query<'w, Q, F> {
    /// # Safety
    ///
    /// `view` must be from [`Self::view_of`] for the store of `cell`, which must grant the access that `Q` names.
    pub(crate) unsafe fn owning<S: Queryable>(
        view: S::View,
        cell: S::Cell<'w>,
        order: Option<Order>,
        journal: &Journal,
    ) -> Self {
        let may_be_watched = Q::Pointers::WRITTEN != 0 && journal.is_watched();
        let scribe = may_be_watched.then(|| Scribe::of(&selection::<S, Q, F>(), journal)).flatten();
        let (sorting, kept_cell) = (Sorting::new(), MaybeUninit::uninit());
        let mut owner = Rc::new(Owner::<S> { view, sorting, scribe, cell: kept_cell });
        let Owner { view, sorting, cell: kept_cell, .. } = Rc::get_mut(&mut owner).expect("it is new");
        // SAFETY: as the caller promises. The two cells differ only in their lifetimes.
        unsafe {
            view.refresh::<Q::Pointers>(cell);
            let kept_cell = kept_cell.as_mut_ptr().cast::<S::Cell<'w>>();
            kept_cell.write(cell);
            sorting.begin::<S>(&*kept_cell, order);
        }
        Self {
            view: AnyView::new::<S>(&owner.view).recorded_by(owner.scribe.as_ref()),
            sorting: NonNull::from(&owner.sorting),
            _owner: Some(owner),
            _borrow: PhantomData,
            _invariant: PhantomData,
        }
    }

    /// The caller has asserted the query's shape, so that a mistake is reported at the user's line.
    pub(crate) fn view_of<S: Queryable>(store: &S) -> Result<S::View, Error> {
        assert!(mistake::<Q::Pointers, F>().is_none());
        view_of(store, &selection::<S, Q, F>())
    }
}

/// A view for use outside a system. The selection must require a component.
fn view_of<S: Queryable>(store: &S, selection: &Arc<Selection<S>>) -> Result<S::View, Error> {
    selection.written().try_for_each(ComponentType::check_writable)?;
    let located = Storages::of(store, selection.terms().map(|term| &term.ty))?.apply(selection);
    if let Some(ty) = selection.alias().or(located.alias()) {
        panic!("`{}` is in this query mutably and also in another term; name it once", (ty.name)());
    }
    S::View::new(store, located)
}

impl<'w, Q, F> Query<'w, Q, F> {
    /// # Safety
    ///
    /// `view` must be a fresh one for `Q` and `F`, and the access that `Q` names be this query's for `'w`.
    /// `P` must be the pointers of `Q`, and the other three be of this view and this run.
    #[inline(always)]
    pub(crate) unsafe fn borrowing<S: Queryable, P>(
        view: &'w S::View,
        picked: Option<&'w Picked<P>>,
        scribe: Option<&'w Scribe>,
        sorting: &'w Sorting,
    ) -> Self {
        let view = AnyView::new::<S>(view).limited_to(picked).recorded_by(scribe);
        let sorting = NonNull::from(sorting);
        Self { view, sorting, _owner: None, _borrow: PhantomData, _invariant: PhantomData }
    }
}

impl<Q: Fetch, F: FilterShape> Query<'_, Q, F> {
    /// Reads one entity, if it is alive and matches.
    #[inline(always)]
    pub fn get(&self, entity: Entity) -> Option<Q::ReadItem<'_>> {
        // SAFETY: writing takes `&mut self`.
        Some(unsafe { Q::read(self.locate(entity)?.0, entity) })
    }

    /// Reads and writes one entity, if it is alive and matches.
    #[inline(always)]
    pub fn get_mut(&mut self, entity: Entity) -> Option<Q::Item<'_>> {
        // SAFETY: the item borrows the query exclusively.
        Some(unsafe { self.write(self.locate(entity)?, entity) })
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
        let mut rows = [(Q::Pointers::DANGLING, Start::NOWHERE); N];
        for (index, entity) in entities.iter().enumerate() {
            if entities[..index].contains(entity) {
                return None;
            }
            rows[index] = self.locate(*entity)?;
        }
        // SAFETY: distinct entities have distinct rows, and the items borrow the query exclusively.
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
    /// let player = world.spawn((Player,));
    /// assert_eq!(world.query_filtered::<Entity, With<Player>>().single(), Ok(player));
    ///
    /// world.spawn((Player,));
    /// let players = world.query_filtered::<Entity, With<Player>>();
    /// assert!(matches!(players.single(), Err(Error::SeveralMatches { .. })));
    /// # });
    /// ```
    #[inline]
    pub fn single(&self) -> Result<Q::ReadItem<'_>, Error> {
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

    /// Whether no entity matches. It stops at the first that does.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.next_stretch(&mut Cursor::default()).is_none()
    }

    /// Reads every match: in the library's own order, or by serial in an `ordered` system.
    #[inline]
    pub fn iter(&self) -> QueryIter<'_, Q> {
        // SAFETY: the iterator borrows this query, and only reads.
        unsafe { QueryIter::new(self.view, self.usual_route()) }
    }

    /// Reads and writes every match, in the order of [`iter`](Self::iter).
    #[inline]
    pub fn iter_mut(&mut self) -> QueryIterMut<'_, Q> {
        // SAFETY: the iterator borrows this query exclusively.
        unsafe { QueryIterMut::new(self.view, self.usual_route()) }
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
    pub fn iter_ordered(&self) -> QueryIter<'_, Q> {
        // SAFETY: as in `iter`.
        unsafe { QueryIter::new(self.view, Some(self.route_by_serial())) }
    }

    /// Reads and writes every match, in the order of [`iter_ordered`](Self::iter_ordered).
    ///
    /// # Panics
    ///
    /// As [`iter_ordered`](Self::iter_ordered).
    #[inline]
    #[track_caller]
    pub fn iter_ordered_mut(&mut self) -> QueryIterMut<'_, Q> {
        // SAFETY: as in `iter_mut`.
        unsafe { QueryIterMut::new(self.view, Some(self.route_by_serial())) }
    }

    /// As [`iter`](Self::iter), in a form that is easier to vectorise than a `for` loop.
    #[inline]
    pub fn for_each<'a>(&'a self, visit: impl FnMut(Q::ReadItem<'a>)) {
        self.iter().for_each(visit);
    }

    /// As [`iter_mut`](Self::iter_mut), in a form that is easier to vectorise than a `for` loop.
    #[inline]
    pub fn for_each_mut<'a>(&'a mut self, visit: impl FnMut(Q::Item<'a>)) {
        self.iter_mut().for_each(visit);
    }

    #[inline(always)]
    fn sorting(&self) -> &Sorting {
        // SAFETY: the constructors were given one for this view, which outlives the query.
        unsafe { self.sorting.as_ref() }
    }

    #[inline(always)]
    fn usual_route(&self) -> Option<Route<Q::Pointers>> {
        self.sorting().wanted().map(|order| self.route(order))
    }

    #[inline]
    #[track_caller]
    fn route_by_serial(&self) -> Route<Q::Pointers> {
        assert!(self.sorting().order.is_some(), "{}", Error::NoSerials { system: None });
        self.route(Order::BySerial)
    }

    #[inline(always)]
    fn route(&self, order: Order) -> Route<Q::Pointers> {
        let view = self.view;
        on_view!(view as S => self.sorting().route::<S, _>(view, self.view.picked(), order))
    }

    #[inline(always)]
    fn locate(&self, entity: Entity) -> Option<(Q::Pointers, Start)> {
        // SAFETY: the constructors were given a fresh view for `Q` and `F`.
        unsafe {
            if const { F::__WATCHES } {
                let Stretch { pointers, start, .. } = self.view.stretch_at(entity)?;
                return self.view.picked::<Q::Pointers>()?.reach(start).then_some((pointers, start));
            }
            self.view.locate(entity, !F::__IS_EMPTY)
        }
    }

    #[inline]
    fn next_stretch(&self, cursor: &mut Cursor) -> Option<Stretch<Q::Pointers>> {
        // SAFETY: as in `locate`.
        unsafe { self.view.next(cursor) }
    }

    #[inline]
    fn only_row(&self) -> Result<((Q::Pointers, Start), Entity), Error> {
        let (mut cursor, data, filter) = (Cursor::default(), type_name::<Q>(), type_name::<F>());
        let first = self.next_stretch(&mut cursor).ok_or(Error::NoMatch { data, filter })?;
        if first.len > 1 || self.next_stretch(&mut cursor).is_some() {
            return Err(Error::SeveralMatches { data, filter });
        }
        // SAFETY: as in `locate`, and the stretch has a row.
        unsafe {
            self.view.reach::<Q::Pointers>(first.start);
            Ok(((first.pointers, first.start), self.view.entity::<Q::Pointers>(first.start, 0)))
        }
    }

    /// # Safety
    ///
    /// The row must be one of this query, which the caller has to itself for `'a`.
    #[inline(always)]
    unsafe fn write<'a>(&self, (pointers, start): (Q::Pointers, Start), entity: Entity) -> Q::Item<'a> {
        let spot = Spot::new::<Q::Pointers>(self.view, start, 0, entity);
        // SAFETY: as the caller promises.
        unsafe {
            if const { Q::LENT != 0 } {
                spot.write(Q::LENT);
            }
            Q::item(pointers, &spot, 0)
        }
    }
}

impl<'a, Q: Fetch, F: FilterShape> IntoIterator for &'a Query<'_, Q, F> {
    type Item = Q::ReadItem<'a>;
    type IntoIter = QueryIter<'a, Q>;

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

impl<Q, F> fmt::Debug for Query<'_, Q, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", QueryName(type_name::<Q>(), type_name::<F>()))
    }
}
