use std::{any::Any, fmt, iter::FusedIterator, marker::PhantomData, rc::Rc};

use super::{
    any::{AnySelected, Spot, on_backend},
    data::Fetch,
    order::Route,
    view::OpenView,
};
use crate::{
    backend::{Cursor, Location, Pointers, Span, Stretch},
    types::Entity,
};

/// Walks a query stretch by stretch, so that a backend is asked once per stretch and not per row.
/// With `WRITES`, each row is marked as changed when it is given out.
pub(super) struct Walk<'a, Q: Fetch, const WRITES: bool> {
    pub(super) of: AnySelected<'a>,
    /// If there is one, it stands in for the view's stretches.
    route: Option<Route<'a>>,
    cursor: Cursor,
    stretch: Stretch<Q::Pointers>,
    offset: usize,
    /// The rows before this offset can be given out without a word to the scribe.
    end: usize,
}

impl<'a, Q: Fetch, const WRITES: bool> Walk<'a, Q, WRITES> {
    const MARKED: u32 = if WRITES { Q::LENT } else { 0 };

    /// # Safety
    ///
    /// The entities must have been selected for `Q`, and the route must be theirs. With `WRITES`, the caller must have
    /// their data to itself.
    #[inline]
    pub(super) unsafe fn new(of: AnySelected<'a>, route: Option<Route<'a>>) -> Self {
        let stretch = Stretch { pointers: Q::Pointers::DANGLING, start: Location::NOWHERE, len: 0 };
        Self { of, route, cursor: Cursor::default(), stretch, offset: 0, end: 0 }
    }

    #[inline(always)]
    fn span(&self, first: usize, end: usize) -> Span {
        Span::new(self.stretch.start.after(first), end - first)
    }

    /// Moves `end` on. The scribe is told of the next row, or of the rest of the stretch if all of it will be taken.
    #[inline]
    fn advance(&mut self, takes_all: bool) -> Option<()> {
        let is_recorded = Self::MARKED != 0 && self.of.scribe.is_some();
        if !is_recorded || self.offset == self.stretch.len {
            (self.stretch, self.offset) = (self.next_stretch()?, 0);
        }
        self.end = if is_recorded && !takes_all { self.offset + 1 } else { self.stretch.len };
        if let Some(picked) = self.of.picked {
            picked.note_reached(self.stretch.start);
        }
        if is_recorded {
            // SAFETY: the stretch has these rows.
            unsafe { self.of.record(self.span(self.offset, self.end), Self::MARKED) };
        }
        Some(())
    }

    /// A walk that gives the same rows, of which the caller lends each through one of the two only.
    #[inline(always)]
    pub(super) fn copy(&self) -> Self {
        Self { ..*self }
    }

    /// The next stretch, all of which counts as lent.
    #[inline(never)]
    pub(super) fn take_stretch(&mut self) -> Option<Stretch<Q::Pointers>> {
        self.advance(true)?;
        self.mark(self.end);
        self.offset = self.end;
        Some(self.stretch)
    }

    /// It neither lends nor notes anything.
    #[inline]
    pub(super) fn next_stretch(&mut self) -> Option<Stretch<Q::Pointers>> {
        if const { cfg!(debug_assertions) } {
            // SAFETY: as below. All queries share this way, whichever backends are on.
            return unsafe {
                let Span { start, len, .. } = self.of.next_span(&mut self.route, &mut self.cursor)?;
                let first = Spot { of: self.of, location: start, entity: Entity::PLACEHOLDER };
                Some(Stretch { pointers: Q::Pointers::fetch(&first, 0).unwrap_unchecked(), start, len })
            };
        }
        // A copy keeps `self` in registers when the call is not inlined.
        let mut cursor = self.cursor;
        let span = self.route.as_mut().map(Route::next);
        // SAFETY: `new` was promised the pointers and the route, and only this view has moved the cursor.
        let stretch = unsafe {
            on_backend!(self.of, view: Q::Pointers => match span {
                Some(None) => None,
                Some(Some(Span { start, len, .. })) => Some(Stretch { pointers: view.pointers(start), start, len }),
                None => view.next(&mut cursor),
            })
        };
        self.cursor = cursor;
        stretch
    }

