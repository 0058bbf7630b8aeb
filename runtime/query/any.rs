//! A run's entities on any backend, for the types that name none.

use std::{marker::PhantomData, mem, ptr::NonNull};

use super::{
    changes::{Picked, Scribe},
    order::{Order, Route},
    selector::Selected,
    view::{OpenView, Queryable},
};
use crate::{
    backend::{Cursor, Ids, Location, Pointers, RowSource, Span, Store},
    backends::BackendId,
    types::{Entity, Error},
};

/// A `&Selected` of any backend.
///
/// A system's loop builds one per entity from constants. Once the function is inlined there, the
/// optimiser sees `backend` and drops the other backends' code.
#[derive(Clone, Copy)]
pub(crate) struct AnySelected<'w> {
    pub(super) backend: BackendId,
    pub(super) selected: *const (),
    /// These two repeat the fields there, so that they can be constants too.
    pub(super) picked: Option<&'w Picked>,
    pub(super) scribe: Option<&'w Scribe>,
    _selected: PhantomData<&'w ()>,
}

/// Evaluates an expression with the `Selected` behind an [`AnySelected`], or with its view for the pointers `$P`.
///
/// It must stand in an `unsafe` block. Those pointers must suit the selection.
macro_rules! on_backend {
    ($any:expr, $view:ident: $P:ty => $body:expr) => {
        dispatch!($any.backend, S => {
            let selected = &*($any.selected as *const $crate::query::selector::Selected<'_, S>);
            let $view = $crate::query::view::with_data::<S, $P>(selected.view());
            $body
        })
    };
    ($any:expr, $selected:ident => $body:expr) => {
        dispatch!($any.backend, S => {
            let $selected = &*($any.selected as *const $crate::query::selector::Selected<'_, S>);
            $body
        })
    };
}
pub(super) use on_backend;

impl<'w> AnySelected<'w> {
    /// It has the picks only if the filter `watches`, and the scribe only if the data `writes`.
    #[inline(always)]
    pub(crate) fn new<S: Queryable>(selected: &'w Selected<'_, S>, watches: bool, writes: bool) -> Self {
        Self {
            backend: S::ID,
            selected: selected as *const Selected<'_, S> as *const (),
            picked: if watches { selected.picked } else { None },
            scribe: if writes { selected.scribe } else { None },
            _selected: PhantomData,
        }
    }

    #[inline(always)]
    fn order(self) -> Option<Order> {
        // SAFETY: no pointers are named.
        unsafe { on_backend!(self, selected => selected.order) }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn route_in(self, order: Order) -> Route<'w> {
        // SAFETY: no pointers are named.
        unsafe { on_backend!(self, selected => selected.route_in(order)) }
    }

    /// In the library's order, if only some of the view's rows count.
    #[inline(always)]
    pub(super) fn picks(self) -> Option<Route<'w>> {
        Some(Route::Listed(&self.picked?.rows))
    }

    /// As [`Selected::route`].
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn route(self) -> Option<Route<'w>> {
        match self.order() {
            None | Some(Order::Library) => self.picks(),
            Some(order) => Some(self.route_in(order)),
        }
    }

    #[inline]
    #[track_caller]
    pub(super) fn route_by_serial(self) -> Route<'w> {
        assert!(self.order().is_some(), "{}", Error::NoSerials { system: None });
        self.route_in(Order::BySerial)
    }

    /// The next of the route's spans, or without a route of the view's. It has handles.
    ///
    /// # Safety
    ///
    /// The cursor must be the default, or as a call on these entities left it.
    pub(super) unsafe fn next_span(self, route: &mut Option<Route<'w>>, cursor: &mut Cursor) -> Option<Span> {
        match route {
            Some(route) => route.next(),
            // SAFETY: as the caller promises.
            None => unsafe { on_backend!(self, selected => selected.view().next(cursor)) },
        }
    }

    /// `PLACEHOLDER`, unless `P` wants handles.
    ///
    /// # Safety
    ///
    /// The location must be that of a row in a stretch for `P`, or in a route.
    #[inline(always)]
    pub(super) unsafe fn entity<P: Pointers>(self, location: Location) -> Entity {
        if const { !P::WANTS_ENTITY } {
            return Entity::PLACEHOLDER;
        }
        // SAFETY: as the caller promises.
        unsafe { on_backend!(self, selected => selected.view().ids().entity(location)) }
    }

    /// Tells the library of a write to the terms whose bits are set. An unoptimised build has one copy for all queries.
    ///
    /// # Safety
    ///
    /// The span must be of this view, and the caller must be free to write those terms of its rows.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn mark(self, span: Span, terms: u32) {
        // SAFETY: as the caller promises.
        unsafe { on_backend!(self, selected => if S::KEEPS_TICKS { selected.view().mark(span, terms) }) }
    }

    /// Tells the watchers of such a write.
    ///
    /// # Safety
    ///
    /// The span must be of this view, and not from `locate`.
    #[inline(always)]
    pub(super) unsafe fn record(self, Span { start, len, .. }: Span, terms: u32) {
        /// It takes plain numbers, as a struct would be written to memory on the way that does not call it, too.
        #[cold]
        unsafe fn tell(
            backend: BackendId,
            selected: *const (),
            handles: *const (),
            rank: (usize, usize),
            len: usize,
            terms: u32,
        ) {
            let span = Span::new(Location { handles, table: rank.0, row: rank.1 }, len);
            // SAFETY: the pointer is to a `Selected` of that backend, and the caller promises the span.
            dispatch!(backend, S => unsafe { (*selected.cast::<Selected<'_, S>>()).record(span, terms) })
        }

        // SAFETY: as the caller promises.
        unsafe { tell(self.backend, self.selected, start.handles, start.rank(), len, terms) }
    }
}

/// One row of a query.
#[derive(Clone, Copy)]
pub struct Spot<'w> {
    pub(super) of: AnySelected<'w>,
    pub(super) location: Location,
    /// It may be `PLACEHOLDER`, unless the location is from `locate`.
    pub(super) entity: Entity,
}

/// It is for a spot whose location has handles. All queries share the way to a value, which an unoptimised build needs.
impl RowSource for Spot<'_> {
    #[inline(always)]
    unsafe fn pointer<T>(&self, term: usize) -> Option<NonNull<T>> {
        // SAFETY: `T` is the term's type. A debug build would compile a `map`.
        unsafe { mem::transmute(self.address(term, const { size_of::<T>() })) }
    }
}

impl Spot<'_> {
    /// # Safety
    ///
    /// As [`OpenView::address`].
    unsafe fn address(&self, term: usize, size: usize) -> Option<NonNull<u8>> {
        // SAFETY: as the caller promises.
        unsafe { on_backend!(self.of, selected => selected.view().address(self.location, term, size)) }
    }

    /// Tells the library and the watchers of a write to the terms whose bits are set.
    ///
    /// # Safety
    ///
    /// The caller must be free to write those terms of this row.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn note_write(self, terms: u32) {
        let (Self { of, entity, .. }, span) = (self, Span::new(self.location, 1));
        // SAFETY: as the caller promises.
        unsafe {
            of.mark(span, terms);
            match of.scribe {
                None => {}
                Some(_) if entity == Entity::PLACEHOLDER => of.record(span, terms),
                Some(scribe) => scribe.record_one(terms, entity),
            }
        }
    }
}
