//! The view over sets. It opens each term's set once per run.

use std::{
    marker::PhantomData,
    ptr::{self, NonNull},
    sync::Arc,
};

use super::{OpenView, View};
use crate::{
    backend::{Cursor, EntityPointer, Ids, Location, OpenSets, Pointers, Selection, Sets, Store, Stretch},
    types::{Entity, Error},
};

/// Room for the sets of a run. Only an [`OpenSetView`] reads it.
pub struct SetView<X: Sets>(OpenSets<'static, X>);

// SAFETY: the sets of an earlier run are never read.
unsafe impl<X: Sets> Send for SetView<X> {}

#[repr(C)]
pub struct OpenSetView<'w, X: Sets, P> {
    sets: &'w OpenSets<'w, X>,
    world: X::Listing<'w>,
    _pointers: PhantomData<P>,
}

impl<X: Sets, P> Clone for OpenSetView<'_, X, P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<X: Sets, P> Copy for OpenSetView<'_, X, P> {}

// SAFETY: by the contract of `Sets`, each match comes once, to any thread. `P` is only a marker.
unsafe impl<S: Store, X: Sets<Store = S>> View<S> for SetView<X> {
    type Open<'w, P: Pointers> = OpenSetView<'w, X, P>;
    type Ids<'w> = X::Ids<'w>;

    const BORROWS_WHOLE_SETS: bool = true;

    fn new(store: &S, selection: Arc<Selection<S>>) -> Result<Self, Error> {
        X::check(store, &selection)?;
        Ok(Self(OpenSets::new(selection)))
    }

    #[inline]
    unsafe fn open<'w>(&'w mut self, cell: S::Cell<'w>) -> OpenSetView<'w, X, EntityPointer> {
        // SAFETY: the two types differ only in the lifetime of the sets, which `open` replaces. The caller promises
        // the access.
        unsafe {
            let sets = &mut *ptr::from_mut(&mut self.0).cast::<OpenSets<'w, X>>();
            sets.open(cell);
            OpenSetView { world: X::list(cell, sets), sets, _pointers: PhantomData }
        }
    }
}

impl<'w, X: Sets, P: Pointers> OpenSetView<'w, X, P> {
    #[inline(always)]
    fn fetch(&self, handle: X::Handle<'w>, is_filtered: bool) -> Option<P> {
        // SAFETY: an open view's pointers suit it.
        unsafe { self.sets.fetch(handle, is_filtered) }
    }
}

impl<'w, X: Sets, P: Pointers> OpenView<P> for OpenSetView<'w, X, P> {
    type Ids = X::Ids<'w>;

    #[inline(always)]
    fn locate(&self, entity: Entity, is_filtered: bool) -> Option<(P, Location)> {
        Some((self.fetch(X::handle(self.world, entity)?, is_filtered)?, Location::NOWHERE))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn find(&self, entity: Entity) -> Option<(P, Location)> {
        let handle = X::handle(self.world, entity)?;
        Some((self.fetch(handle, true)?, X::location(self.world, self.sets, handle)))
    }

    #[inline(always)]
    unsafe fn next(&self, cursor: &mut Cursor) -> Option<Stretch<P>> {
        // SAFETY: an open view's pointers suit it, and the caller promises the cursor.
        unsafe { X::next(self.world, self.sets, cursor) }
    }

    #[inline(always)]
    unsafe fn next_in_loop(&self, cursor: &mut Cursor, room: &mut Vec<usize>) -> Option<Stretch<P>> {
        // SAFETY: as the caller promises.
        unsafe { X::next_in_loop(self.world, self.sets, cursor, room) }
    }

    #[inline(always)]
    fn ids(&self) -> X::Ids<'w> {
        X::ids(self.world)
    }

    #[inline]
    fn shared_rank(&self, location: Location) -> Option<(usize, usize)> {
        X::SHARES_ROWS.then_some(location.rank())
    }

    #[inline(always)]
    fn with_handles(&self, location: Location) -> Location {
        location
    }

    #[inline(always)]
    unsafe fn pointers(&self, location: Location) -> P {
        // SAFETY: an open view's pointers suit it, and the caller promises the location.
        unsafe { X::pointers(self.world, self.sets, location) }
    }

    unsafe fn address(&self, location: Location, term: usize, size: usize) -> Option<NonNull<u8>> {
        // SAFETY: the location has handles, and the caller promises the size.
        unsafe { X::find(&self.sets.data[term], X::handle(self.world, self.ids().entity(location))?, size) }
    }
}
