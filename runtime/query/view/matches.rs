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

    /// Whether `update` has anything to do, in a world with so many tables.
    #[inline(always)]
    pub(crate) fn is_behind(&self, count: usize) -> bool {
        !T::KEEPS_NUMBERS || self.seen != count
    }

    /// Looks at the tables that are new. `tables` is the same on every call, and has just listed `count` tables.
    #[inline(never)]
    pub(crate) fn update(
        &mut self,
        tables: &T,
        (world, count): (T::Listing<'_>, usize),
        selection: &Selection<T::Store>,
        is_selected: impl Fn(usize) -> bool,
    ) {
        if !T::KEEPS_NUMBERS {
            self.seen = 0;
            self.found.clear();
        }
        for table in
            (self.seen..count).filter(|table| !tables.is_hidden(world, *table) && is_selected(*table))
        {
            let mut places = [None; MAX_TERMS];
            for term in &selection.data {
                places[term.number] = tables.place(world, table, term);
            }
            self.found.push(Match { table, places });
        }
        self.seen = count;
    }
}
