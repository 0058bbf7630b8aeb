//! The rows that a filter has picked for one run.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::{Changes, clear};
use crate::{
    backend::{EntityPointer, Pointers, Start, Stretch},
    query::{Queryable, View},
    types::Entity,
};

/// It dangles between runs.
pub(crate) struct Picked<P> {
    /// Each is a single row. They are in the library's order, so that of the writes makes no difference.
    pub(crate) rows: Vec<Stretch<P>>,
    /// Whether each has been handed to the system. It is empty unless that can fail.
    reached: Vec<AtomicBool>,
}

// SAFETY: the pointers in it are read only in the run that took them.
unsafe impl<P> Send for Picked<P> {}

#[inline(always)]
fn rank(start: Start) -> (usize, usize) {
    (start.table, start.row)
}

impl<P: Pointers> Picked<P> {
    pub(crate) const fn new() -> Self {
        Self { rows: Vec::new(), reached: Vec::new() }
    }

    /// # Safety
    ///
    /// It must be after `begin`, in the same run. The view must be the filter's own, and fresh for `P`.
    pub(crate) unsafe fn fill<S: Queryable>(&mut self, changes: &mut Changes<S>, view: &S::View) {
        clear(&mut self.rows);
        // SAFETY: passed on to the caller.
        unsafe {
            let entities = changes.pick(&|offer| {
                view.scan(|Stretch::<(EntityPointer, P)> { start, len, .. }| {
                    (0..len).for_each(|offset| offer(view.entity(start, offset)))
                });
            });
            self.rows.extend(entities.iter().filter_map(|entity| view.stretch_at(*entity)));
        }
        if !self.rows.is_sorted_by(|earlier, later| rank(earlier.start) < rank(later.start)) {
            self.rows.sort_unstable_by_key(|row| rank(row.start));
            self.rows.dedup_by_key(|row| rank(row.start));
        }
        clear(&mut self.reached);
        self.reached.resize_with(if changes.can_fail { self.rows.len() } else { 0 }, AtomicBool::default);
    }

    /// Whether the row is picked, given a start from `stretch_at`. If so, it counts as handed to the system.
    pub(crate) fn reach(&self, start: Start) -> bool {
        let found = self.rows.binary_search_by_key(&rank(start), |row| rank(row.start));
        found.map(|place| self.reached.get(place).map(|is_reached| is_reached.store(true, Relaxed))).is_ok()
    }

    /// As `reach`, for a row that is known to be picked.
    #[inline]
    pub(crate) fn note_reached(&self, start: Start) {
        if !self.reached.is_empty() {
            self.reach(start);
        }
    }

    /// # Safety
    ///
    /// It must be in the run of the last `fill`, with the same view.
    pub(crate) unsafe fn reached<S: Queryable>(&self, view: &S::View) -> Vec<Entity> {
        let rows = self.rows.iter().zip(&self.reached).filter(|(_, is_reached)| is_reached.load(Relaxed));
        // SAFETY: as the caller promises.
        rows.map(|(row, _)| unsafe { view.entity(row.start, 0) }).collect()
    }
}
