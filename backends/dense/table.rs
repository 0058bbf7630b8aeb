//! The entities that have the same components, with a column for each.

use std::{
    alloc::{self, Layout},
    any::TypeId,
    mem,
    ptr::{self, NonNull},
};

use super::slots::MOST_ROWS;
use crate::types::{Entity, unwind::abort_on_panic};

/// Each column starts on a cache line, so that no vector load of a loop straddles two.
const CACHE_LINE: usize = 64;

/// What a table needs to know of a component type.
#[derive(Clone, Copy)]
pub struct Kind {
    pub id: TypeId,
    layout: Layout,
    drop: Option<unsafe fn(NonNull<u8>)>,
}

impl Kind {
    pub const fn of<T: 'static>() -> Self {
        // SAFETY: a column calls it on a `T` that it then forgets.
        let drop: unsafe fn(NonNull<u8>) = |value| unsafe { value.cast::<T>().drop_in_place() };
        let drop = if mem::needs_drop::<T>() { Some(drop) } else { None };
        Self { id: TypeId::of::<T>(), layout: Layout::new::<T>(), drop }
    }

    fn array(&self, len: usize) -> Layout {
        let size = self.layout.size().checked_mul(len);
        size.and_then(|size| Layout::from_size_align(size, self.layout.align().max(CACHE_LINE)).ok())
            .expect("a column fits the address space")
    }
}

/// A list of kinds that can be gone through more than once.
pub trait Kinds<'a>: ExactSizeIterator<Item = &'a Kind> + Clone {}
impl<'a, T: ExactSizeIterator<Item = &'a Kind> + Clone> Kinds<'a> for T {}

/// Room for the table's capacity. It has a value at each of the table's rows, but for the length of an edit.
pub struct Column {
    pub first: NonNull<u8>,
    pub kind: Kind,
}

impl Column {
    #[inline(always)]
    pub fn size(&self) -> usize {
        self.kind.layout.size()
    }

    /// # Safety
    ///
    /// The row must be within the capacity.
    #[inline(always)]
    pub unsafe fn at(&self, row: usize) -> NonNull<u8> {
        // SAFETY: as the caller promises.
        unsafe { self.first.add(row * self.size()) }
    }

    /// # Safety
    ///
    /// The row must have a value, which is not used again.
    #[inline(always)]
    pub unsafe fn drop_value(&self, row: usize) {
        if let Some(drop) = self.kind.drop {
            // SAFETY: as the caller promises.
            unsafe { drop(self.at(row)) };
        }
    }

    /// # Safety
    ///
    /// The column must have room for `old` rows.
    unsafe fn resize(&mut self, old: usize, new: usize) {
        let (before, after) = (self.kind.array(old), self.kind.array(new));
        // SAFETY: only a block with a size is allocated, and each is given back with its layout.
        let first = unsafe {
            match (before.size(), after.size()) {
                (0, 0) => return,
                (0, _) => alloc::alloc(after),
                (_, 0) => return alloc::dealloc(self.first.as_ptr(), before),
                (_, size) => alloc::realloc(self.first.as_ptr(), before, size),
            }
        };
        self.first = NonNull::new(first).unwrap_or_else(|| alloc::handle_alloc_error(after));
    }
}

/// A usual component takes two moves that may overlap, which is less than the call of `memcpy`.
///
/// # Safety
///
/// As `ptr::copy_nonoverlapping`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub unsafe fn copy(from: NonNull<u8>, to: NonNull<u8>, size: usize) {
    // SAFETY: as the caller promises. No end is longer than the value.
    unsafe {
        let ends = |width: usize| {
            from.copy_to_nonoverlapping(to, width);
            from.add(size - width).copy_to_nonoverlapping(to.add(size - width), width);
        };
        match size {
            8..=16 => ends(8),
            4..8 => ends(4),
            0 => {}
            17..=32 => ends(16),
            _ => from.copy_to_nonoverlapping(to, size),
        }
    }
}

pub struct Table {
    /// By row.
    pub entities: Vec<Entity>,
    /// In the order of their ids.
    pub columns: Box<[Column]>,
    capacity: usize,
}

// SAFETY: it owns its values, and only types that are `Send` and `Sync` are stored.
unsafe impl Send for Table {}
// SAFETY: as above.
unsafe impl Sync for Table {}

impl Table {
    pub fn new(kinds: &[Kind]) -> Self {
        let aligned = |kind: &Kind| NonNull::new(ptr::without_provenance_mut(kind.layout.align()));
        let column = |kind: &Kind| Column { first: aligned(kind).expect("it is not zero"), kind: *kind };
        Self { entities: Vec::new(), columns: kinds.iter().map(column).collect(), capacity: 0 }
    }

    #[inline]
    pub fn place_of(&self, id: TypeId) -> Option<usize> {
        self.columns.iter().position(|column| column.kind.id == id)
    }

    /// `growths` counts the times that columns move.
    #[inline(always)]
    pub fn make_room(&mut self, more: usize, growths: &mut u64) {
        if more > self.capacity - self.entities.len() {
            self.grow(more);
            *growths += 1;
        }
    }

    #[cold]
    fn grow(&mut self, more: usize) {
        assert!(
            more <= MOST_ROWS - self.entities.len(),
            "`dense` holds at most {MOST_ROWS} entities with the same components"
        );
        self.entities.reserve(more);
        let capacity = self.entities.capacity().min(MOST_ROWS);
        // A panic part of the way would leave the columns with different capacities.
        self.columns.iter().for_each(|column| _ = column.kind.array(capacity));
        for column in &mut self.columns {
            // SAFETY: each has the table's capacity.
            unsafe { column.resize(self.capacity, capacity) };
        }
        self.capacity = capacity;
    }

    /// Takes a row out, and gives the entity that has moved there. `take` gets each column with its place.
    ///
    /// # Safety
    ///
    /// `take` must not unwind into code that uses the table. The row's value is gone after it, whether it has moved it out,
    /// dropped it or done neither.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub unsafe fn swap_out(&mut self, row: usize, mut take: impl FnMut(usize, &Column)) -> Option<Entity> {
        self.entities.swap_remove(row);
        let last = self.entities.len();
        for (place, column) in self.columns.iter().enumerate() {
            take(place, column);
            if row != last {
                // SAFETY: both were rows of the table.
                unsafe { copy(column.at(last), column.at(row), column.size()) };
            }
        }
        self.entities.get(row).copied()
    }
}

impl Drop for Table {
    fn drop(&mut self) {
        for column in &mut self.columns {
            // SAFETY: each row has a value, and the column the table's capacity.
            abort_on_panic(|| unsafe {
                if column.kind.drop.is_some() {
                    (0..self.entities.len()).for_each(|row| column.drop_value(row));
                }
                column.resize(self.capacity, 0);
            });
        }
    }
}