    /// Tells the library of a write to the rows from `offset` up to `end`, which the stretch has.
    #[inline(always)]
    fn mark(&self, end: usize) {
        if const { Self::MARKED != 0 } && self.offset < end {
            // SAFETY: `new` was promised the access.
            unsafe { self.of.mark(self.span(self.offset, end), Self::MARKED) };
        }
    }

    /// The offset is below the stretch's length.
    #[inline(always)]
    fn at(&self, offset: usize) -> (Q::Pointers, Spot<'a>) {
        let (of, location) = (self.of, self.stretch.start.after(offset));
        // SAFETY: the stretch has the row, and handles if the pointers want them.
        unsafe {
            (
                self.stretch.pointers.at(offset),
                Spot { of, location, entity: of.entity::<Q::Pointers>(location) },
            )
        }
    }
}

impl<'a, Q: Fetch, const WRITES: bool> Iterator for Walk<'a, Q, WRITES> {
    type Item = (Q::Pointers, Spot<'a>);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        if self.offset == self.end {
            self.advance(false)?;
        }
        self.mark(self.offset + 1);
        self.offset += 1;
        Some(self.at(self.offset - 1))
    }

    #[inline]
    fn fold<T, F: FnMut(T, Self::Item) -> T>(mut self, mut total: T, mut add: F) -> T {
        loop {
            self.mark(self.end);
            for offset in self.offset..self.end {
                total = add(total, self.at(offset));
            }
            self.offset = self.end;
            if self.advance(true).is_none() {
                return total;
            }
        }
    }
}

macro_rules! query_iterator {
    ($(#[$doc:meta])* $name:ident<$($life:lifetime),*>($held:ty), $item:ty, $writes:literal, |$row:ident, $spot:ident| $borrow:expr) => {
        $(#[$doc])*
        #[must_use = "iterators are lazy"]
        pub struct $name<'a, $($life,)* Q: Fetch>(pub(super) Walk<'a, Q, $writes>, #[allow(dead_code)] pub(super) $held);

        impl<'a, $($life,)* Q: Fetch> Iterator for $name<'a, $($life,)* Q> {
            type Item = $item;

            #[inline(always)]
            fn next(&mut self) -> Option<Self::Item> {
                let ($row, $spot) = self.0.next()?;
                // SAFETY: each row comes once, and the query is borrowed in the way the item is.
                Some(unsafe { $borrow })
            }

            #[inline]
            fn fold<T, F: FnMut(T, Self::Item) -> T>(self, total: T, mut add: F) -> T {
                // SAFETY: as in `next`.
                self.0.fold(total, |total, ($row, $spot)| add(total, unsafe { $borrow }))
            }
        }

        impl<$($life,)* Q: Fetch> FusedIterator for $name<'_, $($life,)* Q> {}

        impl<$($life,)* Q: Fetch> fmt::Debug for $name<'_, $($life,)* Q> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    };
}

query_iterator!(
    /// The iterator of [`Query::iter`](crate::Query::iter).
    QueryIter<'w>(PhantomData<&'w ()>), Q::ReadItem<'a, 'w>, false, |row, spot| Q::read(row, spot.entity)
);
query_iterator!(
    /// The iterator of [`Query::iter_mut`](crate::Query::iter_mut).
    QueryIterMut<>(()), Q::Item<'a>, true, |row, spot| Q::item(row, &spot, 0)
);
query_iterator!(
    /// The iterator of a [`Query`](crate::Query) that is taken by value, as in `for item in world.query_mut::<..>()`.
    QueryIntoIter<>(Option<Rc<dyn Any>>), Q::Item<'a>, true, |row, spot| Q::item(row, &spot, 0)
);
