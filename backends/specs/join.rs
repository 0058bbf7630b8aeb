//! Queries and loops on specs: its join of bit sets, a word at a time, so that full words become stretches.

use std::{
    hint,
    marker::PhantomData,
    num::NonZero,
    ptr::{self, NonNull},
};

use specs::{World, WorldExt, world::EntitiesRes};

use super::{
    generations::{self, Generations},
    native::to_native,
    storages::{BITS, Set},
};
use crate::{
    backend::{Access, Cursor, Ids, Library, Location, OpenSets, Pointers, RowSource, Sets, Stretch, Term},
    types::Entity,
};

pub struct Join;

/// What knows the generations of ids. A location's row is its id.
#[derive(Clone, Copy)]
pub enum Entities<'w> {
    Ours(&'w [u32]),
    Hosts(&'w EntitiesRes),
}

impl Entities<'_> {
    #[inline(always)]
    fn get(self, id: usize) -> Entity {
        match self {
            Self::Ours(generations) => generations::handle(generations, id),
            Self::Hosts(entities) => entities.entity(id as u32).into(),
        }
    }
}

impl Ids for Entities<'_> {
    #[inline(always)]
    unsafe fn entity(self, location: Location) -> Entity {
        self.get(location.row)
    }
}

/// A matching entity's id.
struct MatchingId<'a, 'w, P>(&'a OpenSets<'w, Join>, usize, PhantomData<P>);

impl<P: Pointers> RowSource for MatchingId<'_, '_, P> {
    #[inline(always)]
    unsafe fn pointer<T>(&self, term: usize) -> Option<NonNull<T>> {
        let (set, id) = (&self.0.data[term], self.1);
        // SAFETY: the set is that of `T`, and reaches each id in its mask.
        (P::OPTIONAL >> term & 1 == 0 || set.has(id)).then(|| unsafe { set.values.cast::<T>().add(id) })
    }
}

/// In layer 0 the matches of a word, and in layer 1 the words that may hold some.
#[inline(always)]
fn matches<P: Pointers>(sets: &OpenSets<'_, Join>, layer: usize, place: usize) -> usize {
    let word = move |set: &Set<'_>| set.word(layer, place);
    let ((terms, optional), mut bits) = (sets.shape::<P>(), usize::MAX);
    // A plain loop, which is unrolled even on a cold path.
    for term in 0..terms {
        if optional >> term & 1 == 0 {
            bits &= word(&sets.data[term]);
        }
    }
    match layer {
        0 => bits & sets.admit(move |set| word(set) as u64) as usize,
        _ => sets.required_and_excluded().0.iter().fold(bits, |bits, set| bits & word(set)),
    }
}

/// The first word from this one on that has a match, and its matches.
#[cfg_attr(not(debug_assertions), inline(always))]
fn next_word<P: Pointers>(sets: &OpenSets<'_, Join>, mut place: usize) -> Option<(usize, NonZero<usize>)> {
    let end = Join::extent(&sets.leader);
    while place < end {
        if let Some(bits) = NonZero::new(matches::<P>(sets, 0, place)) {
            return Some((place, bits));
        }
        place += 1;
        while place < end {
            match matches::<P>(sets, 1, place / BITS) >> (place % BITS) {
                0 => place += BITS - place % BITS,
                ahead => {
                    place += ahead.trailing_zeros() as usize;
                    break;
                }
            }
        }
    }
    None
}

/// The number of words from this one on in which every entity matches, with the same optional components.
#[inline(never)]
fn full_words<P: Pointers>(sets: &OpenSets<'_, Join>, first: usize) -> usize {
    let (terms, bits) = sets.shape::<P>();
    let optional = || (0..terms).filter(|term| bits >> term & 1 == 1).map(|term| &sets.data[term]);
    let is_even = optional().all(|set| [0, usize::MAX].contains(&set.word(0, first)));
    let is_full = |place: &usize| {
        matches::<P>(sets, 0, *place) == usize::MAX
            && optional().all(|set| set.word(0, *place) == set.word(0, first))
    };
    if is_even { (first..Join::extent(&sets.leader)).take_while(is_full).count() } else { 0 }
}

