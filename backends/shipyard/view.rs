//! Queries and loops on shipyard. The smallest required set leads, and each of its entities is looked
//! up in the others. From there on, a run lasts for as long as all sets list the same entities.

use std::{mem::MaybeUninit, ops::ControlFlow, ptr::NonNull, slice};

use shipyard::{EntityId, World};

use super::{
    Shipyard,
    native::to_native,
    sets::{KINDS, Open, Set},
};
use crate::{
    Entity, Error,
    backend::unsupported,
    query::{Access, Chunk, Columns, Cursor, MAX_TERMS, Table, Term, View},
    system::scan::Scan,
};

/// A shorter run is not worth a call of the row loop.
const SHORTEST_RUN: usize = 8;
/// Rows that are in no run are looked up this many at a time, one set after another.
const BATCH: usize = u64::BITS as usize;

/// The row of an optional component that an entity lacks.
const ABSENT: usize = usize::MAX;

pub struct ShipyardView {
    /// With the function that opens each one's set. Those with data come first.
    terms: Vec<(Term, Open)>,
    // The sets borrow the world, and dangle between runs.
    data: [Set; MAX_TERMS],
    /// Each with whether an entity must be in it. None that an entity must avoid is empty.
    filters: Vec<(Set, bool)>,
    leader: Set,
}

// SAFETY: the pointers are read only after a `refresh`, on the thread that then has the world.
unsafe impl Send for ShipyardView {}

/// Where each term's values start, and a function from a term to its row.
struct Rows<'a, F>(&'a [NonNull<u8>; MAX_TERMS], F);

impl<F: Fn(usize) -> Option<usize>> Table for Rows<'_, F> {
    #[inline(always)]
    unsafe fn column<T: Send + Sync + 'static>(&self, term: usize, _: Access) -> Option<NonNull<T>> {
        // SAFETY: the set is that of `T`, and has this row.
        Some(unsafe { self.0[term].cast::<T>().add(self.1(term)?) })
    }
}

const fn is_optional<C: Columns>(term: usize) -> bool {
    C::OPTIONAL >> term & 1 == 1
}

// In all of these, the view must be refreshed for the columns `C`.
impl ShipyardView {
    #[inline(always)]
    fn values(&self) -> [NonNull<u8>; MAX_TERMS] {
        std::array::from_fn(|term| self.data[term].values)
    }

    /// Without regard to filters.
    #[inline(always)]
    unsafe fn find<C: Columns>(&self, entity: EntityId) -> Option<C> {
        let mut rows = [None; MAX_TERMS];
        // SAFETY: the view is refreshed, and the entity has every required component.
        unsafe {
            for (term, row) in rows[..C::TERMS].iter_mut().enumerate() {
                *row = self.data[term].row_of(entity);
                if !is_optional::<C>(term) {
                    (*row)?;
                }
            }
            Some(C::fetch(&Rows(&self.values(), |term| rows[term]), 0))
        }
    }

    /// The run that starts at a row of the leader, if that is a match.
    #[inline]
    unsafe fn run_at<C: Columns>(&self, first: usize) -> Option<Chunk<C>> {
        // SAFETY: the view is refreshed, and the leader has the row.
        unsafe {
            let entity = self.leader.entities.add(first);
            let is_wanted = self.filters.iter().all(|(set, wanted)| set.row_of(*entity).is_some() == *wanted);
            let columns = self.find(*entity).filter(|_| is_wanted)?;
            let is_alone = C::TERMS == 1 && self.filters.is_empty();
            let len = if is_alone { self.leader.len - first } else { self.measure_run(C::TERMS, first) };
            Some(Chunk { columns, entities: entity.cast(), len })
        }
    }

    /// For how many rows every set treats the leader's entities as it does the first.
    unsafe fn measure_run(&self, terms: usize, first: usize) -> usize {
        // SAFETY: the view is refreshed, each slice is within its set, and all sets have the run's rows.
        unsafe {
            let listed = |set: &Set, row: usize| slice::from_raw_parts(set.entities.add(row), set.len - row);
            let sets = self.data[..terms].iter().chain(self.filters.iter().map(|(set, _)| set));
            let others = sets.filter(|set| set.len > 0 && set.entities != self.leader.entities);
            let (ahead, mut len) = (listed(&self.leader, first), 0);
            loop {
                // Each stretch is as long as the run so far, so that finding its end wastes little.
                let mut stretch = &ahead[len..ahead.len().min(len + len.max(2 * BATCH))];
                let whole = stretch.len();
                for set in others.clone() {
                    let agreed = match set.row_of(ahead[0]) {
                        Some(row) => common_start(stretch, &listed(set, row)[len..]),
                        None => stretch.iter().take_while(|entity| set.row_of(**entity).is_none()).count(),
                    };
                    stretch = &stretch[..agreed];
                }
                len += stretch.len();
                if stretch.len() < whole || len == ahead.len() {
                    return len;
                }
            }
        }
    }

