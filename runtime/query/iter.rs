use std::{fmt, iter::FusedIterator, marker::PhantomData, ptr};

use super::{AnyView, Chunk, Columns, Cursor, Fetch, Query, View};
use crate::Entity;

/// Walks a view chunk by chunk, so that a backend is asked once per chunk and not per row.
struct Rows<C> {
    view: AnyView,
    writing: bool,
    cursor: Cursor,
    chunk: Chunk<C>,
    row: usize,
}

impl<C: Columns> Rows<C> {
    /// # Safety
    ///
    /// `view` must be a refreshed view over `C`, and outlive the result.
    #[inline]
    unsafe fn new(view: AnyView, writing: bool) -> Self {
        let chunk = Chunk { columns: C::DANGLING, entities: ptr::null(), len: 0 };
        Self { view, writing, cursor: Cursor::default(), chunk, row: 0 }
    }

    #[inline]
    fn next_chunk(&mut self) -> Option<()> {
        // A copy keeps `self` in registers when the call is not inlined.
        let mut cursor = self.cursor;
        // SAFETY: see `new`.
        let chunk: Option<Chunk<C>> = dispatch!(self.view.kind, B => unsafe { self.view.on::<B, C>().next_chunk(&mut cursor, self.writing) });
        self.cursor = cursor;
        self.chunk = chunk?;
        self.row = 0;
        Some(())
    }

    /// # Safety
    ///
    /// `row` must be in the current chunk.
    #[inline(always)]
    unsafe fn at(&self, row: usize) -> (C, Entity) {
        // SAFETY: as the caller promises, and see `new`.
        unsafe {
            let entity = match C::WANTS_ENTITY {
                true => {
                    dispatch!(self.view.kind, B => View::<B, C>::entity(self.view.on::<B, C>(), self.chunk.entities, row))
                }
                false => Entity::UNUSED,
            };
            (self.chunk.columns.at(row), entity)
        }
    }
}

impl<C: Columns> Iterator for Rows<C> {
    type Item = (C, Entity);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        while self.row == self.chunk.len {
            self.next_chunk()?;
        }
        self.row += 1;
        // SAFETY: the row is below the chunk's length.
        Some(unsafe { self.at(self.row - 1) })
    }

    #[inline]
    fn fold<T, F: FnMut(T, Self::Item) -> T>(mut self, mut total: T, mut add: F) -> T {
        loop {
            for row in self.row..self.chunk.len {
                // SAFETY: the row is below the chunk's length.
                total = add(total, unsafe { self.at(row) });
            }
            if self.next_chunk().is_none() {
                return total;
            }
        }
    }
}

macro_rules! query_iterator {
    ($(#[$doc:meta])* $name:ident, $item:ident, $borrow:ident, $writing:literal, $($mut:tt)?) => {
        $(#[$doc])*
        #[must_use = "iterators are lazy"]
        pub struct $name<'a, Q: Fetch> {
            rows: Rows<Q::Columns>,
            _borrow: PhantomData<&'a ()>,
        }

        impl<'a, Q: Fetch> $name<'a, Q> {
            #[inline]
            pub(super) fn new(query: &'a $($mut)? Query<'_, Q>) -> Self {
                // SAFETY: the query, which is borrowed for `'a`, holds such a view.
                Self { rows: unsafe { Rows::new(query.view, $writing) }, _borrow: PhantomData }
            }
        }

        impl<'a, Q: Fetch> Iterator for $name<'a, Q> {
            type Item = Q::$item<'a>;

            #[inline(always)]
            fn next(&mut self) -> Option<Self::Item> {
                let (row, entity) = self.rows.next()?;
                // SAFETY: each row comes once, and the query is borrowed in the way the item is.
                Some(unsafe { Q::$borrow(row, entity) })
            }

            #[inline]
            fn fold<T, F: FnMut(T, Self::Item) -> T>(self, total: T, mut add: F) -> T {
                // SAFETY: as in `next`.
                self.rows.fold(total, |total, (row, entity)| add(total, unsafe { Q::$borrow(row, entity) }))
            }
        }

        impl<Q: Fetch> FusedIterator for $name<'_, Q> {}

        impl<'a, Q: Fetch> IntoIterator for &'a $($mut)? Query<'_, Q> {
            type Item = Q::$item<'a>;
            type IntoIter = $name<'a, Q>;

            #[inline]
            fn into_iter(self) -> Self::IntoIter {
                $name::new(self)
            }
        }

        impl<Q: Fetch> fmt::Debug for $name<'_, Q> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    };
}

query_iterator!(
    /// The iterator of [`Query::iter`].
    QueryIter, ReadItem, read, false,
);
query_iterator!(
    /// The iterator of [`Query::iter_mut`].
    QueryIterMut, Item, item, true, mut
);
