//! Queries and loops on shipyard. The smallest required set leads, and each of its entities is looked
//! up in the others. From there on, a run lasts for as long as all sets list the same entities.

use std::{ops::ControlFlow, ptr::NonNull, slice};

use shipyard::{EntityId, World};

use super::{
    Shipyard,
    native::to_native,
    sets::{KINDS, Set},
};
use crate::{
    Entity, Error,
    backend::unsupported,
    query::{Access, Chunk, Columns, Cursor, MAX_TERMS, Table, Term, View},
    system::scan::Scan,
};

/// A shorter run is not worth a call of the row loop.
const SHORTEST_RUN: usize = 8;
/// Runs are measured this many rows at a time. After a failure, as many rows go singly.
const STRETCH: usize = 64;

pub struct ShipyardView {
    /// With the function that opens each one's set. Those with data come first.
    terms: Vec<(Term, fn(&World) -> Set)>,
    // The sets borrow the world, and dangle between runs.
    data: [Set; MAX_TERMS],
    /// Each with whether an entity must be in it. None that an entity must avoid is empty.
    filters: Vec<(Set, bool)>,
    leader: Set,
    /// A bit for each term with data whose set is the leader.
    leads: u16,
}

// SAFETY: the pointers are read only after a `refresh`, on the thread that then has the world.
unsafe impl Send for ShipyardView {}

/// A term's row, or `ABSENT`.
type Rows = [usize; MAX_TERMS];
const ABSENT: usize = usize::MAX;

impl Table for (&ShipyardView, &Rows) {
    #[inline(always)]
    unsafe fn column<T: Send + Sync + 'static>(&self, term: usize, _: Access) -> Option<NonNull<T>> {
        let row = self.1[term];
        // SAFETY: the set is that of `T`, and has this row.
        (row != ABSENT).then(|| unsafe { self.0.data[term].values.cast::<T>().add(row) })
    }
}

// In all of these, the view must be refreshed for the columns `C`.
impl ShipyardView {
    /// `leader_row` is the entity's row in the leading set, if that is known.
    #[inline(always)]
    unsafe fn rows<C: Columns>(&self, entity: EntityId, leader_row: Option<usize>) -> Option<Rows> {
        let mut rows = [ABSENT; MAX_TERMS];
        for (term, row) in rows[..C::TERMS].iter_mut().enumerate() {
            let known = leader_row.filter(|_| self.leads >> term & 1 == 1);
            // SAFETY: the view is refreshed.
            match known.or_else(|| unsafe { self.data[term].row_of(entity) }) {
                // SAFETY: a row is a 48-bit index.
                Some(found) if found == ABSENT => unsafe { std::hint::unreachable_unchecked() },
                Some(found) => *row = found,
                None if C::OPTIONAL >> term & 1 == 1 => {}
                None => return None,
            }
        }
        Some(rows)
    }

    #[inline(always)]
    unsafe fn passes_filters(&self, entity: EntityId) -> bool {
        // SAFETY: the view is refreshed.
        self.filters.iter().all(|(set, wanted)| unsafe { set.row_of(entity) }.is_some() == *wanted)
    }

    /// The run that starts at a row of the leader, unless it is short.
    #[inline(never)]
    unsafe fn run_at<C: Columns>(&self, first: usize) -> Option<Chunk<C>> {
        // SAFETY: the view is refreshed, each slice is within its set, and all sets have the run's rows.
        unsafe {
            let listed = |set: &Set, row: usize| slice::from_raw_parts(set.entities.add(row), set.len - row);
            let ahead = listed(&self.leader, first);
            let rows = self.rows::<C>(ahead[0], Some(first)).filter(|_| self.passes_filters(ahead[0]))?;
            let sets = || self.data[..C::TERMS].iter().chain(self.filters.iter().map(|(set, _)| set));
            let others = || sets().filter(|set| set.len > 0 && set.entities != self.leader.entities);

            let mut len = if others().next().is_none() { ahead.len() } else { 0 };
            while len < ahead.len() {
                // Each stretch is as long as the run so far, so that finding its end wastes little.
                let mut stretch = &ahead[len..ahead.len().min(len + len.max(STRETCH))];
                let whole = stretch.len();
                for set in others() {
                    let agreed = match set.row_of(ahead[0]) {
                        Some(row) => common_start(stretch, &listed(set, row)[len..]),
                        None => stretch.iter().take_while(|entity| set.row_of(**entity).is_none()).count(),
                    };
                    stretch = &stretch[..agreed];
                }
                len += stretch.len();
                if stretch.len() < whole {
                    break;
                }
            }
            (len >= SHORTEST_RUN).then(|| Chunk {
                columns: C::fetch(&(self, &rows), 0),
                entities: ahead.as_ptr().cast(),
                len,
            })
        }
    }
}

