//! The view over tables. It takes the columns of each matching table once per run, so a lookup is the
//! library's own step from a handle to a row, and one load per component.

use std::{hint::unreachable_unchecked, mem::MaybeUninit, ops::Range, ptr::NonNull, sync::Arc};

use super::{Matches, View};
use crate::{
    backend::{
        ColumnPointer, Cursor, EntityPointer, MAX_TERMS, Pointers, Seat, Selection, Source, Start, Store,
        Stretch, Tables,
    },
    types::{Entity, Error},
};

pub struct TableView<T: Tables> {
    tables: T,
    /// That of the last `refresh`. It dangles between runs.
    listing: MaybeUninit<T::Listing<'static>>,
    selection: Arc<Selection<T::Store>>,
    matches: Matches<T>,
    /// By table.
    is_match: Vec<bool>,
    /// By table and then by data term; `None` throughout for a table that does not match. They dangle
    /// between runs, and those of an empty table are left so.
    columns: Vec<Option<T::Column>>,
}

// SAFETY: the pointers in it are read only after a `refresh`, on the thread that then has the access.
unsafe impl<T: Tables> Send for TableView<T> {}

/// The columns of one table, and a row.
struct Row<'a, T: Tables>(&'a [Option<T::Column>], usize);

impl<T: Tables> Source for Row<'_, T> {
    #[inline(always)]
    unsafe fn pointer<C>(&self, term: usize) -> Option<NonNull<C>> {
        // SAFETY: a row is made only of fresh columns that have it, and `C` is the type of this one.
        Some(unsafe { self.0[term]?.value(self.1) })
    }
}

impl<T: Tables> TableView<T> {
    /// [`View::refresh`], compiled once per backend and not once per query.
    unsafe fn take_columns(&mut self, cell: <T::Store as Store>::Cell<'_>) {
        let Self { tables, listing, selection, matches, is_match, columns } = self;
        let terms = selection.data.len();
        // SAFETY: the caller promises the world of `new`, and the places are those of each table.
        unsafe {
            let (world, count) = tables.list(cell);
            listing.as_mut_ptr().cast::<T::Listing<'_>>().write(world);
            if matches.update(tables, (world, count), selection) {
                if !T::KEEPS_NUMBERS {
                    is_match.clear();
                    columns.clear();
                }
                is_match.resize(count, false);
                columns.resize(count * terms, None);
                matches.found.iter().for_each(|found| is_match[found.table] = true);
            }
            for found in matches.found.iter().filter(|found| tables.len(world, found.table) > 0) {
                let columns = &mut columns[found.table * terms..][..terms];
                for ((column, place), term) in columns.iter_mut().zip(&found.places).zip(&selection.data) {
                    *column = place.map(|place| tables.column(world, found.table, place, term));
                }
            }
        }
    }

    /// # Safety
    ///
    /// Must be fresh.
    #[inline(always)]
    unsafe fn world(&self) -> T::Listing<'_> {
        // SAFETY: `refresh` wrote it, and only its lifetime differs.
        unsafe { self.listing.as_ptr().cast::<T::Listing<'_>>().read() }
    }

    /// # Safety
    ///
    /// Must be fresh, and the table must be listed.
    #[inline(always)]
    unsafe fn columns_of<P: Pointers>(&self, table: usize) -> &[Option<T::Column>] {
        // SAFETY: `refresh` made room for the terms of every table.
        unsafe { self.columns.get_unchecked(table * P::TERMS..(table + 1) * P::TERMS) }
    }

    /// [`View::next`] with handles, compiled once per backend. Gives the stretch's first row, its start and its length.
    #[inline(never)]
    unsafe fn next_row(&self, cursor: &mut Cursor) -> Option<(Row<'_, T>, Start, usize)> {
        // SAFETY: passed on to the caller. Pointers without terms read no column.
        let Stretch { start, len, .. } = unsafe { View::<T::Store>::next::<EntityPointer>(self, cursor) }?;
        let terms = self.selection.data.len();
        Some((Row(&self.columns[start.table * terms..][..terms], start.row), start, len))
    }

    /// # Safety
    ///
    /// Must be fresh. The table must match, and have these columns and `len` entities, more than `skipped`.
    #[inline(always)]
    unsafe fn stretch<P: Pointers>(
        &self,
        table: usize,
        columns: &[Option<T::Column>],
        skipped: usize,
        len: usize,
    ) -> Stretch<P> {
        // SAFETY: as the caller promises. A table that matches has every required component.
        unsafe {
            let Range { start: row, end } = self.tables.stretch(self.world(), table, skipped..len);
            let handles = if P::WANTS_ENTITY {
                self.tables.handles(self.world(), table, row)
            } else {
                Start::NOWHERE.handles
            };
            let pointers = P::fetch(&Row::<T>(columns, row), 0).unwrap_unchecked();
            Stretch { pointers, start: Start { handles, table, row }, len: end - row }
        }
    }
}

