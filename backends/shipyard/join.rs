//! Queries and loops on shipyard. The smallest required set leads, and each of its entities is looked
//! up in the others. From there on, a stretch lasts for as long as all sets list the same entities.

use std::{hint, ptr::NonNull, slice};

use shipyard::{EntityId, World};

use super::{native::to_native, sets::Set};
use crate::{
    backend::{
        Access, Cursor, Library, ListedIds, Location, OpenSets, Pointers, RowSource, Selection, Sets,
        Stretch, Term,
    },
    types::{Entity, Error},
};

/// A shorter stretch is not worth looking for.
const SHORTEST_STRETCH: usize = 8;
/// Where no stretch starts, so many rows are taken one by one before the next look for one.
const SINGLE_ROWS: usize = 64;

pub struct Join;

/// One of the leader's rows, with its entity. With `GUESSES`, that row is tried first in the other sets, too.
struct LeadingRow<'a, 'w, const GUESSES: bool>(&'a OpenSets<'w, Join>, usize, EntityId);

impl<const GUESSES: bool> RowSource for LeadingRow<'_, '_, GUESSES> {
    #[inline(always)]
    unsafe fn pointer<T>(&self, term: usize) -> Option<NonNull<T>> {
        let set = &self.0.data[term];
        let is_same_row =
            if GUESSES { set.entities.get(self.1) == Some(&self.2) } else { set.is(&self.0.leader) };
        let row = if is_same_row { self.1 } else { set.row_of(self.2)? };
        // SAFETY: the set is that of `T`, and has this row.
        Some(unsafe { set.values.cast::<T>().add(row) })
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
    loop {
        // Each step is as long as the stretch so far, so that finding its end wastes little.
        let mut step = &ahead[len..ahead.len().min(len + len.max(2 * SINGLE_ROWS))];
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

    fn check(world: &World, selection: &Selection<World>) -> Result<(), Error> {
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

    #[inline(always)]
    fn ids((): Self::Listing<'_>) -> Self::Ids<'_> {
        ListedIds
    }

    #[inline(always)]
    fn handle((): Self::Listing<'_>, entity: Entity) -> Option<Self::Handle<'_>> {
        to_native(entity)
    }

    #[inline(always)]
    unsafe fn find<'w, T>(set: &Self::Set<'w>, entity: Self::Handle<'w>) -> Option<NonNull<T>> {
        // SAFETY: the set is that of `T`, and has the row.
        Some(unsafe { set.values.cast().add(set.row_of(entity)?) })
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
        // SAFETY: the pointers suit the sets.
        unsafe { P::fetch(&LeadingRow::<true>(sets, row, sets.leader.entities[row]), 0) }
            .expect("it is a match")
    }

    /// The cursor has the leader's next row, and the row from which on a stretch is looked for again.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn next<'w, P: Pointers>(
        (): Self::Listing<'w>,
        sets: &OpenSets<'w, Self>,
        cursor: &mut Cursor,
    ) -> Option<Stretch<P>> {
        loop {
            let (row, entity) = (cursor.row, *sets.leader.entities.get(cursor.row)?);
            cursor.row += 1;
            // SAFETY: the pointers suit the sets.
            let pointers = unsafe {
                if const { P::TERMS == 0 } {
                    sets.fetch(entity, false)
                } else {
                    P::fetch(&LeadingRow::<false>(sets, row, entity), 0)
                }
            };
            let Some(pointers) = pointers.filter(|_| sets.passes(entity)) else { continue };
            let start = location(sets, row);
            if row < cursor.rest {
                return Some(Stretch { pointers, start, len: 1 });
            }
            hint::cold_path();
            let (terms, left) = (sets.shape::<P>().0, sets.leader.entities.len() - row);
            let len = if left == 1 || terms == 1 && sets.filters.is_empty() {
                left
            } else {
                measure(sets, terms, row)
            };
            cursor.row = row + len;
            if len < SHORTEST_STRETCH {
                cursor.rest = row + SINGLE_ROWS;
            }
            return Some(Stretch { pointers, start, len });
        }
    }
}
