//! Queries and loops on shipyard. The smallest required set leads, and each of its entities is looked
//! up in the others. From there on, a stretch lasts for as long as all sets list the same entities.

use std::{mem::MaybeUninit, ops::ControlFlow, ptr::NonNull, slice};

use shipyard::{EntityId, World};

use super::{native::to_native, sets::Set};
use crate::{
    backend::{Access, Cursor, MAX_TERMS, OpenSets, Pointers, Selection, Sets, Source, Start, Stretch, Term},
    types::{Entity, Error},
};

/// A shorter stretch is not worth a call of the row loop.
const SHORTEST_STRETCH: usize = 8;
/// Rows that are in no stretch are looked up this many at a time, one set after another.
const BATCH: usize = u64::BITS as usize;

/// The row of an optional component that an entity lacks.
const ABSENT: usize = usize::MAX;

pub struct Join;

/// Where each term's values start, and a function from a term to its row.
struct Row<'a, F>(&'a [NonNull<u8>; MAX_TERMS], F);

impl<F: Fn(usize) -> Option<usize>> Source for Row<'_, F> {
    #[inline(always)]
    unsafe fn pointer<T>(&self, term: usize) -> Option<NonNull<T>> {
        // SAFETY: the set is that of `T`, and has this row.
        Some(unsafe { self.0[term].cast::<T>().add(self.1(term)?) })
    }
}

// In all of these, the sets must be open.
impl Join {
    #[inline(always)]
    fn start(entities: *const EntityId, row: usize) -> Start {
        Start { handles: entities.wrapping_add(row).cast(), ..Start::NOWHERE }
    }

    /// The stretch that starts at a row of the leader, if that is a match.
    #[inline]
    unsafe fn stretch_at<P: Pointers>(sets: &OpenSets<Self>, first: usize) -> Option<Stretch<P>> {
        let rest = sets.leader.len - first;
        let is_whole = rest == 1 || P::TERMS == 1 && sets.filters.is_empty();
        // SAFETY: the sets are open, and the leader has the row.
        unsafe {
            let pointers = sets.fetch(*sets.leader.entities.add(first), true)?;
            let len = if is_whole { rest } else { Self::measure(sets, P::TERMS, first) };
            Some(Stretch { pointers, start: Self::start(sets.leader.entities, first), len })
        }
    }

    /// For how many rows every set treats the leader's entities as it does the first.
    unsafe fn measure(sets: &OpenSets<Self>, terms: usize, first: usize) -> usize {
        // SAFETY: the sets are open, each slice is within its set, and all sets have the stretch's rows.
        unsafe {
            let listed = |set: &Set, row: usize| slice::from_raw_parts(set.entities.add(row), set.len - row);
            let (ahead, mut len) = (listed(&sets.leader, first), 0);
            loop {
                // Each step is as long as the stretch so far, so that finding its end wastes little.
                let mut step = &ahead[len..ahead.len().min(len + len.max(2 * BATCH))];
                let whole = step.len();
                for list in [&sets.data[..terms], &sets.filters] {
                    for set in list.iter().filter(|set| set.len > 0 && set.entities != sets.leader.entities) {
                        let agreed = match set.row_of(ahead[0]) {
                            Some(row) => common_start(step, &listed(set, row)[len..]),
                            None => step.iter().take_while(|entity| set.row_of(**entity).is_none()).count(),
                        };
                        step = &step[..agreed];
                    }
                }
                len += step.len();
                if step.len() < whole || len == ahead.len() {
                    return len;
                }
            }
        }
    }

    /// Writes each term's row for up to a batch of the leader's, and gives a bit for each that has the data.
    unsafe fn look_up(
        sets: &OpenSets<Self>,
        first: usize,
        len: usize,
        rows: &mut [[MaybeUninit<usize>; BATCH]],
        optional: u32,
    ) -> u64 {
        let mut matches = u64::MAX >> (BATCH - len);
        // SAFETY: the sets are open, and the leader has these rows.
        unsafe {
            let entities = slice::from_raw_parts(sets.leader.entities.add(first), len);
            for (term, (set, rows)) in sets.data.iter().copied().zip(rows).enumerate() {
                if set.entities == sets.leader.entities {
                    rows.iter_mut().zip(first..).for_each(|(place, row)| _ = place.write(row));
                    continue;
                }
                // Only those that every set so far has, and with no branch on a miss, which may be a coin's toss.
                let (mut left, mut missing) = (matches, 0);
                while left != 0 {
                    let place = left.trailing_zeros() as usize;
                    left &= left - 1;
                    let row = set.row_of(*entities.get_unchecked(place));
                    rows[place].write(row.unwrap_or(ABSENT));
                    missing |= u64::from(row.is_none()) << place;
                }
                if optional >> term & 1 == 0 {
                    matches &= !missing;
                }
            }
            matches
        }
    }
}

