//! A view that catches up with the world only when it is used. Where that is costly, an idle system then pays nothing
//! for its queries.

use std::{
    cell::{Cell, UnsafeCell},
    mem::MaybeUninit,
    ops::Range,
    sync::Arc,
};

use super::View;
use crate::{
    backend::{Cursor, Pointers, Seat, Selection, Start, Store, Stretch},
    types::{Entity, Error},
};

pub struct LazyView<S: Store, V> {
    view: UnsafeCell<V>,
    is_behind: Cell<bool>,
    /// That of the last `refresh`. It dangles between runs.
    cell: MaybeUninit<S::Cell<'static>>,
}

// SAFETY: the cell is read only after a `refresh`, on the thread that then has the access.
unsafe impl<S: Store, V: Send> Send for LazyView<S, V> {}

impl<S: Store, V: View<S>> LazyView<S, V> {
    /// # Safety
    ///
    /// Must be fresh.
    #[inline(always)]
    unsafe fn caught_up<P: Pointers>(&self) -> &V {
        // SAFETY: passed on to the caller.
        unsafe {
            self.settle::<P>();
            self.settled()
        }
    }

    /// # Safety
    ///
    /// Must be fresh, and not behind. So it is for whoever has a start from this view.
    #[inline(always)]
    unsafe fn settled(&self) -> &V {
        // SAFETY: nothing writes it before the next `refresh`.
        unsafe { &*self.view.get() }
    }

    #[cold]
    unsafe fn catch_up<P: Pointers>(&self) {
        // SAFETY: the view has not been lent since `refresh` wrote the cell, of which only the lifetime differs.
        unsafe { (*self.view.get()).refresh::<P>(self.cell.as_ptr().cast::<S::Cell<'_>>().read()) };
        self.is_behind.set(false);
    }
}

// SAFETY: it is the view inside. After `settle`, nothing is written.
unsafe impl<S: Store, V: View<S>> View<S> for LazyView<S, V> {
    const BORROWS_WHOLE_SETS: bool = V::BORROWS_WHOLE_SETS;

    fn new(store: &S, selection: Arc<Selection<S>>) -> Result<Self, Error> {
        let view = UnsafeCell::new(V::new(store, selection)?);
        Ok(Self { view, is_behind: Cell::new(true), cell: MaybeUninit::uninit() })
    }

    #[inline]
    unsafe fn refresh<P: Pointers>(&mut self, cell: S::Cell<'_>) {
        // SAFETY: only the lifetime differs.
        unsafe { self.cell.as_mut_ptr().cast::<S::Cell<'_>>().write(cell) };
        self.is_behind.set(true);
    }

    #[inline(always)]
    unsafe fn settle<P: Pointers>(&self) {
        if self.is_behind.get() {
            // SAFETY: passed on to the caller.
            unsafe { self.catch_up::<P>() };
        }
    }

    #[inline(always)]
    unsafe fn locate<P: Pointers>(&self, entity: Entity, is_filtered: bool) -> Option<(P, Start)> {
        // SAFETY: passed on to the caller.
        unsafe { self.caught_up::<P>().locate(entity, is_filtered) }
    }

    unsafe fn stretch_at<P: Pointers>(&self, entity: Entity) -> Option<Stretch<P>> {
        // SAFETY: passed on to the caller.
        unsafe { self.caught_up::<P>().stretch_at(entity) }
    }

    #[inline]
    unsafe fn next<P: Pointers>(&self, cursor: &mut Cursor) -> Option<Stretch<P>> {
        // SAFETY: passed on to the caller.
        unsafe { self.caught_up::<P>().next(cursor) }
    }

    #[inline(always)]
    unsafe fn scan<P: Pointers>(&self, visit: impl FnMut(Stretch<P>)) {
        // SAFETY: passed on to the caller.
        unsafe { self.caught_up::<P>().scan(visit) }
    }

    unsafe fn list<P: Pointers>(&self, visit: impl FnMut(P, Start, usize)) {
        // SAFETY: passed on to the caller.
        unsafe { self.caught_up::<P>().list(visit) }
    }

    #[inline(always)]
    unsafe fn entity(&self, start: Start, offset: usize) -> Entity {
        // SAFETY: passed on to the caller.
        unsafe { self.settled().entity(start, offset) }
    }

    unsafe fn any_entity(&self, start: Start, offset: usize) -> Entity {
        // SAFETY: passed on to the caller.
        unsafe { self.settled().any_entity(start, offset) }
    }

    #[inline(always)]
    unsafe fn is_newer(&self, start: Start, offset: usize, tick: u32) -> bool {
        // SAFETY: passed on to the caller.
        unsafe { self.settled().is_newer(start, offset, tick) }
    }

    #[inline]
    unsafe fn seat(&self, start: Start) -> Option<Seat> {
        // SAFETY: passed on to the caller.
        unsafe { self.settled().seat(start) }
    }

    #[inline(always)]
    unsafe fn mark(&self, start: Start, width: usize, offsets: Range<usize>, terms: u32) {
        // SAFETY: passed on to the caller.
        unsafe { self.settled().mark(start, width, offsets, terms) }
    }
}
