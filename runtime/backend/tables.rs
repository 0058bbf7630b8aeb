//! The contract of a library that keeps entities with the same components together, in a table.

use std::{ops::Range, ptr::NonNull};

use super::{Selection, Store, Term};
use crate::types::{Entity, Error};

/// One query's access to the tables of one world. Tables are named by number.
///
/// All the methods after `list` have the same precondition, which they call *listed*: the cell of the
/// last `list` is still live and grants the access of the query's terms, and each table, row and column
/// comes from this value since then.
///
/// # Safety
///
/// An entity must be at one row of one table at most, and `locate` must agree with `stretch` on which.
/// A table that has a component for one of its entities has it for all. Pointers must stay valid for as
/// long as the cell is live, and `entity` must be safe to call from several threads.
pub unsafe trait Tables: Sized + 'static {
    type Store: Store;
    /// Where a table keeps one component. It holds for as long as the table's number does.
    type Place: Copy + Send;
    /// The values of one component in one table. It dangles once the world changes.
    type Column: ColumnPointer;

    /// Whether `list` only ever appends, so that a table has to be matched only once.
    const KEEPS_NUMBERS: bool = true;

    /// # Errors
    ///
    /// If the library cannot lend a component in the way asked for.
    ///
    /// # Safety
    ///
    /// No system may be running on the world.
    unsafe fn new(cell: Cell<'_, Self>, selection: &Selection<Self::Store>) -> Result<Self, Error>;

    /// Catches up with the world, and gives the number of its tables. A table that cannot match may
    /// be left out.
    ///
    /// # Safety
    ///
    /// The world must have the identity that it had in `new`, and grant the access of the terms.
    unsafe fn list(&mut self, cell: Cell<'_, Self>) -> usize;

    /// Whether the library keeps this table's entities out of queries. Must be listed.
    unsafe fn is_hidden(&self, _table: usize) -> bool {
        false
    }

    /// `None` if the table lacks the component. Must be listed.
    unsafe fn place(&self, table: usize, term: &Term<Self::Store>) -> Option<Self::Place>;

    /// The number of entities. Must be listed.
    unsafe fn len(&self, table: usize) -> usize;

    /// Must be listed, and the table must not be empty.
    unsafe fn column(&self, table: usize, place: Self::Place, term: &Term<Self::Store>) -> Self::Column;

    /// The rows of the table's entities from the `skipped`-th on, as far as they lie side by side. There
    /// are `len` entities, and more than `skipped`. Must be listed.
    #[inline(always)]
    unsafe fn stretch(&self, _table: usize, skipped: usize, len: usize) -> Range<usize> {
        skipped..len
    }

    /// The table's handles from this row on, for `entity`. Must be listed.
    unsafe fn handles(&self, table: usize, row: usize) -> *const ();

    /// Must be listed, and there must be a handle at that offset.
    #[inline(always)]
    unsafe fn entity(&self, handles: *const (), offset: usize) -> Entity {
        // SAFETY: a backend that keeps this default stores the bits of whole handles.
        unsafe { handles.cast::<Entity>().add(offset).read() }
    }

    /// The table and the row of an entity. The table is below the count that `list` gave. A handle that
    /// is not alive gives `None`, or a table without components. Must be listed.
    unsafe fn locate(&self, entity: Entity) -> Option<(usize, usize)>;

    /// Notes that these rows of a mutable column count as changed. Must be listed.
    #[inline(always)]
    unsafe fn mark(&self, _column: Self::Column, _rows: Range<usize>) {}
}

/// How a column leads to the value at a row.
pub trait ColumnPointer: Copy {
    /// # Safety
    ///
    /// The column must be listed and have the row, and `T` must be its type.
    unsafe fn value<T>(self, row: usize) -> NonNull<T>;
}

/// The first of values that lie side by side.
impl ColumnPointer for NonNull<u8> {
    #[inline(always)]
    unsafe fn value<T>(self, row: usize) -> NonNull<T> {
        // SAFETY: as the caller promises.
        unsafe { self.cast().add(row) }
    }
}

type Cell<'w, T> = <<T as Tables>::Store as Store>::Cell<'w>;
