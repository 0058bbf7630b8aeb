//! What a system's view lends in one run: queries, or the rows of a loop.

use std::ops::Deref;

use super::{
    by_row::{ByRow, Loop},
    crew::{Crew, Divisible},
    rows::{Column, Columns, RowLoop},
    tracked::Marker,
};
use crate::{
    backend::{Pointers, Start, Stretch},
    query::{
        AnyView, Fetch, FilterShape, Invariant, Order, Picked, Query, Queryable, Scribe, Sorting, Spot, View,
    },
    types::{Entity, Same},
};

/// A fresh view, with the access to its matches, or to those that the filter has picked.
pub struct Lender<'w, S: Queryable, P, F> {
    pub(super) view: &'w S::View,
    pub(super) picked: &'w Picked<P>,
    pub(super) scribe: Option<&'w Scribe>,
    pub(super) stops_at_failure: bool,
    pub(super) sorting: &'w Sorting,
    pub(super) _filter: Invariant<F>,
}

impl<'w, S: Queryable, P: Pointers, F: FilterShape> Lender<'w, S, P, F> {
    /// # Safety
    ///
    /// As [`View::scan`].
    #[inline(always)]
    unsafe fn scan(self, visit: impl FnMut(Stretch<P>)) {
        if const { F::__WATCHES } {
            self.picked.rows.iter().copied().for_each(visit);
        } else {
            // SAFETY: passed on to the caller.
            unsafe { self.view.scan(visit) };
        }
    }

    /// Makes a `Query` for one call of the function, so that the optimiser sees its backend there.
    #[inline(always)]
    pub fn lend<Q, Written>(&mut self) -> Query<'_, Q, Written>
    where
        P: PointersOf<Q>,
        F: Same<Written>,
    {
        // SAFETY: the view is a fresh one for these pointers and this filter, and the exclusive borrow
        // allows one query at a time.
        unsafe { Query::borrowing::<S, P>(self.view, self.picked(), self.scribe, self.sorting) }
    }

    /// For a `parallel` loop.
    #[inline(always)]
    pub fn share(self) -> Reader<'w, S, P, F> {
        // SAFETY: the view is fresh.
        unsafe { self.view.settle::<P>() };
        Reader(self)
    }

    /// A constant `None` unless the filter watches.
    #[inline(always)]
    fn picked(&self) -> Option<&'w Picked<P>> {
        if const { F::__WATCHES } { Some(self.picked) } else { None }
    }

    /// For a system's loop. `tracked` has a bit for each `Mut` among its terms.
    #[inline(always)]
    pub fn into_loop(self, tracked: u32) -> Loop<Self, ByRow<'w, S, P>> {
        if self.sorting.wanted().is_none() && self.scribe.is_none() && !self.stops_at_failure {
            return Loop::Native(self);
        }
        // SAFETY: the access passes to one of the two.
        match unsafe { self.by_row(tracked) } {
            Some(rows) => Loop::ByRow(rows),
            None => Loop::Native(self),
        }
    }

    /// `None` if the loop can take whole columns. The watchers have then been told that it writes them.
    ///
    /// # Safety
    ///
    /// It must be called once in a run, and the result takes the access over.
    #[cold]
    pub(super) unsafe fn by_row(&self, tracked: u32) -> Option<ByRow<'w, S, P>> {
        let order = self.sorting.wanted().unwrap_or(Order::Native);
        // SAFETY: the view is fresh, and the rest is of this run.
        unsafe {
            let route = match const { F::__WATCHES } {
                true => self.sorting.route::<S, P>(self.view, self.picked(), order),
                false => self.sorting.route_of_all::<S, P>(self.view, order),
            };
            if let (Order::Native, false, Some(scribe)) = (order, self.stops_at_failure, self.scribe)
                && !scribe.covers(tracked)
            {
                scribe.record(P::WRITTEN, route.entities());
                return None;
            }
            Some(ByRow::new(self.view, self.picked(), self.scribe, route, tracked))
        }
    }

    /// Calls `body` with the columns of each stretch. The mutable ones count as changed.
    #[inline(always)]
    pub fn for_each_stretch(
        self,
        rows: RowLoop,
        mut body: impl FnMut(StretchLoop, P::Slices<'w, Handles<'w, S>>),
    ) {
        let view = self.view;
        // SAFETY: the view is fresh, each match comes once, and `fetch` was promised the access.
        unsafe {
            self.scan(
                #[inline(always)]
                |Stretch::<P> { pointers, start, len }| {
                    view.mark(start, P::TERMS, 0..len, P::WRITTEN);
                    let handles = Handles { view, start, first: 0, len };
                    body(StretchLoop { rows, is_single: len == 1 }, pointers.slices(len, handles));
                },
            );
        }
    }

    /// As [`ByRow::for_each`], for a loop that has no duties but to the library's own marks.
    #[inline(always)]
    pub fn for_each(self, tracked: u32, mut body: impl FnMut(Marker<'w>, P::Row<'w>)) {
        let view = self.view;
        // SAFETY: as in `for_each_stretch`, and each row of a stretch comes once.
        unsafe {
            self.scan(|Stretch::<P> { pointers, start, len }| {
                for offset in 0..len {
                    let entity = if P::WANTS_ENTITY { view.entity(start, offset) } else { Entity::UNUSED };
                    let spot = Spot::new::<P>(AnyView::new::<S>(view), start, offset, entity);
                    spot.write(P::WRITTEN & !tracked);
                    body(Marker::new::<P>(spot), pointers.at(offset).row(entity));
                }
            });
        }
    }
}