// SAFETY: each id comes once, and `EntitiesRes` is `Sync`.
unsafe impl Sets for Join {
    type Store = World;
    type Set<'w> = Set<'w>;
    type Listing<'w> = Entities<'w>;
    /// The id of a live entity.
    type Handle<'w> = usize;
    type Ids<'w> = Entities<'w>;
    type Union = ();

    const SHARES_ROWS: bool = true;

    fn empty<'w>() -> Self::Set<'w> {
        Set::EMPTY
    }

    #[inline]
    unsafe fn open<'w>(world: <World as Library>::Cell<'w>, term: &Term<World>) -> Self::Set<'w> {
        let open = if term.access == Some(Access::Write) { term.ty.key.write } else { term.ty.key.read };
        // SAFETY: as the caller promises.
        unsafe { open(world) }
    }

    #[inline]
    unsafe fn list<'w>(world: <World as Library>::Cell<'w>, _: &OpenSets<'w, Self>) -> Self::Listing<'w> {
        // SAFETY: the caller promises that both stay as they are, beyond specs's own borrow.
        unsafe {
            match world.try_fetch::<Generations>() {
                Some(generations) => Entities::Ours(&*ptr::from_ref(generations.0.as_slice())),
                None => Entities::Hosts(&*ptr::from_ref(&*world.entities())),
            }
        }
    }

    /// In words.
    #[inline]
    fn extent(set: &Set<'_>) -> usize {
        set.layers[0].len()
    }

    #[inline(always)]
    fn ids(entities: Self::Listing<'_>) -> Self::Ids<'_> {
        entities
    }

    /// An id that is not in use is in none of the sets.
    #[inline(always)]
    fn handle(entities: Self::Listing<'_>, entity: Entity) -> Option<Self::Handle<'_>> {
        let id = to_native(entity)?.id() as usize;
        (entities.get(id) == entity).then_some(id)
    }

    #[inline(always)]
    unsafe fn find<'w>(set: &Self::Set<'w>, id: Self::Handle<'w>, size: usize) -> Option<NonNull<u8>> {
        // SAFETY: the set has values of this size, and reaches each id in its mask.
        set.has(id).then(|| unsafe { set.values.add(id * size) })
    }

    #[inline]
    fn location<'w>(_: Self::Listing<'w>, _: &OpenSets<'w, Self>, id: Self::Handle<'w>) -> Location {
        Location::NOWHERE.after(id)
    }

    #[inline(always)]
    unsafe fn pointers<'w, P: Pointers>(
        _: Self::Listing<'w>,
        sets: &OpenSets<'w, Self>,
        location: Location,
    ) -> P {
        // SAFETY: the pointers suit the sets, and a match is in each required one.
        unsafe { P::fetch(&MatchingId::<P>(sets, location.row, PhantomData), 0).unwrap_unchecked() }
    }

    /// The cursor has the number of the next word, and the first id and the remaining matches of the one before.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn next<'w, P: Pointers>(
        world: Self::Listing<'w>,
        sets: &OpenSets<'w, Self>,
        cursor: &mut Cursor,
    ) -> Option<Stretch<P>> {
        let stretch = |id, len| {
            let start = Location::NOWHERE.after(id);
            // SAFETY: the pointers suit the sets, and only matches become stretches.
            Some(Stretch { pointers: unsafe { Self::pointers(world, sets, start) }, start, len })
        };
        let bits = match NonZero::new(cursor.rest) {
            Some(bits) => bits,
            None => {
                // Leaves the registers to the rows of a word.
                hint::cold_path();
                let (place, bits) = next_word::<P>(sets, cursor.table)?;
                if bits == NonZero::<usize>::MAX
                    && let words @ 1.. = full_words::<P>(sets, place)
                {
                    cursor.table = place + words;
                    return stretch(place * BITS, words * BITS);
                }
                (cursor.table, cursor.row) = (place + 1, place * BITS);
                bits
            }
        };
        cursor.rest = bits.get() & (bits.get() - 1);
        stretch(cursor.row + bits.trailing_zeros() as usize, 1)
    }
}
