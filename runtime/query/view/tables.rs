//! The view over tables. It takes the columns of each matching table once per run, so a lookup is the
//! library's own step from a handle to a row, and one load per component.

#![allow(
    clippy::question_mark,
    clippy::manual_map,
    reason = "in a debug build, each of those is a call in every lookup"
)]

use std::{marker::PhantomData, ops::Range, ptr::NonNull, sync::Arc};

use super::{Matches, OpenView, View};
use crate::{
    backend::{
        ColumnPointer, Cursor, EntityPointer, Location, Pointers, RowSource, Selection, Span, Store, Stretch,
        Tables,
    },
    types::{Entity, Error},
};

pub struct TableView<T: Tables> {
    tables: T,
    selection: Arc<Selection<T::Store>>,
    matches: Matches<T>,
    /// By table.
    is_match: Vec<bool>,
    /// The columns of the last run. Only an [`OpenTableView`] reads them.
    columns: Vec<Option<T::Column>>,
    /// That of the columns, if the library has revisions.
    revision: Option<u64>,
}

// SAFETY: the pointers are followed only by a thread that has opened the view, and so has access to the world.
unsafe impl<T: Tables> Send for TableView<T> {}

#[repr(C)]
pub struct OpenTableView<'w, T: Tables, P> {
    view: &'w TableView<T>,
    world: T::Listing<'w>,
    /// By table and then by data term. They are `None` throughout for a table that does not match, and may be out of
    /// date for an empty one.
    columns: &'w [Option<T::Column>],
    /// The number of data terms.
    width: usize,
    _pointers: PhantomData<P>,
}

impl<T: Tables, P> Clone for OpenTableView<'_, T, P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: Tables, P> Copy for OpenTableView<'_, T, P> {}

// SAFETY: by the contract of `Tables`, an entity is at one row of one table, for any thread. `open` leaves the columns
// of every matching table that has a row up to date. `P` is only a marker.
unsafe impl<S: Store, T: Tables<Store = S>> View<S> for TableView<T> {
    type Open<'w, P: Pointers> = OpenTableView<'w, T, P>;
    type Ids<'w> = T::Ids<'w>;

    const BORROWS_WHOLE_SETS: bool = false;

    fn new(store: &S, selection: Arc<Selection<S>>) -> Result<Self, Error> {
        let tables = T::new(store, &selection)?;
        let (matches, is_match, columns) = (Matches::new(), Vec::new(), Vec::new());
        Ok(Self { tables, selection, matches, is_match, columns, revision: None })
    }

    #[inline]
    unsafe fn open<'w>(&'w mut self, cell: S::Cell<'w>) -> OpenTableView<'w, T, EntityPointer> {
        // SAFETY: the caller promises the world of `new`, and the access.
        let (world, count) = unsafe { self.tables.list(cell) };
        let revision = T::revision(world);
        if revision.is_none() || revision != self.revision || self.matches.is_behind(count) {
            self.catch_up(world, count);
        }
        let width = self.selection.data.len();
        OpenTableView { view: self, world, columns: &self.columns, width, _pointers: PhantomData }
    }
}

impl<T: Tables> TableView<T> {
    fn catch_up(&mut self, world: T::Listing<'_>, count: usize) {
        let Self { tables, selection, matches, is_match, columns, revision } = self;
        let width = selection.data.len();
        if matches.is_behind(count) {
            let is_selected = |table| selection.matches(|term| tables.place(world, table, term).is_some());
            matches.update(tables, (world, count), selection, is_selected);
            if !T::KEEPS_NUMBERS {
                is_match.clear();
                columns.clear();
            }
            is_match.resize(count, false);
            columns.resize(count * width, None);
            for found in &matches.found {
                is_match[found.table] = true;
            }
        }
        *revision = T::revision(world);
        for found in &matches.found {
            if T::revision(world).is_none() && tables.len(world, found.table) == 0 {
                continue;
            }
            let columns = &mut columns[found.table * width..][..width];
            for ((column, place), term) in columns.iter_mut().zip(&found.places).zip(&selection.data) {
                // SAFETY: the place is that of this term in this table, which has a row or a revision.
                *column = place.map(|place| unsafe { tables.column(world, found.table, place, term) });
            }
        }
    }
}

/// One row of a table that is not empty.
struct TableRow<'a, T: Tables> {
    columns: &'a [Option<T::Column>],
    /// The place there of the table's first column.
    first: usize,
    row: usize,
}