fn common_start(first: &[EntityId], second: &[EntityId]) -> usize {
    let bits = |ids: &[EntityId]| {
        const { assert!(size_of::<EntityId>() == size_of::<u64>()) };
        // SAFETY: an id is a transparent `NonZeroU64`. As integers, slices are compared by `memcmp`.
        unsafe { slice::from_raw_parts(ids.as_ptr().cast::<u64>(), ids.len()) }
    };
    match first.get(1) == second.get(1) && bits(second).starts_with(bits(first)) {
        true => first.len(),
        false => first.iter().zip(second).take_while(|(a, b)| a == b).count(),
    }
}

// SAFETY: an entity is in the leading set once, and `entity` only reads that set's list.
unsafe impl Sets for Join {
    type Store = World;
    type Set = Set;
    type Handle = EntityId;

    const EMPTY: Set = Set::EMPTY;

    fn new(world: &World, selection: &Selection<World>) -> Result<Self, Error> {
        let mut written = selection.data.iter().filter(|term| term.access == Some(Access::Write));
        match written.find(|term| (term.ty.key.tracks_writes)(world)) {
            Some(term) => {
                Err(term.ty.unsupported("its modifications are tracked, and polyecs would not mark them"))
            }
            None => Ok(Self),
        }
    }

    #[inline]
    fn open(world: &World, term: &Term<World>) -> Set {
        if term.access == Some(Access::Write) {
            (term.ty.key.write)(world)
        } else {
            (term.ty.key.read)(world)
        }
    }

    #[inline]
    fn extent(set: &Set) -> usize {
        set.len
    }

    #[inline(always)]
    unsafe fn find<T>(set: &Set, entity: EntityId) -> Option<NonNull<T>> {
        // SAFETY: the set is open, and has the row.
        unsafe { Some(set.values.cast().add(set.row_of(entity)?)) }
    }

    #[inline(always)]
    unsafe fn handle(&self, entity: Entity) -> Option<EntityId> {
        to_native(entity)
    }

    #[inline]
    unsafe fn start_at(&self, sets: &OpenSets<Self>, entity: EntityId) -> Start {
        // SAFETY: the sets are open.
        let row = unsafe { sets.leader.row_of(entity) }.expect("the leader has every match");
        Start { row, ..Self::start(sets.leader.entities, row) }
    }

    #[inline(always)]
    unsafe fn scan<P: Pointers>(
        &self,
        sets: &OpenSets<Self>,
        cursor: Cursor,
        mut visit: impl FnMut(Stretch<P>, Cursor) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let (Set { entities, len, .. }, mut first) = (sets.leader, cursor.row);
        let values = std::array::from_fn(|term| sets.data[term].values);
        let mut rows = [[MaybeUninit::uninit(); BATCH]; MAX_TERMS];
        while first < len {
            // SAFETY: the sets are open, the rows are the leader's, and `look_up` wrote those of each match.
            unsafe {
                let is_long = |stretch: &Stretch<P>| stretch.len >= SHORTEST_STRETCH.min(len - first);
                if let Some(stretch) = Self::stretch_at(sets, first).filter(is_long) {
                    first += stretch.len;
                    visit(stretch, Cursor { table: 0, row: first })?;
                    continue;
                }
                let end = len.min(first + BATCH);
                let mut matches = Self::look_up(sets, first, end - first, &mut rows[..P::TERMS], P::OPTIONAL);
                let batch = slice::from_raw_parts(entities.add(first), end - first);
                matches &= sets.admit(|set| match set.entities == entities {
                    true => u64::MAX,
                    false => batch
                        .iter()
                        .rfold(0, |bits, entity| bits << 1 | u64::from(set.row_of(*entity).is_some())),
                });
                while matches != 0 {
                    let place = matches.trailing_zeros() as usize;
                    matches &= matches - 1;
                    let row = |term: usize| {
                        Some(rows[term][place].assume_init())
                            .filter(|row| P::OPTIONAL >> term & 1 == 0 || *row != ABSENT)
                    };
                    let pointers = P::fetch(&Row(&values, row), 0).unwrap_unchecked();
                    let stretch = Stretch { pointers, start: Self::start(entities, first + place), len: 1 };
                    visit(stretch, Cursor { table: 0, row: first + place + 1 })?;
                }
                first = end;
            }
        }
        ControlFlow::Continue(())
    }

    /// `scan` would look a whole batch up for each row.
    #[inline]
    unsafe fn next<P: Pointers>(&self, sets: &OpenSets<Self>, cursor: &mut Cursor) -> Option<Stretch<P>> {
        while cursor.row < sets.leader.len {
            // SAFETY: the sets are open, and the leader has the row.
            let stretch = unsafe { Self::stretch_at::<P>(sets, cursor.row) };
            cursor.row += stretch.map_or(1, |stretch| stretch.len);
            if stretch.is_some() {
                return stretch;
            }
        }
        None
    }
}