/// A [`Lender`] of queries that only read, to any thread.
pub struct Reader<'w, S: Queryable, P, F>(Lender<'w, S, P, F>);

// SAFETY: components are `Sync`, any thread may read through a settled view, and a `Sorting` is brought up to date once.
unsafe impl<S: Queryable, P, F> Sync for Reader<'_, S, P, F> {}

impl<S: Queryable, P: Pointers, F: FilterShape> Reader<'_, S, P, F> {
    /// As [`Lender::lend`].
    #[inline(always)]
    pub fn lend<Q, Written>(&self) -> ReadOnly<Query<'_, Q, Written>>
    where
        P: PointersOf<Q>,
        F: Same<Written>,
    {
        // SAFETY: as there, and no query from here can write.
        ReadOnly(unsafe { Query::borrowing::<S, P>(self.0.view, self.0.picked(), None, self.0.sorting) })
    }
}

pub struct ReadOnly<T>(T);

impl<T> Deref for ReadOnly<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.0
    }
}

/// `Q: Fetch<Pointers = Self>`, turned round so that it is not checked while `Self` is unknown.
pub trait PointersOf<Q> {}
impl<Q: Fetch> PointersOf<Q> for Q::Pointers {}

/// [`RowLoop`], without its call for a single row.
#[derive(Clone, Copy)]
pub struct StretchLoop {
    rows: RowLoop,
    is_single: bool,
}

impl StretchLoop {
    #[inline(always)]
    pub fn for_each<C: Columns>(self, columns: C, mut body: impl FnMut(C::Item)) {
        if !self.is_single {
            self.rows.for_each(columns, body);
        } else if let Some(row) = columns.first() {
            body(row);
        }
    }

    #[inline(always)]
    pub fn par_for_each<C: Columns + Send, O: Divisible, K: Divisible>(
        self,
        columns: C,
        lent: (&mut Crew, &mut O, &mut K),
        body: impl Fn(&mut O, &mut K, C::Item) + Copy + Sync,
    ) {
        if !self.is_single {
            self.rows.par_for_each(columns, lent, body);
        } else if let Some(row) = columns.first() {
            body(lent.1, lent.2, row);
        }
    }
}

/// The entities of a stretch.
pub struct Handles<'w, S: Queryable> {
    pub(super) view: &'w S::View,
    pub(super) start: Start,
    pub(super) first: usize,
    pub(super) len: usize,
}

impl<S: Queryable> Clone for Handles<'_, S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S: Queryable> Copy for Handles<'_, S> {}

// SAFETY: it calls only `View::entity`, which any thread may.
unsafe impl<S: Queryable> Send for Handles<'_, S> {}

impl<S: Queryable> Column for Handles<'_, S> {
    type Item = Entity;

    #[inline(always)]
    fn rows(&self) -> usize {
        self.len
    }

    fn split(self, row: usize) -> (Self, Self) {
        assert!(row <= self.len);
        (Self { len: row, ..self }, Self { first: self.first + row, len: self.len - row, ..self })
    }

    #[inline(always)]
    unsafe fn row(&mut self, row: usize) -> Entity {
        // SAFETY: the view is fresh, and the caller promises the row.
        unsafe { self.view.entity(self.start, self.first + row) }
    }
}