fn common_start(first: &[EntityId], second: &[EntityId]) -> usize {
    let bits = |ids: &[EntityId]| {
        // SAFETY: an id is a transparent `NonZeroU64`. As integers, slices are compared by `memcmp`.
        unsafe { slice::from_raw_parts(ids.as_ptr().cast::<u64>(), ids.len()) }
    };
    match first.first() == second.first() && bits(second).starts_with(bits(first)) {
        true => first.len(),
        false => first.iter().zip(second).take_while(|(a, b)| a == b).count(),
    }
}

// SAFETY: an entity is in the leading set once, and `refresh` takes every pointer anew.
unsafe impl<C: Columns> View<Shipyard, C> for ShipyardView {
    fn new(world: &World, terms: &[Term]) -> Result<Self, Error> {
        let open = |term: &Term| {
            let (kind, writes) =
                (KINDS.get(term.id).expect("met before its query"), term.access == Access::Write);
            if writes && (kind.tracks_writes)(world) {
                return Err(unsupported::<Shipyard>(
                    term.name,
                    "its modifications are tracked, and polyecs would not mark them",
                ));
            }
            Ok((*term, kind.open[usize::from(writes)]))
        };
        let terms = terms.iter().map(open).collect::<Result<Vec<_>, _>>()?;
        let filters = Vec::with_capacity(terms.len() - C::TERMS);
        Ok(Self { terms, data: [Set::EMPTY; MAX_TERMS], filters, leader: Set::EMPTY, leads: 0 })
    }

    unsafe fn refresh(&mut self, world: &World) {
        self.filters.clear();
        self.leader.len = usize::MAX;
        for (place, (term, open)) in self.terms.iter().enumerate() {
            let set = open(world);
            if term.access != Access::Filter {
                self.data[place] = set;
            } else if !term.optional || set.len > 0 {
                self.filters.push((set, !term.optional));
            }
            if !term.optional && set.len < self.leader.len {
                (self.leader, self.leads) = (set, if place < C::TERMS { 1 << place } else { 0 });
            }
        }
    }

    #[inline(always)]
    unsafe fn locate(&self, entity: Entity, _: bool) -> Option<C> {
        // SAFETY: the view is refreshed, and the rows are those of a match.
        unsafe { Some(C::fetch(&(self, &self.rows::<C>(to_native(entity)?, None)?), 0)) }
    }

    #[inline]
    unsafe fn next_chunk(&self, cursor: &mut Cursor, _: bool) -> Option<Chunk<C>> {
        // SAFETY: passed on to the caller.
        unsafe { self.scan_one(cursor) }
    }
}

// SAFETY: as above. `entity` reads the leader's list.
unsafe impl<C: Columns> Scan<Shipyard, C> for ShipyardView {
    /// The cursor's `row` is the leader's, and its `table` the row up to which entities go singly.
    #[inline(always)]
    unsafe fn scan(
        &self,
        cursor: Cursor,
        mut visit: impl FnMut(Chunk<C>, Cursor) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let (Cursor { mut row, table: mut singly }, Set { entities, len, .. }) = (cursor, self.leader);
        let has_filters = !self.filters.is_empty();
        while row < len {
            // SAFETY: the view is refreshed, and the rows are the leader's.
            unsafe {
                if row >= singly {
                    if let Some(run) = self.run_at::<C>(row) {
                        std::hint::assert_unchecked(run.len > 1);
                        row += run.len;
                        visit(run, Cursor { row, table: 0 })?;
                        continue;
                    }
                    singly = len.min(row + STRETCH);
                }
                for row in row..singly {
                    let entity = entities.add(row).read();
                    if let Some(rows) = self.rows::<C>(entity, Some(row))
                        && (!has_filters || self.passes_filters(entity))
                    {
                        let chunk = Chunk {
                            columns: C::fetch(&(self, &rows), 0),
                            entities: entities.add(row).cast(),
                            len: 1,
                        };
                        visit(chunk, Cursor { row: row + 1, table: singly })?;
                    }
                }
            }
            row = singly;
        }
        ControlFlow::Continue(())
    }
}