// SAFETY: by the contract of `Tables`, an entity is at one row of one table. `refresh` takes the columns
// of every matching table that has a row.
unsafe impl<S: Store, T: Tables<Store = S>> View<S> for TableView<T> {
    const BORROWS_WHOLE_SETS: bool = false;

    fn new(store: &S, selection: Arc<Selection<S>>) -> Result<Self, Error> {
        let (tables, listing) = (T::new(store, &selection)?, MaybeUninit::uninit());
        Ok(Self {
            tables,
            listing,
            selection,
            matches: Matches::new(),
            is_match: Vec::new(),
            columns: Vec::new(),
        })
    }

    #[inline]
    unsafe fn refresh<P: Pointers>(&mut self, cell: S::Cell<'_>) {
        // SAFETY: passed on to the caller.
        unsafe { self.take_columns(cell) };
    }

    #[inline(always)]
    unsafe fn locate<P: Pointers>(&self, entity: Entity, _: bool) -> Option<(P, Start)> {
        // SAFETY: the view is fresh, and an entity's table is listed and not empty. A table without
        // components never matches, as the selection requires one.
        unsafe {
            let (table, row) = self.tables.locate(self.world(), entity)?;
            // Otherwise the missing column says as much.
            if !P::REQUIRES_COMPONENT && !*self.is_match.get_unchecked(table) {
                return None;
            }
            let pointers = P::fetch(&Row::<T>(self.columns_of::<P>(table), row), 0)?;
            Some((pointers, Start { table, row, ..Start::NOWHERE }))
        }
    }

    #[inline]
    unsafe fn stretch_at<P: Pointers>(&self, entity: Entity) -> Option<Stretch<P>> {
        // SAFETY: passed on to the caller.
        let ((pointers, start), world) = unsafe { (self.locate(entity, true)?, self.world()) };
        let handles = self.tables.handles(world, start.table, start.row);
        Some(Stretch { pointers, start: Start { handles, ..start }, len: 1 })
    }

    #[inline]
    unsafe fn next<P: Pointers>(&self, cursor: &mut Cursor) -> Option<Stretch<P>> {
        loop {
            let table = self.matches.found.get(cursor.table)?.table;
            // SAFETY: the view is fresh, and the table matches.
            unsafe {
                let len = self.tables.len(self.world(), table);
                if cursor.row < len {
                    let stretch = self.stretch(table, self.columns_of::<P>(table), cursor.row, len);
                    cursor.row += stretch.len;
                    return Some(stretch);
                }
            }
            *cursor = Cursor { table: cursor.table + 1, row: 0 };
        }
    }

    #[inline(always)]
    unsafe fn scan<P: Pointers>(&self, mut visit: impl FnMut(Stretch<P>)) {
        for found in &self.matches.found {
            // SAFETY: the view is fresh, and the table matches.
            unsafe {
                // A copy stays in registers, whatever `visit` writes.
                let mut columns = [None; MAX_TERMS];
                columns[..P::TERMS].copy_from_slice(self.columns_of::<P>(found.table));
                let (mut skipped, len) = (0, self.tables.len(self.world(), found.table));
                while skipped < len {
                    let stretch = self.stretch(found.table, &columns, skipped, len);
                    skipped += stretch.len;
                    visit(stretch);
                }
            }
        }
    }

    unsafe fn list<P: Pointers>(&self, mut visit: impl FnMut(P, Start, usize)) {
        let mut cursor = Cursor::default();
        // SAFETY: the view is fresh. A table that matches has every required component.
        unsafe {
            while let Some((row, start, len)) = self.next_row(&mut cursor) {
                let Some(pointers) = P::fetch(&row, 0) else { unreachable_unchecked() };
                visit(pointers, start, len);
            }
        }
    }

    #[inline(always)]
    unsafe fn entity(&self, start: Start, offset: usize) -> Entity {
        // SAFETY: passed on to the caller.
        unsafe { T::entity(self.world(), start.handles, offset) }
    }

    unsafe fn any_entity(&self, start: Start, offset: usize) -> Entity {
        // SAFETY: passed on to the caller.
        unsafe { T::entity(self.world(), self.tables.handles(self.world(), start.table, start.row), offset) }
    }

    #[inline(always)]
    unsafe fn is_newer(&self, start: Start, offset: usize, tick: u32) -> bool {
        let column = self.columns[start.table * self.selection.data.len()];
        // SAFETY: passed on to the caller.
        column.is_some_and(|column| unsafe { T::is_newer(self.world(), column, start.row + offset, tick) })
    }

    #[inline]
    unsafe fn seat(&self, start: Start) -> Option<Seat> {
        Some(self.tables.seat(start.table).after(start.row))
    }

    /// An unoptimised build has one copy for all queries.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn mark(&self, start: Start, width: usize, offsets: Range<usize>, terms: u32) {
        for term in (0..width).filter(|term| terms >> term & 1 == 1) {
            // SAFETY: passed on to the caller. `refresh` made room for the terms of every table.
            unsafe {
                if let Some(column) = *self.columns.get_unchecked(start.table * width + term) {
                    T::mark(self.world(), column, start.row + offsets.start..start.row + offsets.end);
                }
            }
        }
    }
}
