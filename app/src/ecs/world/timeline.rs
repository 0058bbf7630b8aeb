//! A tick for each slot, most of them in two bytes.
//!
//! A loop meets the slots in no order, so what it reads and writes of them has to fit the cache. A recent tick is therefore
//! kept as a mark, which counts from a base. When the marks run out, they are settled as whole ticks, and the base moves up.

use std::cell::Cell;

use crate::ecs::change_detection::Tick;

/// A tick of one timeline, until that is next settled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Mark(u16);

impl Mark {
    const ABSENT: Self = Self(0);
    /// The tick is no later than the base. Each higher mark is one tick further after it.
    const SETTLED: Self = Self(1);
}

#[derive(Default)]
pub(crate) struct Timeline {
    marks: Vec<Cell<Mark>>,
    /// As long as `marks`.
    settled: Vec<Cell<Tick>>,
    base: Cell<u64>,
}

/// A timeline, with its marks at hand for a loop.
#[derive(Clone, Copy)]
pub(crate) struct Marks<'w> {
    pub(crate) cells: &'w [Cell<Mark>],
    line: &'w Timeline,
}

impl Timeline {
    pub(super) fn is_unused(&self) -> bool {
        self.marks.is_empty()
    }

    #[inline]
    pub(super) fn make_room(&mut self, slot: usize) {
        if self.marks.len() <= slot {
            let len = (slot + 1).next_multiple_of(64);
            self.marks.resize(len, Cell::new(Mark::ABSENT));
            self.settled.resize(len, Cell::default());
        }
    }

    #[inline]
    pub(crate) fn marks(&self) -> Marks<'_> {
        Marks { cells: &self.marks, line: self }
    }

    #[inline]
    pub(crate) fn has(&self, slot: usize) -> bool {
        self.marks().has(slot)
    }

    /// The default tick for a slot that has none. It cannot panic, so that code which drops the result does not compute it.
    #[inline]
    pub(crate) fn get(&self, slot: usize) -> Tick {
        match self.marks().at(slot) {
            Mark::ABSENT => Tick(0),
            Mark::SETTLED => self.settled.get(slot).map_or(Tick(0), Cell::get),
            Mark(mark) => Tick(self.base.get().wrapping_add(u64::from(mark - 1))),
        }
    }

    /// The mark for the latest tick of all. Those of earlier ticks may be void afterwards.
    #[inline]
    pub(crate) fn mark(&self, now: Tick) -> Mark {
        u16::try_from(now.0 - self.base.get() + 1).map_or_else(|_| self.settle(now), Mark)
    }

    #[cold]
    fn settle(&self, now: Tick) -> Mark {
        for (slot, mark) in self.marks.iter().enumerate().filter(|(_, it)| it.get().0 > Mark::SETTLED.0) {
            self.settled[slot].set(self.get(slot));
            mark.set(Mark::SETTLED);
        }
        self.base.set(now.0 - 1);
        self.mark(now)
    }

    /// The tick may be any up to the latest.
    #[inline]
    pub(crate) fn set(&self, slot: usize, tick: Tick) {
        if tick.0 > self.base.get() {
            self.marks[slot].set(self.mark(tick));
        } else {
            self.settled[slot].set(tick);
            self.marks[slot].set(Mark::SETTLED);
        }
    }

    #[inline]
    pub(super) fn clear(&self, slot: usize) {
        self.marks[slot].set(Mark::ABSENT);
    }
}

impl Marks<'_> {
    #[inline(always)]
    fn at(self, slot: usize) -> Mark {
        if slot < self.cells.len() { self.cells[slot].get() } else { Mark::ABSENT }
    }

    #[inline(always)]
    pub(crate) fn has(self, slot: usize) -> bool {
        self.at(slot).0 != Mark::ABSENT.0
    }

    /// It reads the base anew, as another query of the system may have settled the marks meanwhile.
    #[inline]
    pub(crate) fn is_after(self, slot: usize, moment: Tick) -> bool {
        match moment.0.checked_sub(self.line.base.get()) {
            Some(ticks) => u64::from(self.at(slot).0) > ticks + 1,
            None => self.line.get(slot) > moment,
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn it_is_a_list_of_ticks(
            steps in vec((0..4_usize, prop_oneof![0..3_u64, 65_530..65_538_u64, 0..40_000_u64], 0..4_u8), 0..30)
        ) {
            let (mut line, mut plain, mut now) = (Timeline::default(), [None; 4], 1);
            line.make_room(3);
            let mut moments = vec![0];
            for (slot, ticks, action) in steps {
                now += ticks;
                plain[slot] = [None, Some(now / 2), Some(now), Some(now)][usize::from(action)];
                plain[slot].map_or_else(|| line.clear(slot), |tick| line.set(slot, Tick(tick)));
                moments.extend([now - 1, now]);
                for (slot, tick) in plain.into_iter().chain([None; 70]).enumerate().filter(|(slot, _)| slot % 70 < 4) {
                    prop_assert_eq!((line.has(slot), line.get(slot).0), (tick.is_some(), tick.unwrap_or(0)));
                    for &moment in &moments {
                        prop_assert_eq!(line.marks().is_after(slot, Tick(moment)), tick > Some(moment));
                    }
                }
            }
        }
    }
}
