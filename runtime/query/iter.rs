use std::{fmt, iter::FusedIterator, marker::PhantomData};

use super::{Fetch, Route, Spot, view::AnyView};
use crate::backend::{Cursor, Pointers, Start, Stretch};

/// Walks a view stretch by stretch, so that a backend is asked once per stretch and not per row.
/// With `WRITES`, each row is marked as changed when it is given out.
struct Walk<Q: Fetch, const WRITES: bool> {
    view: AnyView,
    /// If there is one, its steps stand in for the view's stretches.
    route: Option<Route<Q::Pointers>>,
    cursor: Cursor,
    stretch: Stretch<Q::Pointers>,
    offset: usize,
    /// The rows before this offset can be given out without a word to the scribe.
    end: usize,
}

impl<Q: Fetch, const WRITES: bool> Walk<Q, WRITES> {
    const MARKED: u32 = if WRITES { Q::LENT } else { 0 };

    /// # Safety
    ///
    /// `view` must be fresh for `Q`, and outlive the result. With `WRITES`, the caller must have it to itself.
    /// The route must be of that view.
    #[inline]
    pub(super) unsafe fn new(view: AnyView, route: Option<Route<Q::Pointers>>) -> Self {
        let stretch = Stretch { pointers: Q::Pointers::DANGLING, start: Start::NOWHERE, len: 0 };
        Self { view, route, cursor: Cursor::default(), stretch, offset: 0, end: 0 }
    }

    /// Moves `end` on. The scribe is told of the next row, or of the rest of the stretch if all of it will be taken.
    #[inline]
    fn advance(&mut self, takes_all: bool) -> Option<()> {
        // SAFETY: see `new`.
        let is_recorded = Self::MARKED != 0 && unsafe { self.view.scribe() }.is_some();
        if !is_recorded || self.offset == self.stretch.len {
            self.next_stretch()?;
        }
        self.end = if is_recorded && !takes_all { self.offset + 1 } else { self.stretch.len };
        // SAFETY: the stretch has these rows, and see `new`.
        unsafe {
            self.view.reach::<Q::Pointers>(self.stretch.start);
            if is_recorded {
                self.view.record(self.stretch.start, self.offset..self.end, Self::MARKED);
            }
        }
        Some(())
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
    unsafe fn at(&self, offset: usize) -> (Q::Pointers, Spot) {
        let Stretch { pointers, start, .. } = self.stretch;
        // SAFETY: as the caller promises, and see `new`.
        let (row, entity) = unsafe { (pointers.at(offset), self.view.entity::<Q::Pointers>(start, offset)) };
        (row, Spot::new::<Q::Pointers>(self.view, start, offset, entity))
    }
}

impl<Q: Fetch, const WRITES: bool> Iterator for Walk<Q, WRITES> {
    type Item = (Q::Pointers, Spot);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        if self.offset == self.end {
            self.advance(false)?;
        }
        let offset = self.offset;
        self.offset += 1;
        // SAFETY: no stretch is empty, so the offset is below its length. For the rest, see `new`.
        unsafe {
            if const { Self::MARKED != 0 } {
                self.view.mark(self.stretch.start, Q::Pointers::TERMS, offset..offset + 1, Self::MARKED);
            }
            Some(self.at(offset))
        }
    }

    #[inline]
    fn fold<T, F: FnMut(T, Self::Item) -> T>(mut self, mut total: T, mut add: F) -> T {
        loop {
            let offsets = self.offset..self.end;
            // SAFETY: the offsets are below the stretch's length. For the rest, see `new`.
            unsafe {
                if const { Self::MARKED != 0 } && !offsets.is_empty() {
                    self.view.mark(self.stretch.start, Q::Pointers::TERMS, offsets.clone(), Self::MARKED);
                }
                for offset in offsets {
                    total = add(total, self.at(offset));
                }
            }
            self.offset = self.end;
            if self.advance(true).is_none() {
                return total;
            }
        }
    }
}

macro_rules! query_iterator {
    ($(#[$doc:meta])* $name:ident, $item:ident, $writes:literal, |$row:ident, $spot:ident| $borrow:expr) => {
        $(#[$doc])*
        #[must_use = "iterators are lazy"]
        pub struct $name<'a, Q: Fetch> {
            walk: Walk<Q, $writes>,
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
                let ($row, $spot) = self.walk.next()?;
                // SAFETY: each row comes once, and the query is borrowed in the way the item is.
                Some(unsafe { $borrow })
            }

            #[inline]
            fn fold<T, F: FnMut(T, Self::Item) -> T>(self, total: T, mut add: F) -> T {
                // SAFETY: as in `next`.
                self.walk.fold(total, |total, ($row, $spot)| add(total, unsafe { $borrow }))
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
    QueryIter, ReadItem, false, |row, spot| Q::read(row, spot.entity)
);
query_iterator!(
    /// The iterator of [`Query::iter_mut`](crate::Query::iter_mut).
    QueryIterMut, Item, true, |row, spot| Q::item(row, &spot, 0)
);
