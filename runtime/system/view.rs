//! A view that a system keeps: for a `Query`, or for a loop that is not one of a library's own tables.

use std::{marker::PhantomData, ops::Deref, sync::Arc};

use super::{
    SystemAccess,
    by_row::{ByRow, Loop},
    crew::{Crew, Divisible},
    param::{Binding, Context, Param, Stage},
    rows::{Column, Columns, RowLoop},
    tracked::Marker,
};
use crate::{
    backend::{Filter, Pointers, Selection, Start, Store, Stretch},
    query::{
        AnyView, Changes, Data, Fetch, FilterShape, Invariant, Leaf, NativeData, NativeFilter, Order,
        OurFilter, Picked, Query, QueryData, Queryable, Scribe, Sorting, Spot, View, assert_shape,
        native_selection, selection,
    },
    types::{Entity, Same},
    world::Backend,
};

/// The view for the data `Q` and the filter `F`.
///
/// `P` and `G` are parameters of their own, so that after a wrong `Q` or `F` they are unknown rather than
/// wrong again.
pub fn view<B: Backend, Q, F, P: Pointers, G: FilterShape>() -> ViewParam<B::__Store, P, G>
where
    Q: QueryData<Pointers = P>,
    F: WrittenAs<G>,
{
    assert_shape!(P, G);
    ViewParam::new(selection::<_, Q, F>(), G::__WATCHES.then_some(F::__filter))
}

/// As [`view`], for components that only the library of `B` may know, or in that library's own types.
pub fn native_view<B: Backend, D, F, P: Pointers, G: FilterShape>() -> ViewParam<B::__Store, P, G>
where
    D: Data<Pointers = P> + NativeData<B::__Store>,
    F: FilterShape<__Written = G> + NativeFilter<B::__Store>,
{
    assert_shape!(P, G);
    ViewParam::new(native_selection::<_, D, F>(), G::__WATCHES.then_some(F::filter))
}

/// `OurFilter<__Written = G>`, in a form that fails once for a type that is no filter.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a filter",
    label = "not a filter",
    note = "write `With<T>`, `Without<T>`, `Added<T>`, `Written<T>`, `Changed<T>`, `Or<(..)>` or a tuple of these, from `polyecs::filter`"
)]
pub trait WrittenAs<G>: OurFilter {}
#[diagnostic::do_not_recommend]
impl<F: OurFilter> WrittenAs<F::__Written> for F {}

pub struct ViewParam<S: Queryable, P, F> {
    kept: Kept<S>,
    /// Only a filter that watches has any.
    picked: Picked<P>,
    sorting: Sorting,
    _types: Invariant<(P, F)>,
}

/// The part of a [`ViewParam`] that is compiled once per backend, and not once per query.
struct Kept<S: Queryable> {
    selection: Arc<Selection<S>>,
    view: Option<S::View>,
    changes: Option<Box<Changes<S>>>,
    duties: Duties,
}

/// What a view has to do for the systems that look for changes, its own included.
#[derive(Default)]
pub(super) struct Duties {
    scribe: Option<Scribe>,
    /// Whether a loop has to stop at the row that fails, as the later ones would count as written or reached.
    stops_at_failure: bool,
}

impl Duties {
    pub(super) fn of<S: Store>(selection: &Selection<S>, watches: bool, binding: &Binding<'_, S>) -> Self {
        let scribe = Scribe::of(selection, binding.journal);
        let leaves_ticks =
            S::KEEPS_TICKS && binding.journal.is_shared() && selection.written().next().is_some();
        Self {
            stops_at_failure: binding.access.can_fail && (watches || scribe.is_some() || leaves_ticks),
            scribe,
        }
    }

    #[inline(always)]
    pub(super) fn are_any(&self) -> bool {
        self.scribe.is_some() || self.stops_at_failure
    }
}

impl<S: Queryable> Kept<S> {
    fn declare(&self, access: &mut SystemAccess<S>) {
        access.add_selection(&self.selection);
        access.watched.extend(self.changes.iter().flat_map(|changes| changes.selections()).cloned());
    }

