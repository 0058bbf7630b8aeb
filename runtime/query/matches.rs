//! The cache of the tables that match a selection.

use crate::backend::{MAX_TERMS, Selection, Tables};

pub struct Matches<T: Tables> {
    /// The number of tables that have been looked at.
    seen: usize,
    pub(crate) found: Vec<Match<T>>,
}

pub struct Match<T: Tables> {
    pub(crate) table: usize,
    /// Of each data term. Only an optional one can be `None`.
    pub(crate) places: [Option<T::Place>; MAX_TERMS],
}

impl<T: Tables> Matches<T> {
    pub(crate) fn new() -> Self {
        Self { seen: 0, found: Vec::new() }
    }

    /// Forgets the world.
    pub(crate) fn clear(&mut self) {
        self.seen = 0;
        self.found.clear();
    }

    /// Looks at the tables that are new, and says whether there may have been any.
    ///
    /// # Safety
    ///
    /// `tables` must be listed, with `count` tables, and be those of one world since the last `clear`.
    #[inline]
    pub(crate) unsafe fn update(
        &mut self,
        tables: &T,
        count: usize,
        selection: &Selection<T::Store>,
    ) -> bool {
        if !T::KEEPS_NUMBERS {
            self.clear();
        } else if self.seen == count {
            return false;
        }
        // SAFETY: passed on to the caller.
        unsafe { self.add(tables, count, selection) };
        true
    }

    #[inline(never)]
    unsafe fn add(&mut self, tables: &T, count: usize, selection: &Selection<T::Store>) {
        for table in self.seen..count {
            // SAFETY: the tables are listed, and this one is among them.
            unsafe {
                if !tables.is_hidden(table) && selection.matches(|term| tables.place(table, term).is_some()) {
                    let mut places = [None; MAX_TERMS];
                    selection.data.iter().for_each(|term| places[term.number] = tables.place(table, term));
                    self.found.push(Match { table, places });
                }
            }
        }
        self.seen = count;
    }
}