    /// Writes each term's row for up to a batch of the leader's, and gives a bit for each match.
    unsafe fn look_up(
        &self,
        first: usize,
        len: usize,
        rows: &mut [[MaybeUninit<usize>; BATCH]],
        optional: u32,
    ) -> u64 {
        // SAFETY: the view is refreshed, and the leader has these rows.
        unsafe {
            let (entities, mut matches) =
                (slice::from_raw_parts(self.leader.entities.add(first), len), u64::MAX >> (BATCH - len));
            for (term, (set, rows)) in self.data.iter().copied().zip(rows).enumerate() {
                if set.entities == self.leader.entities {
                    rows.iter_mut().zip(first..).for_each(|(place, row)| _ = place.write(row));
                    continue;
                }
                for (bit, (place, entity)) in rows.iter_mut().zip(entities).enumerate() {
                    place.write(set.row_of(*entity).unwrap_or_else(|| {
                        std::hint::cold_path();
                        matches &= !(u64::from(optional >> term & 1 == 0) << bit);
                        ABSENT
                    }));
                }
            }
            for (set, wanted) in
                self.filters.iter().filter(|(set, wanted)| set.entities != self.leader.entities || !wanted)
            {
                for (bit, entity) in entities.iter().enumerate() {
                    matches &= !(u64::from(set.row_of(*entity).is_some() != *wanted) << bit);
                }
            }
            matches
        }
    }
}

fn common_start(first: &[EntityId], second: &[EntityId]) -> usize {
    let bits = |ids: &[EntityId]| {
        // SAFETY: an id is a transparent `NonZeroU64`. As integers, slices are compared by `memcmp`.
        unsafe { slice::from_raw_parts(ids.as_ptr().cast::<u64>(), ids.len()) }
    };
    match first.get(1) == second.get(1) && bits(second).starts_with(bits(first)) {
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
                let reason = "its modifications are tracked, and polyecs would not mark them";
                return Err(unsupported::<Shipyard>(term.name, reason));
            }
            Ok((*term, kind.open[usize::from(writes)]))
        };
        let terms = terms.iter().map(open).collect::<Result<Vec<_>, _>>()?;
        let filters = Vec::with_capacity(terms.len() - C::TERMS);
        Ok(Self { terms, data: [Set::EMPTY; MAX_TERMS], filters, leader: Set::EMPTY })
    }

    #[inline]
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
                self.leader = set;
            }
        }
    }

    #[inline(always)]
    unsafe fn locate(&self, entity: Entity, _: bool) -> Option<C> {
        // SAFETY: the view is refreshed.
        unsafe { self.find(to_native(entity)?) }
    }

    #[inline]
    unsafe fn next_chunk(&self, cursor: &mut Cursor, _: bool) -> Option<Chunk<C>> {
        while cursor.row < self.leader.len {
            // SAFETY: the view is refreshed, and the leader has the row.
            let run = unsafe { self.run_at::<C>(cursor.row) };
            cursor.row += run.map_or(1, |run| run.len);
            if run.is_some() {
                return run;
            }
        }
        None
    }
}

// SAFETY: as above. `entity` reads the leader's list.
unsafe impl<C: Columns> Scan<Shipyard, C> for ShipyardView {
    #[inline(always)]
    unsafe fn scan(
        &self,
        cursor: Cursor,
        mut visit: impl FnMut(Chunk<C>, Cursor) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let (Set { entities, len, .. }, values, mut first) = (self.leader, self.values(), cursor.row);
        let mut rows = [[MaybeUninit::uninit(); BATCH]; MAX_TERMS];
        while first < len {
            // SAFETY: the view is refreshed, the rows are the leader's, and `look_up` wrote those of each match.
            unsafe {
                if let Some(run) =
                    self.run_at::<C>(first).filter(|run| run.len >= SHORTEST_RUN.min(len - first))
                {
                    first += run.len;
                    visit(run, Cursor { table: 0, row: first })?;
                    continue;
                }
                let batch = BATCH.min(len - first);
                let mut matches = self.look_up(first, batch, &mut rows[..C::TERMS], C::OPTIONAL);
                while matches != 0 {
                    let place = matches.trailing_zeros() as usize;
                    matches &= matches - 1;
                    let row = |term: usize| {
                        Some(rows[term][place].assume_init())
                            .filter(|row| !is_optional::<C>(term) || *row != ABSENT)
                    };
                    let chunk = Chunk {
                        columns: C::fetch(&Rows(&values, row), 0),
                        entities: entities.add(first + place).cast(),
                        len: 1,
                    };
                    visit(chunk, Cursor { table: 0, row: first + place + 1 })?;
                }
                first += batch;
            }
        }
        ControlFlow::Continue(())
    }
}
