//! The contract of a library that keeps entities with the same components together, in a table.

use std::{ops::Range, ptr::NonNull};

use super::{Ids, Library, Selection, Store, Term};
use crate::types::{Entity, Error};

/// What one query keeps to reach the tables of one world. Tables are named by number.
///
/// # Safety
///
/// An entity must be at one row of one table at most, and `locate` must agree with `stretch` on which.
/// A table that has a component for one of its entities has it for all. Columns and handles must stay
/// valid for as long as the listing does, columns also for as long as a revision does, and the methods that take `&self` must be safe to call from several threads.
pub unsafe trait Tables: Sized + 'static {
    type Store: Store;
    /// The world during one run.
    type Listing<'w>: Copy;
    /// Where a table keeps one component. It holds for as long as the table's number does.
    type Place: Copy + Send;
    /// The values of one component in one table.
    type Column: ColumnPointer;
    type Ids<'w>: Ids;

    /// Whether the library only ever appends tables, so that each has to be matched only once.
    const KEEPS_NUMBERS: bool = true;

    /// # Errors
    ///
    /// If the library cannot lend a component in the way asked for.
    fn new(store: &Self::Store, selection: &Selection<Self::Store>) -> Result<Self, Error>;

    /// Catches up with the world, and gives the number of its tables. One that cannot match may be left out.
    ///
    /// # Safety
    ///
    /// The world must have the identity that it had in `new`, and grant the access of the selection.
    /// The other methods must be given the last listing, and tables below its number.
    unsafe fn list<'w>(&mut self, cell: <Self::Store as Library>::Cell<'w>) -> (Self::Listing<'w>, usize);

    /// A number that changes whenever a column moves, if the library has one. A view then keeps its columns from run to
    /// run, so `column` has to serve empty tables too.
    #[inline(always)]
    fn revision(_: Self::Listing<'_>) -> Option<u64> {
        None
    }

    /// Whether the library keeps this table's entities out of queries.
    fn is_hidden(&self, _: Self::Listing<'_>, _table: usize) -> bool {
        false
    }

    /// `None` if the table lacks the component.
    fn place(&self, world: Self::Listing<'_>, table: usize, term: &Term<Self::Store>) -> Option<Self::Place>;

    /// The number of entities.
    fn len(&self, world: Self::Listing<'_>, table: usize) -> usize;

    /// # Safety
    ///
    /// The place must be that of this data term in this table, which must not be empty unless there is a `revision`.
    unsafe fn column(
        &self,
        world: Self::Listing<'_>,
        table: usize,
        place: Self::Place,
        term: &Term<Self::Store>,
    ) -> Self::Column;

    /// Given a range of a table's entities that reaches to its last, the rows of as many of them as lie
    /// side by side.
    #[inline(always)]
    fn stretch(&self, _: Self::Listing<'_>, _table: usize, rest: Range<usize>) -> Range<usize> {
        rest
    }

    /// The table and the row of the table's first entity, in a numbering that all queries of the world share. Fusion
    /// needs it. The default suits a library whose tables have the same numbers in every query.
    #[inline]
    fn shared_rank(&self, table: usize) -> (usize, usize) {
        (table, 0)
    }

    /// The table's list of handles, for a [`Location`](super::Location).
    fn handles(&self, world: Self::Listing<'_>, table: usize) -> *const ();

    fn ids(world: Self::Listing<'_>) -> Self::Ids<'_>;

    /// The table and the row of an entity. A handle that is not alive gives `None`, or a table without
    /// components.
    fn locate(&self, world: Self::Listing<'_>, entity: Entity) -> Option<(usize, usize)>;

    /// Notes that these rows count as changed.
    ///
    /// # Safety
    ///
    /// The column must be from this listing, and the caller must be free to write these rows of it.
    #[inline(always)]
    unsafe fn mark(_: Self::Listing<'_>, _: Self::Column, _rows: Range<usize>) {}

    /// Whether the row was written after a tick from [`Store::end_tick`].
    ///
    /// # Safety
    ///
    /// The column must be from this listing, and the caller must be free to read this row of it.
    #[inline(always)]
    unsafe fn is_newer(_: Self::Listing<'_>, _: Self::Column, _row: usize, _tick: u32) -> bool {
        false
    }
}

/// How a column leads to the value at a row.
pub trait ColumnPointer: Copy {
    /// # Safety
    ///
    /// The column's listing must be live, the column must have the row, and `size` must be that of its type, or 0 for
    /// a pointer that is never followed.
    unsafe fn value(self, row: usize, size: usize) -> NonNull<u8>;
}

/// The first of values that lie side by side.
impl ColumnPointer for NonNull<u8> {
    #[inline(always)]
    unsafe fn value(self, row: usize, size: usize) -> NonNull<u8> {
        // SAFETY: as the caller promises.
        unsafe { self.add(row * size) }
    }
}
