//! A system's loop, one row at a time along a route. That is for an order which no library's query has, and for a
//! loop of which it matters just which rows it has written or reached.

use std::marker::PhantomData;

use super::tracked::Marker;
use crate::{
    backend::{Pointers, Stretch},
    query::{AnyView, Picked, Queryable, Route, Scribe, Spot},
};

/// How a loop goes in this run.
pub enum Loop<N, R> {
    /// By whole columns, in the library's own order.
    Native(N),
    /// One row at a time.
    ByRow(R),
}

/// The matches of a view in order, with the access to them.
pub struct ByRow<'w, S: Queryable, P> {
    view: &'w S::View,
    picked: Option<&'w Picked<P>>,
    scribe: Option<&'w Scribe>,
    route: Route<P>,
    tracked: u32,
    _rows: PhantomData<fn(P) -> P>,
}

impl<'w, S: Queryable, P: Pointers> ByRow<'w, S, P> {
    /// # Safety
    ///
    /// The view must be fresh for `P`, and the rest must be of it. The access that `P` names must be the result's.
    #[inline(always)]
    pub(super) unsafe fn new(
        view: &'w S::View,
        picked: Option<&'w Picked<P>>,
        scribe: Option<&'w Scribe>,
        route: Route<P>,
        tracked: u32,
    ) -> Self {
        Self { view, picked, scribe, route, tracked, _rows: PhantomData }
    }

    /// Calls `body` with each row, until it gives `false`. The mutable terms count as written, but for the tracked ones,
    /// which do only if they are written through [`Marker::track`].
    #[inline(never)]
    pub fn for_each(self, mut body: impl FnMut(Marker<'w>, P::Row<'w>) -> bool) {
        let view = AnyView::new::<S>(self.view).recorded_by(self.scribe);
        for step in 0..self.route.len() {
            // SAFETY: see `new`. A route has each match once.
            unsafe {
                let (Stretch { pointers, start, .. }, offset, entity) = self.route.at(step);
                if let Some(picked) = self.picked {
                    picked.note_reached(start);
                }
                let spot = Spot::new::<P>(view, start, offset, entity);
                spot.write(P::WRITTEN & !self.tracked);
                if !body(Marker::new::<P>(spot), pointers.at(offset).row(entity)) {
                    return;
                }
            }
        }
    }
}
