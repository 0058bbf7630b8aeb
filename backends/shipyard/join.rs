//! Queries and loops on shipyard. The smallest required set leads, and each of its entities is looked
//! up in the others. From there on, a stretch lasts for as long as all sets list the same entities.

use std::{hint, ptr::NonNull, slice, sync::LazyLock};

use shipyard::{EntityId, World};

use super::{
    native::to_native,
    sets::{LAYOUT, Set, Union},
};
use crate::{
    backend::{
        Access, Cursor, Library, ListedIds, Location, OpenSets, Pointers, RowSource, Selection, Sets,
        Stretch, Term,
    },
    types::{Entity, Error},
};

/// A shorter stretch is not worth a call of the row loop.
const SHORTEST_STRETCH: usize = 8;
/// A loop looks the rows that are in no stretch up this many at a time, one set after another. The processor then waits for
/// many at once.
const BATCH: usize = usize::BITS as usize;
/// The row of an optional component that an entity lacks.
const ABSENT: usize = usize::MAX;

pub struct Join;

/// One entity, given a function from a term to its row.
struct Rows<'a, 'w, F>(&'a OpenSets<'w, Join>, F);

impl<F: Fn(usize) -> Option<usize>> RowSource for Rows<'_, '_, F> {
    #[inline(always)]
    unsafe fn pointer<T>(&self, term: usize) -> Option<NonNull<T>> {
        // SAFETY: the set is that of `T`, and has this row.
        Some(unsafe { self.0.data[term].values.cast::<T>().add(self.1(term)?) })
    }
}

#[inline(always)]
fn location(sets: &OpenSets<'_, Join>, row: usize) -> Location {
    Location { handles: sets.leader.entities.as_ptr().cast(), table: 0, row }
}

