use std::{fmt, iter::FusedIterator, marker::PhantomData};

use super::{Fetch, Route, view::AnyView};
use crate::{
    backend::{Cursor, Pointers, Start, Stretch},
    types::Entity,
};

/// Walks a view stretch by stretch, so that a backend is asked once per stretch and not per row.
/// With `WRITES`, each row is marked as changed when it is given out.
struct Walk<P, const WRITES: bool> {
    view: AnyView,
    /// If there is one, its steps stand in for the view's stretches.
    route: Option<Route<P>>,
    cursor: Cursor,
    stretch: Stretch<P>,
    offset: usize,
}

impl<P: Pointers, const WRITES: bool> Walk<P, WRITES> {
    /// # Safety
    ///
    /// `view` must be fresh for `P`, and outlive the result. With `WRITES`, the caller must have it to itself.
    /// The route must be of that view.
    #[inline]
    pub(super) unsafe fn new(view: AnyView, route: Option<Route<P>>) -> Self {
        let stretch = Stretch { pointers: P::DANGLING, start: Start::NOWHERE, len: 0 };
        Self { view, route, cursor: Cursor::default(), stretch, offset: 0 }
    }

    #[inline]
    fn next_stretch(&mut self) -> Option<()> {
        if let Some(route) = self.route {
            let step = Some(self.cursor.row).filter(|step| *step < route.len())?;
            // SAFETY: see `new`.
            (self.stretch, self.offset, _) = unsafe { route.at(step) };
            self.cursor.row += 1;
            return Some(());
        }
        // A copy keeps `self` in registers when the call is not inlined.
        let mut cursor = self.cursor;
        // SAFETY: see `new`.
        let stretch = unsafe { self.view.next(&mut cursor) };
        self.cursor = cursor;
        self.stretch = stretch?;
        self.offset = 0;
        Some(())
    }

    /// # Safety
    ///
    /// The current stretch must reach this far.
    #[inline(always)]
    unsafe fn at(&self, offset: usize) -> (P, Entity) {
        // SAFETY: as the caller promises, and see `new`.
        unsafe { (self.stretch.pointers.at(offset), self.view.entity::<P>(self.stretch.start, offset)) }
    }
}

impl<P: Pointers, const WRITES: bool> Iterator for Walk<P, WRITES> {
    type Item = (P, Entity);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        if self.offset == self.stretch.len {
            self.next_stretch()?;
        }
        let offset = self.offset;
        self.offset += 1;
        // SAFETY: no stretch is empty, so the offset is below its length. For the rest, see `new`.
        unsafe {
            if WRITES {
                self.view.mark::<P>(self.stretch.start, offset..offset + 1);
            }
            Some(self.at(offset))
        }
    }

    #[inline]
    fn fold<T, F: FnMut(T, Self::Item) -> T>(mut self, mut total: T, mut add: F) -> T {
        loop {
            let offsets = self.offset..self.stretch.len;
            // SAFETY: the offsets are below the stretch's length. For the rest, see `new`.
            unsafe {
                if WRITES && !offsets.is_empty() {
                    self.view.mark::<P>(self.stretch.start, offsets.clone());
                }
                for offset in offsets {
                    total = add(total, self.at(offset));
                }
            }
            if self.next_stretch().is_none() {
                return total;
            }
        }
    }
}

macro_rules! query_iterator {
    ($(#[$doc:meta])* $name:ident, $item:ident, $borrow:ident, $writes:literal) => {
        $(#[$doc])*
        #[must_use = "iterators are lazy"]
        pub struct $name<'a, Q: Fetch> {
            walk: Walk<Q::Pointers, $writes>,
            _borrow: PhantomData<&'a ()>,
        }

        impl<Q: Fetch> $name<'_, Q> {
            /// # Safety
            ///
            /// `view` must be that of a query for `Q`, which is borrowed in the way of the items. The route must be of it.
            #[inline]
            pub(super) unsafe fn new(view: AnyView, route: Option<Route<Q::Pointers>>) -> Self {
                // SAFETY: as the caller promises.
                Self { walk: unsafe { Walk::new(view, route) }, _borrow: PhantomData }
            }
        }

        impl<'a, Q: Fetch> Iterator for $name<'a, Q> {
            type Item = Q::$item<'a>;

            #[inline(always)]
            fn next(&mut self) -> Option<Self::Item> {
                let (row, entity) = self.walk.next()?;
                // SAFETY: each row comes once, and the query is borrowed in the way the item is.
                Some(unsafe { Q::$borrow(row, entity) })
            }

            #[inline]
            fn fold<T, F: FnMut(T, Self::Item) -> T>(self, total: T, mut add: F) -> T {
                // SAFETY: as in `next`.
                self.walk.fold(total, |total, (row, entity)| add(total, unsafe { Q::$borrow(row, entity) }))
            }
        }

        impl<Q: Fetch> FusedIterator for $name<'_, Q> {}

        impl<Q: Fetch> fmt::Debug for $name<'_, Q> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    };
}

query_iterator!(
    /// The iterator of [`Query::iter`](crate::Query::iter).
    QueryIter, ReadItem, read, false
);
query_iterator!(
    /// The iterator of [`Query::iter_mut`](crate::Query::iter_mut).
    QueryIterMut, Item, item, true
);