    fn bind(&mut self, binding: &Binding<'_, S>) {
        let Binding { storages, journal, access, failure, .. } = *binding;
        if let Some(changes) = &mut self.changes {
            let writes = |id| access.written().any(|ty| ty.id == id);
            failure.check(changes.bind((binding.store(), storages, journal), access.can_fail, writes));
        }
        self.view = binding.view(&self.selection);
        self.duties = Duties::of(&self.selection, self.changes.is_some(), binding);
    }
}

impl<S: Queryable, P: Pointers, F: FilterShape> ViewParam<S, P, F> {
    /// The filter is given if it watches.
    pub(super) fn new(selection: Arc<Selection<S>>, filter: Option<fn() -> Filter<Leaf<S>>>) -> Self {
        let changes = match filter {
            Some(filter) if const { F::__WATCHES } => Some(Box::new(Changes::new(filter()))),
            _ => None,
        };
        let kept = Kept { selection, view: None, changes, duties: Duties::default() };
        Self { kept, picked: Picked::new(), sorting: Sorting::new(), _types: PhantomData }
    }

    pub(super) fn has_duties(&self) -> bool {
        self.kept.duties.are_any()
    }

    /// Makes the view fresh, for `lender`.
    ///
    /// # Safety
    ///
    /// As [`Param::fetch`].
    #[inline]
    pub(super) unsafe fn open(&mut self, context: &Context<'_, S>) {
        // SAFETY: `bind` made the view for this world, and the caller promises the access and the stage.
        unsafe {
            let view = self.kept.view.as_mut().unwrap_unchecked();
            view.refresh::<P>(context.cell);
            if const { F::__WATCHES } {
                self.picked.fill(self.kept.changes.as_mut().unwrap_unchecked(), view);
            }
        }
        self.sorting.begin::<S>(&context.cell, context.order);
    }

    /// # Safety
    ///
    /// It must be after `open`, and once in that run.
    #[inline(always)]
    pub(super) unsafe fn lender(&self) -> Lender<'_, S, P, F> {
        // SAFETY: it has been bound.
        let view = unsafe { self.kept.view.as_ref().unwrap_unchecked() };
        let Duties { scribe, stops_at_failure } = &self.kept.duties;
        let scribe = if const { P::WRITTEN != 0 } { scribe.as_ref() } else { None };
        let (picked, sorting) = (&self.picked, &self.sorting);
        Lender { view, picked, scribe, stops_at_failure: *stops_at_failure, sorting, _filter: PhantomData }
    }
}

// SAFETY: the item reaches what the view of the selection gives, and nothing else.
unsafe impl<S: Queryable, P: Pointers, F: FilterShape + 'static> Param<S> for ViewParam<S, P, F> {
    type Item<'w> = Lender<'w, S, P, F>;

    const HAS_STAGES: bool = F::__WATCHES;
    const WATCHES: bool = F::__WATCHES;

    fn declare(&self, access: &mut SystemAccess<S>) {
        self.kept.declare(access);
    }

    fn bind(&mut self, binding: &mut Binding<'_, S>) {
        self.kept.bind(binding);
        self.sorting = Sorting::new();
    }

    unsafe fn stage(&mut self, stage: Stage, context: &Context<'_, S>) {
        if const { F::__WATCHES }
            && let Kept { changes: Some(changes), view: Some(view), .. } = &mut self.kept
        {
            let Context { cell, journal, failure, .. } = *context;
            // SAFETY: passed on to the caller.
            unsafe {
                match stage {
                    Stage::Begin => changes.begin(cell, journal),
                    Stage::Finish => {
                        let reached = failure.is_set().then(|| self.picked.reached::<S>(view));
                        changes.finish(cell, journal, reached.as_deref());
                    }
                    // The commands are dropped, so all the news has to come again.
                    Stage::Unwind => changes.finish(cell, journal, Some(&[])),
                }
            }
        }
    }

    #[inline]
    unsafe fn fetch<'w>(&'w mut self, context: &Context<'w, S>) -> Option<Self::Item<'w>> {
        // SAFETY: passed on to the caller.
        unsafe {
            self.open(context);
            Some(self.lender())
        }
    }
}

/// A fresh view, with the access to its matches, or to those that the filter has picked.
pub struct Lender<'w, S: Queryable, P, F> {
    pub(super) view: &'w S::View,
    picked: &'w Picked<P>,
    scribe: Option<&'w Scribe>,
    stops_at_failure: bool,
    sorting: &'w Sorting,
    _filter: Invariant<F>,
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