/// For how many of the leader's rows, from this one on, every set treats the entities as it does the first.
#[inline(never)]
fn measure(sets: &OpenSets<'_, Join>, terms: usize, first: usize) -> usize {
    let (ahead, mut len) = (&sets.leader.entities[first..], 0);
    if ahead.len() == 1 || terms == 1 && sets.filters.is_empty() {
        return ahead.len();
    }
    loop {
        // Each step is as long as the stretch so far, so that finding its end wastes little.
        let mut step = &ahead[len..ahead.len().min(len + len.max(2 * BATCH))];
        let whole = step.len();
        for set in sets.data[..terms].iter().chain(&sets.filters) {
            if !set.entities.is_empty() && !set.is(&sets.leader) {
                let agreed = match set.row_of(ahead[0]) {
                    Some(row) => common_start(step, &set.entities[row + len..]),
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

/// Writes each term's rows for a batch of the leader's entities, and gives a bit for each that matches.
#[inline(never)]
fn look_up(
    sets: &OpenSets<'_, Join>,
    (terms, optional): (usize, u32),
    first: usize,
    room: &mut Vec<usize>,
) -> usize {
    let batch = &sets.leader.entities[first..sets.leader.entities.len().min(first + BATCH)];
    let mut matches = usize::MAX >> (BATCH - batch.len());
    room.resize(terms * BATCH, ABSENT);
    for (term, (set, rows)) in sets.data.iter().copied().zip(room.as_chunks_mut::<BATCH>().0).enumerate() {
        if set.is(&sets.leader) {
            rows.iter_mut().zip(first..).for_each(|(place, row)| *place = row);
            continue;
        }
        // Only those that every set so far has, and with no branch on a miss, which may be a coin's toss.
        let (mut left, mut missing) = (matches, 0);
        while left != 0 {
            let place = left.trailing_zeros() as usize;
            left &= left - 1;
            let row = set.row_of(batch[place]);
            rows[place] = row.unwrap_or(ABSENT);
            missing |= usize::from(row.is_none()) << place;
        }
        if optional >> term & 1 == 0 {
            matches &= !missing;
        }
    }
    let has = |set: &Set<'_>| {
        batch.iter().rfold(0, |bits, entity| bits << 1 | u64::from(set.row_of(*entity).is_some()))
    };
    matches & sets.admit(|set| if set.is(&sets.leader) { u64::MAX } else { has(set) }) as usize
}

/// The stretch that starts at a row of the leader, if that is a match.
///
/// # Safety
///
/// `P` must suit the selection of the sets.
#[inline]
unsafe fn stretch_at<P: Pointers>(sets: &OpenSets<'_, Join>, row: usize) -> Option<Stretch<P>> {
    // SAFETY: as the caller promises.
    let pointers = unsafe { sets.fetch(sets.leader.entities[row], true) }?;
    Some(Stretch { pointers, start: location(sets, row), len: measure(sets, sets.shape::<P>().0, row) })
}

fn common_start(first: &[EntityId], second: &[EntityId]) -> usize {
    let bits = |ids: &[EntityId]| {
        const { assert!(size_of::<EntityId>() == size_of::<u64>()) };
        // SAFETY: an id is a transparent `NonZeroU64`. As integers, slices are compared by `memcmp`.
        unsafe { slice::from_raw_parts(ids.as_ptr().cast::<u64>(), ids.len()) }
    };
    if first.get(1) == second.get(1) && bits(second).starts_with(bits(first)) {
        return first.len();
    }
    first.iter().zip(second).take_while(|(a, b)| a == b).count()
}

// SAFETY: an entity is in the leading set once, and the sets are only read. A handle has the bits of ours.
unsafe impl Sets for Join {
    type Store = World;
    type Set<'w> = Set<'w>;
    type Listing<'w> = ();
    type Handle<'w> = EntityId;
    type Ids<'w> = ListedIds;
    type Union = Union;

    fn check(world: &World, selection: &Selection<World>) -> Result<(), Error> {
        LazyLock::force(&LAYOUT);
        match selection.written().find(|ty| (ty.key.tracks_writes)(world)) {
            Some(ty) => Err(ty.unsupported("its modifications are tracked, and polyecs would not mark them")),
            None => Ok(()),
        }
    }

    fn empty<'w>() -> Self::Set<'w> {
        Set::EMPTY
    }

    #[inline]
    unsafe fn open<'w>(world: <World as Library>::Cell<'w>, term: &Term<World>) -> Self::Set<'w> {
        let open = if term.access == Some(Access::Write) { term.ty.key.write } else { term.ty.key.read };
        // SAFETY: as the caller promises.
        unsafe { open(world) }
    }

    #[inline(always)]
    unsafe fn list<'w>(_: <World as Library>::Cell<'w>, _: &OpenSets<'w, Self>) -> Self::Listing<'w> {}

    #[inline]
    fn extent(set: &Set<'_>) -> usize {
        set.entities.len()
    }

    fn unite<'w>(sets: impl Iterator<Item = Self::Set<'w>>, room: &'w mut Union) -> Self::Set<'w> {
        room.of(sets)
    }

    #[inline(always)]
    fn ids((): Self::Listing<'_>) -> Self::Ids<'_> {
        ListedIds
    }

    #[inline(always)]
    fn handle((): Self::Listing<'_>, entity: Entity) -> Option<Self::Handle<'_>> {
        to_native(entity)
    }

    #[inline(always)]
    unsafe fn find<'w>(set: &Self::Set<'w>, entity: Self::Handle<'w>, size: usize) -> Option<NonNull<u8>> {
        // SAFETY: the set has the row, and values of this size.
        Some(unsafe { set.values.add(set.row_of(entity)? * size) })
    }

    #[inline]
    fn location<'w>((): Self::Listing<'w>, sets: &OpenSets<'w, Self>, entity: Self::Handle<'w>) -> Location {
        location(sets, sets.leader.row_of(entity).expect("the leader has every match"))
    }

    #[inline(always)]
    unsafe fn pointers<'w, P: Pointers>(
        (): Self::Listing<'w>,
        sets: &OpenSets<'w, Self>,
        Location { row, .. }: Location,
    ) -> P {
        let entity = sets.leader.entities[row];
        // Sets are often in one order, and the guess is cheaper than a lookup.
        let row_in = |set: &Set<'_>| {
            if set.entities.get(row) == Some(&entity) { Some(row) } else { set.row_of(entity) }
        };
        // SAFETY: the pointers suit the sets.
        unsafe { P::fetch(&Rows(sets, |term: usize| row_in(&sets.data[term])), 0) }.expect("it is a match")
    }

    /// The cursor has the leader's next row.
    #[inline]
    unsafe fn next<'w, P: Pointers>(
        (): Self::Listing<'w>,
        sets: &OpenSets<'w, Self>,
        cursor: &mut Cursor,
    ) -> Option<Stretch<P>> {
        while cursor.row < sets.leader.entities.len() {
            // SAFETY: the pointers suit the sets.
            let stretch = unsafe { stretch_at::<P>(sets, cursor.row) };
            cursor.row += stretch.map_or(1, |stretch| stretch.len);
            if stretch.is_some() {
                return stretch;
            }
        }
        None
    }

    /// The cursor also has the first row of the last batch, and the matches that are left of that.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn next_in_loop<'w, P: Pointers>(
        (): Self::Listing<'w>,
        sets: &OpenSets<'w, Self>,
        cursor: &mut Cursor,
        room: &mut Vec<usize>,
    ) -> Option<Stretch<P>> {
        while cursor.rest == 0 {
            hint::cold_path();
            let (first, left) =
                (cursor.row, sets.leader.entities.len().checked_sub(cursor.row).filter(|left| *left > 0)?);
            // SAFETY: the pointers suit the sets.
            if let Some(stretch) = unsafe { stretch_at::<P>(sets, first) }
                && stretch.len >= SHORTEST_STRETCH.min(left)
            {
                cursor.row += stretch.len;
                return Some(stretch);
            }
            *cursor = Cursor {
                table: first,
                row: first + BATCH,
                rest: look_up(sets, sets.shape::<P>(), first, room),
            };
        }
        let place = cursor.rest.trailing_zeros() as usize;
        cursor.rest &= cursor.rest - 1;
        // SAFETY: `look_up` has written a row for each term of a match, which has the required ones.
        let pointers = unsafe {
            let row = |term: usize| {
                Some(*room.get_unchecked(term * BATCH + place))
                    .filter(|row| P::OPTIONAL >> term & 1 == 0 || *row != ABSENT)
            };
            P::fetch(&Rows(sets, row), 0).unwrap_unchecked()
        };
        Some(Stretch { pointers, start: location(sets, cursor.table + place), len: 1 })
    }
}
