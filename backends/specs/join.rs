//! Queries and loops on specs: its join of bit sets, a word at a time, so that full words become stretches.

use std::{marker::PhantomData, ops::ControlFlow, ptr::NonNull};

use specs::{World, WorldExt, world::EntitiesRes};

use super::{
    generations::{self, Generations},
    native::to_native,
    storages::{BITS, Set},
};
use crate::{
    backend::{Access, Cursor, OpenSets, Pointers, Seat, Selection, Sets, Source, Start, Stretch, Term},
    types::{Entity, Error},
};

/// What knows the generations of ids. It dangles between runs.
pub enum Join {
    Ours(*const [u32]),
    Hosts(*const EntitiesRes),
}

/// A matching entity's id.
struct Row<'a, P>(&'a OpenSets<Join>, usize, PhantomData<P>);

impl<P: Pointers> Source for Row<'_, P> {
    #[inline(always)]
    unsafe fn pointer<T>(&self, term: usize) -> Option<NonNull<T>> {
        let (set, id) = (&self.0.data[term], self.1);
        // SAFETY: the set is open, is that of `T`, and reaches each id in its mask.
        unsafe { (P::OPTIONAL >> term & 1 == 0 || set.has(id)).then(|| set.values.cast::<T>().add(id)) }
    }
}

/// In layer 0 the matches of a word, and in layer 1 the words that may hold some. The sets must be open.
#[inline(always)]
unsafe fn matches<P: Pointers>(sets: &OpenSets<Join>, layer: usize, place: usize) -> usize {
    // SAFETY: the sets are open.
    let word = move |set: &Set| unsafe { set.word(layer, place) };
    let required = (0..P::TERMS).filter(|term| P::OPTIONAL >> term & 1 == 0);
    let bits = required.fold(usize::MAX, |bits, term| bits & word(&sets.data[term]));
    match layer {
        0 => bits & sets.admit(move |set| word(set) as u64) as usize,
        _ => sets.required_and_excluded().0.iter().fold(bits, |bits, set| bits & word(set)),
    }
}

/// The number of words in which every entity matches, with the same optional components. The sets must be open.
#[inline(never)]
unsafe fn full_words<P: Pointers>(sets: &OpenSets<Join>, first: usize, end: usize) -> usize {
    let optional = || (0..P::TERMS).filter(|term| P::OPTIONAL >> term & 1 == 1).map(|term| &sets.data[term]);
    // SAFETY: the sets are open.
    unsafe {
        let is_even = optional().all(|set| [0, usize::MAX].contains(&set.word(0, first)));
        let is_full = |place: &usize| {
            matches::<P>(sets, 0, *place) == usize::MAX
                && optional().all(|set| set.word(0, *place) == set.word(0, first))
        };
        if is_even { (first..end).take_while(is_full).count() } else { 0 }
    }
}

// SAFETY: each id comes once, and `EntitiesRes` is `Sync`.
unsafe impl Sets for Join {
    type Store = World;
    type Set = Set;
    /// The id of a live entity.
    type Handle = usize;

    const EMPTY: Set = Set::EMPTY;

    fn new(_: &World, _: &Selection<World>) -> Result<Self, Error> {
        Ok(Self::Ours(&[]))
    }

    #[inline]
    fn open(world: &World, term: &Term<World>) -> Set {
        if term.access == Some(Access::Write) {
            (term.ty.key.write)(world)
        } else {
            (term.ty.key.read)(world)
        }
    }

    /// In words.
    #[inline]
    fn extent(set: &Set) -> usize {
        set.layers[0].len()
    }

    #[inline(always)]
    unsafe fn find<T>(set: &Set, id: usize) -> Option<NonNull<T>> {
        // SAFETY: the set is open, and reaches each id in its mask.
        unsafe { set.has(id).then(|| set.values.cast().add(id)) }
    }

    #[inline]
    fn plan(&mut self, world: &World, _: &OpenSets<Self>) {
        *self = match world.try_fetch::<Generations>() {
            Some(generations) => Self::Ours(generations.0.as_slice()),
            None => Self::Hosts(&*world.entities()),
        };
    }

    #[inline(always)]
    unsafe fn handle(&self, entity: Entity) -> Option<usize> {
        let id = to_native(entity)?.id() as usize;
        // SAFETY: the sets are open. An id that is not in use is in none of them.
        (unsafe { self.entity(Start::NOWHERE, id) } == entity).then_some(id)
    }

    /// A stretch's row is its first id.
    #[inline(always)]
    unsafe fn entity(&self, start: Start, offset: usize) -> Entity {
        // SAFETY: the sets are open.
        unsafe {
            match *self {
                Self::Ours(generations) => generations::handle(&*generations, start.row + offset),
                Self::Hosts(entities) => (*entities).entity((start.row + offset) as u32).into(),
            }
        }
    }

    #[inline]
    unsafe fn start_at(&self, _: &OpenSets<Self>, id: usize) -> Start {
        Start { row: id, ..Start::NOWHERE }
    }

    #[inline]
    fn seat(start: Start) -> Option<Seat> {
        Some(Seat { table: 0, row: start.row })
    }

    /// The cursor's row is the next id.
    #[inline(always)]
    unsafe fn scan<P: Pointers>(
        &self,
        sets: &OpenSets<Self>,
        cursor: Cursor,
        mut visit: impl FnMut(Stretch<P>, Cursor) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let (mut place, mut unseen) = (cursor.row / BITS, usize::MAX << (cursor.row % BITS));
        let end = Self::extent(&sets.leader);
        // SAFETY: the sets are open, and only matches become stretches.
        unsafe {
            let stretch = |id, len| {
                let pointers = P::fetch(&Row::<P>(sets, id, PhantomData), 0).unwrap_unchecked();
                Stretch { pointers, start: Start { row: id, ..Start::NOWHERE }, len }
            };
            while place < end {
                let mut bits = matches::<P>(sets, 0, place) & std::mem::replace(&mut unseen, usize::MAX);
                if bits == usize::MAX
                    && let words @ 1.. = full_words::<P>(sets, place, end)
                {
                    visit(
                        stretch(place * BITS, words * BITS),
                        Cursor { table: 0, row: (place + words) * BITS },
                    )?;
                    place += words;
                    continue;
                }
                let is_barren = bits == 0;
                while bits != 0 {
                    let id = place * BITS + bits.trailing_zeros() as usize;
                    bits &= bits - 1;
                    visit(stretch(id, 1), Cursor { table: 0, row: id + 1 })?;
                }
                place += 1;
                while is_barren && place < end {
                    match matches::<P>(sets, 1, place / BITS) >> (place % BITS) {
                        0 => place += BITS - place % BITS,
                        ahead => {
                            place += ahead.trailing_zeros() as usize;
                            break;
                        }
                    }
                }
            }
        }
        ControlFlow::Continue(())
    }
}
