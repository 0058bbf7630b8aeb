//! A system's loop, by serial. It goes over a view, as no library's own query has such an order.

use std::marker::PhantomData;

use super::tracked::Marker;
use crate::{
    backend::{Pointers, Stretch},
    query::{Queryable, Route, View},
};

/// How a loop goes in this run.
pub enum Loop<N, O> {
    /// In the library's own order.
    Native(N),
    /// By serial.
    Ordered(O),
}

/// The matches of a view in order, with the access to them.
pub struct Ordered<'w, S: Queryable, P> {
    view: &'w S::View,
    route: Route<P>,
    _rows: PhantomData<fn(P) -> P>,
}

impl<'w, S: Queryable, P: Pointers> Ordered<'w, S, P> {
    /// # Safety
    ///
    /// The view must be fresh for `P`, and the route must be of it. The access that `P` names must be the result's.
    #[inline(always)]
    pub(super) unsafe fn new(view: &'w S::View, route: Route<P>) -> Self {
        Self { view, route, _rows: PhantomData }
    }

    /// Calls `body` with each row. The mutable terms count as changed, but for those whose bits are in `tracked`,
    /// which do only if they are written through [`Marker::track`].
    #[inline(never)]
    pub fn for_each(self, tracked: u32, mut body: impl FnMut(Marker<'w, S, P>, P::Row<'w>)) {
        for step in 0..self.route.len() {
            // SAFETY: see `new`. A route has each match once.
            unsafe {
                let (Stretch { pointers, start, .. }, offset, entity) = self.route.at(step);
                self.view.mark::<P>(start, offset..offset + 1, P::WRITTEN & !tracked);
                body(Marker::new(self.view, start, offset), pointers.at(offset).row(entity));
            }
        }
    }
}
