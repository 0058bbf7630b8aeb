//! Runs of rows, in which every loop and query meets its entities.

use std::ptr;

use super::EntityPointer;
use crate::types::Entity;

/// Matching rows that lie next to each other in every column. A view gives none without rows.
#[derive(Clone, Copy)]
pub struct Stretch<P> {
    pub(crate) pointers: P,
    pub(crate) start: Location,
    pub(crate) len: usize,
}

/// A stretch without the pointers to its data. Code that takes these is compiled once, and not once per query.
pub type Span = Stretch<EntityPointer>;

impl Span {
    #[inline(always)]
    pub(crate) fn new(start: Location, len: usize) -> Self {
        Self { pointers: EntityPointer, start, len }
    }
}

/// Where a row is, in one view. Its table and its row give the library's own order.
#[derive(Clone, Copy)]
pub struct Location {
    /// The library's list of handles for the table, or null if it has none or nobody has asked for them.
    pub(crate) handles: *const (),
    pub(crate) table: usize,
    pub(crate) row: usize,
}

// SAFETY: only `Ids::entity` follows the pointer, which any thread may.
unsafe impl Send for Location {}
// SAFETY: as above.
unsafe impl Sync for Location {}

impl Location {
    pub(crate) const NOWHERE: Self = Self { handles: ptr::null(), table: 0, row: 0 };

    #[inline(always)]
    pub(crate) fn after(self, rows: usize) -> Self {
        Self { row: self.row + rows, ..self }
    }

    #[inline(always)]
    pub(crate) fn rank(self) -> (usize, usize) {
        (self.table, self.row)
    }
}

/// Turns a location into the handle of its entity.
pub trait Ids: Copy + Send {
    /// # Safety
    ///
    /// The location must be that of a row in this world as it now is, from a stretch that was asked for handles.
    unsafe fn entity(self, location: Location) -> Entity;
}

/// The ids of a library that lists each table's handles, with the bits of ours.
#[derive(Clone, Copy)]
pub struct ListedIds;

impl Ids for ListedIds {
    #[inline(always)]
    unsafe fn entity(self, Location { handles, row, .. }: Location) -> Entity {
        // SAFETY: the list has the row.
        unsafe { *handles.cast::<Entity>().add(row) }
    }
}

/// How far an iteration has come. It starts as the default, and the fields then mean what its view likes.
#[derive(Clone, Copy, Default)]
pub struct Cursor {
    pub(crate) table: usize,
    pub(crate) row: usize,
    /// What is left of the table, word or batch that has been begun.
    pub(crate) rest: usize,
}
