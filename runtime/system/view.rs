//! A view that a system keeps: for a `Query`, or for a loop that is not one of a library's own tables.

use std::{marker::PhantomData, sync::Arc};

use super::{
    kept::{KeptQuery, QueryParam},
    rows::{Column, Columns, RowLoop},
    tracked::Tracked,
};
use crate::{
    backend::{Pointers, Selection, Start, Stretch},
    query::{
        Data, Fetch, FilterShape, Invariant, NativeData, NativeFilter, Query, QueryData, Queryable, View,
        assert_shape, filter::QueryFilter, native_selection, selection,
    },
    types::{Entity, Error},
    world::Backend,
};

/// The view for the data `Q` and the filter `F`.
///
/// `P` is a parameter of its own, so that after a wrong `Q` it is unknown rather than wrong again.
pub fn view<B: Backend, Q: QueryData<Pointers = P>, F: QueryFilter, P: Pointers>()
-> ViewParam<B::__Store, P, F> {
    const { assert_shape::<P, F>() };
    QueryParam::new(selection::<_, Q, F>())
}

/// As [`view`], for components that only the library of `B` may know, or in that library's own types.
pub fn native_view<B: Backend, D, F, P: Pointers>() -> ViewParam<B::__Store, P, F>
where
    D: Data<Pointers = P> + NativeData<B::__Store>,
    F: FilterShape + NativeFilter<B::__Store>,
{
    const { assert_shape::<P, F>() };
    QueryParam::new(native_selection::<_, D, F>())
}

type ViewParam<S, P, F> = QueryParam<S, KeptView<S, P, F>>;

pub struct KeptView<S: Queryable, P, F>(S::View, Invariant<(P, F)>);

// SAFETY: the item reaches what the view of the selection gives, and nothing else.
unsafe impl<S: Queryable, P: Pointers, F: 'static> KeptQuery<S> for KeptView<S, P, F> {
    type Item<'w> = Lender<'w, S, P, F>;

    fn new(store: &mut S, selection: &Arc<Selection<S>>) -> Result<Self, Error> {
        Ok(Self(View::new(store, selection.clone())?, PhantomData))
    }

    #[inline]
    unsafe fn lend<'w>(&'w mut self, cell: S::Cell<'w>) -> Self::Item<'w> {
        // SAFETY: passed on to the caller.
        unsafe { self.0.refresh::<P>(cell) };
        Lender(&self.0, PhantomData)
    }
}

/// A fresh view, with the access to its matches.
pub struct Lender<'w, S: Queryable, P, F>(&'w S::View, Invariant<(P, F)>);

impl<'w, S: Queryable, P: Pointers, F> Lender<'w, S, P, F> {
    /// Makes a `Query` for one call of the function, so that the optimiser sees its backend there.
    #[inline(always)]
    pub fn lend<Q>(&mut self) -> Query<'_, Q, F>
    where
        P: PointersOf<Q>,
    {
        // SAFETY: the view is a fresh one for these pointers and this filter, and the exclusive borrow
        // allows one query at a time.
        unsafe { Query::borrowing::<S>(self.0) }
    }

    /// Calls `body` with the columns of each stretch. The mutable ones count as changed.
    #[inline(always)]
    pub fn for_each_stretch(
        self,
        rows: RowLoop,
        mut body: impl FnMut(StretchLoop, P::Slices<'w, Handles<'w, S>>),
    ) {
        let view = self.0;
        // SAFETY: the view is fresh, each match comes once, and `fetch` was promised the access.
        unsafe {
            view.scan(
                #[inline(always)]
                |Stretch::<P> { pointers, start, len }| {
                    view.mark::<P>(start, 0..len, P::WRITTEN);
                    let handles = Handles { view, start, first: 0, len };
                    body(StretchLoop { rows, is_single: len == 1 }, pointers.slices(len, handles));
                },
            );
        }
    }

    /// As [`for_each_stretch`](Self::for_each_stretch), with stretches of one row. The terms whose bits
    /// are in `tracked` count as changed only if they are written through [`Marker::track`].
    #[inline(always)]
    pub fn for_each_tracked_row(
        self,
        rows: RowLoop,
        tracked: u32,
        mut body: impl FnMut(StretchLoop, Marker<'w, S, P>, P::Slices<'w, Handles<'w, S>>),
    ) {
        let view = self.0;
        // SAFETY: as in `for_each_stretch`, and each row of a stretch comes once.
        unsafe {
            view.scan(|Stretch::<P> { pointers, start, len }| {
                for offset in 0..len {
                    let marker = Marker { view, start, offset, _pointers: PhantomData };
                    marker.mark(!tracked);
                    let handles = Handles { view, start, first: offset, len: 1 };
                    body(
                        StretchLoop { rows, is_single: true },
                        marker,
                        pointers.at(offset).slices(1, handles),
                    );
                }
            });
        }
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
    pub fn par_for_each<C: Columns + Send>(self, columns: C, body: impl Fn(C::Item) + Copy + Send) {
        if self.is_single { self.for_each(columns, body) } else { self.rows.par_for_each(columns, body) }
    }
}

/// The entities of a stretch.
pub struct Handles<'w, S: Queryable> {
    view: &'w S::View,
    start: Start,
    first: usize,
    len: usize,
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

/// Marks the components of one row as changed.
pub struct Marker<'w, S: Queryable, P> {
    view: &'w S::View,
    start: Start,
    offset: usize,
    _pointers: PhantomData<fn(P) -> P>,
}

impl<S: Queryable, P: Pointers> Marker<'_, S, P> {
    /// `value` is the row's component for the term with this number.
    #[inline(always)]
    pub fn track<'a, T>(&'a self, term: u32, value: &'a mut T) -> Tracked<(&'a mut T, impl FnMut())> {
        Tracked::new((value, move || self.mark(1 << term)))
    }

    #[inline(always)]
    fn mark(&self, terms: u32) {
        // SAFETY: the view is fresh, and this system may write the row's mutable terms.
        unsafe { self.view.mark::<P>(self.start, self.offset..self.offset + 1, terms & P::WRITTEN) };
    }
}
