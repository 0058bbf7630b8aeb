//! When the values of one type were added and last written, by slot.

use std::cell::Cell;

use super::timeline::{Mark, Marks, Timeline};
use crate::ecs::change_detection::{Tick, Window};

#[derive(Default)]
pub(crate) struct History {
    pub(crate) added: Timeline,
    pub(crate) changed: Timeline,
}

/// A history, as one run reads it.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct Ticks<'w> {
    pub(crate) history: &'w History,
    pub(crate) window: Window,
    added: Marks<'w>,
    changed: Marks<'w>,
}

/// A history, as one run writes it.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct Stamps<'w> {
    history: &'w History,
    window: Window,
    cells: &'w [Cell<Mark>],
    now: Mark,
}

/// The same for one value.
#[derive(Clone, Copy)]
pub(crate) struct Stamp<'w> {
    pub(crate) history: &'w History,
    pub(crate) window: Window,
    pub(crate) slot: usize,
    cell: &'w Cell<Mark>,
    now: Mark,
}

impl History {
    #[inline]
    pub(crate) fn has(&self, slot: usize) -> bool {
        self.added.has(slot)
    }

    #[inline]
    pub(super) fn add(&mut self, slot: usize, now: Tick) {
        for line in [&mut self.added, &mut self.changed] {
            line.make_room(slot);
            line.set(slot, now);
        }
    }

    #[inline]
    pub(super) fn remove(&self, slot: usize) {
        self.added.clear(slot);
        self.changed.clear(slot);
    }

    #[inline]
    pub(crate) fn ticks(&self, window: Window) -> Ticks<'_> {
        Ticks { history: self, window, added: self.added.marks(), changed: self.changed.marks() }
    }

    /// Only for a run that has the world to itself, so that no stamp of an earlier one is left.
    #[inline]
    pub(crate) fn stamps(&self, window: Window) -> Stamps<'_> {
        let now = self.changed.mark(window.this_run);
        Stamps { history: self, window, cells: self.changed.marks().cells, now }
    }
}

impl Ticks<'_> {
    #[inline(always)]
    pub(crate) fn has(self, slot: usize) -> bool {
        self.added.has(slot)
    }

    #[inline(always)]
    pub(crate) fn is_added(self, slot: usize) -> bool {
        self.added.is_after(slot, self.window.last_run)
    }

    #[inline(always)]
    pub(crate) fn is_changed(self, slot: usize) -> bool {
        self.changed.is_after(slot, self.window.last_run)
    }
}

impl<'w> Stamps<'w> {
    /// The slot has a value.
    #[inline(always)]
    pub(crate) fn of(self, slot: usize) -> Stamp<'w> {
        Stamp { history: self.history, window: self.window, slot, cell: &self.cells[slot], now: self.now }
    }

    /// Notes a write, if the slot has a value.
    #[inline]
    pub(crate) fn touch(self, slot: usize) {
        if self.history.changed.has(slot) {
            self.of(slot).touch();
        }
    }
}

impl Stamp<'_> {
    #[inline(always)]
    pub(crate) fn touch(&self) {
        self.cell.set(self.now);
    }
}
