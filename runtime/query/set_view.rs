//! The view over sets. It opens each term's set once per run.

use std::{ops::ControlFlow, sync::Arc};

use super::View;
use crate::{
    backend::{Cursor, OpenSets, Pointers, Seat, Selection, Sets, Start, Store, Stretch},
    types::{Entity, Error},
};

pub struct SetView<X: Sets> {
    // Both dangle between runs.
    backend: X,
    sets: OpenSets<X>,
}

// SAFETY: the pointers in it are read only after a `refresh`, on the thread that then has the access.
unsafe impl<X: Sets> Send for SetView<X> {}

// SAFETY: by the contract of `Sets`, a scan gives each match once. A fresh view's sets are open.
unsafe impl<S: Store, X: Sets<Store = S>> View<S> for SetView<X> {
    const BORROWS_WHOLE_SETS: bool = true;

    fn new(store: &S, selection: Arc<Selection<S>>) -> Result<Self, Error> {
        Ok(Self { backend: X::new(store, &selection)?, sets: OpenSets::new(selection) })
    }

    #[inline]
    unsafe fn refresh<P: Pointers>(&mut self, cell: S::Cell<'_>) {
        self.sets.open::<P>(cell);
        self.backend.plan(cell, &self.sets);
    }

    #[inline(always)]
    unsafe fn locate<P: Pointers>(&self, entity: Entity, is_filtered: bool) -> Option<(P, Start)> {
        // SAFETY: passed on to the caller.
        Some((unsafe { self.sets.fetch(self.backend.handle(entity)?, is_filtered) }?, Start::NOWHERE))
    }

    #[inline]
    unsafe fn stretch_at<P: Pointers>(&self, entity: Entity) -> Option<Stretch<P>> {
        // SAFETY: passed on to the caller.
        unsafe {
            let handle = self.backend.handle(entity)?;
            let pointers = self.sets.fetch(handle, true)?;
            Some(Stretch { pointers, start: self.backend.start_at(&self.sets, handle), len: 1 })
        }
    }

    #[inline]
    unsafe fn next<P: Pointers>(&self, cursor: &mut Cursor) -> Option<Stretch<P>> {
        // SAFETY: passed on to the caller.
        unsafe { self.backend.next(&self.sets, cursor) }
    }

    #[inline(always)]
    unsafe fn scan<P: Pointers>(&self, mut visit: impl FnMut(Stretch<P>)) {
        // SAFETY: passed on to the caller.
        _ = unsafe {
            self.backend.scan(
                &self.sets,
                Cursor::default(),
                #[inline(always)]
                |stretch, _| {
                    visit(stretch);
                    ControlFlow::Continue(())
                },
            )
        };
    }

    #[inline]
    unsafe fn seat(&self, start: Start) -> Option<Seat> {
        X::seat(start)
    }

    #[inline(always)]
    unsafe fn entity(&self, start: Start, offset: usize) -> Entity {
        // SAFETY: passed on to the caller.
        unsafe { self.backend.entity(start, offset) }
    }
}