impl<T: Tables> RowSource for TableRow<'_, T> {
    #[inline(always)]
    unsafe fn pointer<C>(&self, term: usize) -> Option<NonNull<C>> {
        // SAFETY: `open` made room for the terms of every table. The column has the row, and `C` is its type.
        unsafe {
            let place = self.first + term;
            // In a debug build, indexing is the cheaper of the two.
            match if cfg!(debug_assertions) {
                &self.columns[place]
            } else {
                self.columns.get_unchecked(place)
            } {
                Some(column) => Some(column.value(self.row, const { size_of::<C>() }).cast()),
                None => None,
            }
        }
    }
}

impl<'w, T: Tables, P: Pointers> OpenTableView<'w, T, P> {
    #[inline(always)]
    fn row(&self, table: usize, row: usize) -> TableRow<'w, T> {
        TableRow { columns: self.columns, first: table * P::TERMS, row }
    }
}

impl<'w, T: Tables, P: Pointers> OpenView<P> for OpenTableView<'w, T, P> {
    type Ids = T::Ids<'w>;

    #[inline(always)]
    fn locate(&self, entity: Entity, _: bool) -> Option<(P, Location)> {
        let Some((table, row)) = self.view.tables.locate(self.world, entity) else { return None };
        // Otherwise the missing column says as much.
        if const { !P::REQUIRES_COMPONENT } && !self.view.is_match[table] {
            return None;
        }
        // SAFETY: the pointers suit the view. A table without components never matches, so this one is not empty or
        // has no columns.
        match unsafe { P::fetch(&self.row(table, row), 0) } {
            Some(pointers) => Some((pointers, Location { handles: Location::NOWHERE.handles, table, row })),
            None => None,
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn find(&self, entity: Entity) -> Option<(P, Location)> {
        let (pointers, location) = self.locate(entity, true)?;
        Some((pointers, self.with_handles(location)))
    }

    /// The cursor has the number of the next match, and how many entities of the last have been given and are left.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn next(&self, cursor: &mut Cursor) -> Option<Stretch<P>> {
        let TableView { tables, matches, .. } = self.view;
        while cursor.rest == 0 {
            let len = tables.len(self.world, matches.found.get(cursor.table)?.table);
            *cursor = Cursor { table: cursor.table + 1, row: 0, rest: len };
        }
        let table = matches.found[cursor.table - 1].table;
        let Range { start: row, end } =
            tables.stretch(self.world, table, cursor.row..cursor.row + cursor.rest);
        let (mut start, len) = (Location { table, row, ..Location::NOWHERE }, end - row);
        (cursor.row, cursor.rest) = (cursor.row + len, cursor.rest - len);
        if const { P::WANTS_ENTITY } {
            start = self.with_handles(start);
        }
        // SAFETY: it is a row of a table that matches, and its pointers need no handles.
        Some(Stretch { pointers: unsafe { self.pointers(start) }, start, len })
    }

    #[inline(always)]
    fn ids(&self) -> T::Ids<'w> {
        T::ids(self.world)
    }

    #[inline]
    fn shared_rank(&self, location: Location) -> Option<(usize, usize)> {
        let (table, first) = self.view.tables.shared_rank(location.table);
        Some((table, first + location.row))
    }

    #[inline(always)]
    fn with_handles(&self, location: Location) -> Location {
        Location { handles: self.view.tables.handles(self.world, location.table), ..location }
    }

    #[inline(always)]
    unsafe fn pointers(&self, Location { table, row, .. }: Location) -> P {
        // SAFETY: the pointers suit the view, and a table that matches has every required component.
        unsafe { P::fetch(&self.row(table, row), 0).unwrap_unchecked() }
    }

    unsafe fn address(
        &self,
        Location { table, row, .. }: Location,
        term: usize,
        size: usize,
    ) -> Option<NonNull<u8>> {
        // SAFETY: the column has the row, and the caller promises the size.
        Some(unsafe { self.columns[table * self.width + term]?.value(row, size) })
    }

    /// An unoptimised build has one copy for all queries.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn mark(&self, Span { start, len, .. }: Span, mut terms: u32) {
        while T::Store::KEEPS_TICKS && terms != 0 {
            if let Some(column) = self.columns[start.table * self.width + terms.trailing_zeros() as usize] {
                // SAFETY: as the caller promises.
                unsafe { T::mark(self.world, column, start.row..start.row + len) };
            }
            terms &= terms - 1;
        }
    }

    #[inline(always)]
    unsafe fn is_newer(&self, Location { table, row, .. }: Location, tick: u32) -> bool {
        // SAFETY: as the caller promises.
        self.columns[table * self.width]
            .is_some_and(|column| unsafe { T::is_newer(self.world, column, row, tick) })
    }
}
