//! What one loop or query keeps between runs, and what that lends for one run.
//!
//! Neither type names the query's data, so both are compiled once per backend. They are all that the rest of the runtime
//! knows of views, changes and order.

use std::{
    cell::{Cell, OnceCell},
    sync::{Arc, OnceLock},
};

use super::{
    changes::{Changes, Leaf, Picked, Scribe},
    order::{Order, Route, Sorting, sort_key},
    view::{Open, OpenView, Queryable, View},
};
use crate::{
    backend::{Filter, Ids, Selection, Span, Storages},
    journal::Journal,
    types::{Entity, Error},
};

pub(crate) struct Selector<S: Queryable> {
    pub(crate) selection: Arc<Selection<S>>,
    /// If the filter watches for changes.
    pub(crate) changes: Option<Box<Changes<S>>>,
    /// If what it can write is watched.
    pub(crate) scribe: Option<Scribe>,
    /// Whether it is a loop's, which takes each mutable term of each match as written.
    pub(crate) sweeps: bool,
    view: Option<S::View>,
    sorting: Sorting,
}

impl<S: Queryable> Selector<S> {
    /// The filter is given if it watches for changes.
    pub(crate) fn new(selection: Arc<Selection<S>>, filter: Option<fn() -> Filter<Leaf<S>>>) -> Self {
        let changes = filter.map(|filter| Box::new(Changes::new(filter())));
        Self { selection, changes, scribe: None, sweeps: false, view: None, sorting: Sorting::default() }
    }

    /// Forgets any other world, and prepares for this one. Any `changes` must have been bound to it.
    pub(crate) fn bind(
        &mut self,
        (store, storages, journal): (&S, &Storages<S>, &Journal),
    ) -> Result<(), Error> {
        (self.view, self.sorting) = (None, Sorting::default());
        self.scribe = Scribe::of(&self.selection, journal);
        self.view = Some(View::new(store, storages.apply(&self.selection))?);
        Ok(())
    }

    /// `order` is `None` in a world without serials.
    ///
    /// # Safety
    ///
    /// The last `bind` must have succeeded, on the cell's world as it still is identified. For `'w`, the cell must grant
    /// the access of the selection, and nothing may edit the world.
    #[inline]
    pub(crate) unsafe fn select<'w>(
        &'w mut self,
        cell: S::Cell<'w>,
        order: Option<Order>,
    ) -> Selected<'w, S> {
        let Self { changes, scribe, view, sorting, .. } = self;
        let view = view.as_mut().expect("it is bound");
        let (open, closed, picked) = if S::OPENS_LATE && changes.is_none() {
            (OnceCell::new(), Some(view), None)
        } else {
            // SAFETY: as the caller promises.
            unsafe {
                let open = view.open(cell);
                let picked = changes.as_mut().map(|changes| changes.pick(&open, cell));
                (OnceCell::from(open), None, picked)
            }
        };
        let (closed, unsorted, sorted) = (Cell::new(closed), Cell::new(Some(sorting)), OnceLock::new());
        Selected { open, closed, cell, picked, scribe: scribe.as_ref(), order, unsorted, sorted }
    }
}

/// The entities of one loop or query during one run. It opens its view and sorts them when that is first needed.
pub struct Selected<'w, S: Queryable> {
    /// Unless the store `OPENS_LATE`, it is filled from the start.
    open: OnceCell<Open<'w, S>>,
    closed: Cell<Option<&'w mut S::View>>,
    cell: S::Cell<'w>,
    /// If there are any, only these count.
    pub(crate) picked: Option<&'w Picked>,
    pub(crate) scribe: Option<&'w Scribe>,
    /// `None` in a world without serials.
    pub(super) order: Option<Order>,
    /// Only the one thread that fills `sorted` touches it.
    unsorted: Cell<Option<&'w mut Sorting>>,
    /// The threads of a `parallel` loop may ask for it at once.
    sorted: OnceLock<&'w Sorting>,
}

impl<'w, S: Queryable> Selected<'w, S> {
    /// After the first call, nothing in `self` is written without a lock.
    #[inline(always)]
    pub(crate) fn view(&self) -> &Open<'w, S> {
        match self.open.get() {
            Some(open) => open,
            None if const { S::OPENS_LATE } => self.open_late(),
            // SAFETY: `select` has filled it.
            None => unsafe { std::hint::unreachable_unchecked() },
        }
    }

    #[cold]
    fn open_late(&self) -> &Open<'w, S> {
        let view = self.closed.take().expect("it is opened once");
        // SAFETY: `select` was promised all that this needs.
        self.open.get_or_init(|| unsafe { view.open(self.cell) })
    }

    /// The rows of this run in its order, unless they are all those of the view, in the library's order.
    #[inline]
    pub(crate) fn route(&self) -> Option<Route<'w>> {
        match self.order {
            None | Some(Order::Library) => self.picked.map(|picked| Route::Listed(&picked.rows)),
            Some(order) => Some(self.route_in(order)),
        }
    }

    /// `order` is by serial, or that of this run.
    #[inline(never)]
    pub(super) fn route_in(&self, order: Order) -> Route<'w> {
        self.sorted.get_or_init(|| self.sort()).route(order)
    }

    fn sort(&self) -> &'w Sorting {
        let sorting = self.unsorted.take().expect("it is sorted once");
        let order = self.order.filter(|order| *order != Order::Library).unwrap_or(Order::BySerial);
        let (view, ids) = (self.view(), self.view().ids());
        let list = |Span { start, len, .. }, entities: &mut Vec<Entity>| {
            // SAFETY: it is given spans of the view, with handles.
            entities.extend((0..len).map(|row| unsafe { ids.entity(start.after(row)) }));
        };
        // SAFETY: `select` was promised that nothing edits the world.
        let key_of = |entity| unsafe { sort_key::<S>(self.cell, entity) };
        match self.picked {
            Some(picked) => sorting.update(picked.rows.iter().copied(), list, &key_of, order),
            None => sorting.update(view.stretches(), list, &key_of, order),
        }
        sorting
    }

    /// Tells the library and the watchers of a write to the terms whose bits are set.
    ///
    /// # Safety
    ///
    /// The span must be of this view and not from `locate`. The caller must be free to write those terms of its rows.
    #[inline]
    pub(crate) unsafe fn note_write(&self, span: Span, terms: u32) {
        // SAFETY: as the caller promises.
        unsafe {
            self.view().mark(span, terms);
            self.record(span, terms);
        }
    }

    /// Tells only the watchers of such a write.
    ///
    /// # Safety
    ///
    /// The span must be of this view and not from `locate`.
    #[inline]
    pub(super) unsafe fn record(&self, Span { start, len, .. }: Span, terms: u32) {
        if let Some(scribe) = self.scribe {
            let view = self.view();
            // SAFETY: as the caller promises.
            unsafe { scribe.record_span(terms, view.ids(), Span::new(view.with_handles(start), len)) };
        }
    }
}
