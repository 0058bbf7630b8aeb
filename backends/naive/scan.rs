//! Queries and loops on the naive design: test each entity's mask, then look its components up.

use std::ptr::NonNull;

use super::{
    order::Permutation,
    store::{Bit, Record, Records},
};
use crate::{
    backend::{Cursor, EntityPointer, Library, ListedIds, Location, OpenSets, Pointers, Sets, Stretch, Term},
    types::Entity,
};

pub struct Scan;

#[derive(Clone, Copy)]
pub struct Listing<'w> {
    store: &'w Records,
    order: Option<Permutation>,
    /// `None` if nothing can match.
    test: Option<Test>,
}

impl Listing<'_> {
    #[inline(always)]
    fn location(self, row: usize) -> Location {
        Location { handles: self.store.entities().as_ptr().cast(), table: 0, row }
    }
}

/// What a match has in one word of its mask.
#[derive(Clone, Copy)]
struct Test {
    word: usize,
    required: u64,
    excluded: u64,
    /// Whether an entity that passes has passed all the filters.
    covers_filters: bool,
}

impl Test {
    /// `None` if nothing can match.
    fn of(sets: &OpenSets<'_, Scan>) -> Option<Self> {
        let word = Some(sets.leader).filter(|bit| *bit != Bit::NONE)?.word();
        let join = |bits, bit: &Bit| if bit.word() == word { bits | bit.mask() } else { bits };
        let (required, excluded) = sets.required_and_excluded();
        let data = sets.required_data::<EntityPointer>();
        let (required, excluded) = (data.chain(required).fold(0, join), excluded.iter().fold(0, join));
        let covers_filters = !sets.has_choices() && sets.filters.iter().all(|bit| bit.word() == word);
        (required & excluded == 0).then_some(Self { word, required, excluded, covers_filters })
    }

    /// The next place in the visit order whose entity passes, and that entity's row.
    #[inline]
    fn next(self, masks: &[u64], order: Option<Permutation>, from: usize) -> Option<(usize, usize)> {
        let passes = |mask: &u64| mask & (self.required | self.excluded) == self.required;
        match order {
            None => masks[from..].iter().position(passes).map(|skipped| (from + skipped, from + skipped)),
            Some(order) => (from..order.len())
                .map(|place| (place, order.at(place)))
                .find(|(_, row)| masks.get(*row).is_some_and(passes)),
        }
    }
}

// SAFETY: a permutation has each row once, and only `list` writes to the store.
unsafe impl Sets for Scan {
    type Store = Records;
    type Set<'w> = Bit;
    type Listing<'w> = Listing<'w>;
    type Handle<'w> = &'w Record;
    type Ids<'w> = ListedIds;
    type Union = ();

    fn empty<'w>() -> Self::Set<'w> {
        Bit::NONE
    }

    unsafe fn open<'w>(store: <Records as Library>::Cell<'w>, term: &Term<Records>) -> Self::Set<'w> {
        store.bit(term.ty.id).unwrap_or(Bit::NONE)
    }

    unsafe fn list<'w>(
        store: <Records as Library>::Cell<'w>,
        sets: &OpenSets<'w, Self>,
    ) -> Self::Listing<'w> {
        let (order, state) =
            store.shuffle.get().map(|state| Permutation::draw(state, store.entities().len())).unzip();
        store.shuffle.set(state);
        Listing { store, order, test: Test::of(sets) }
    }

    /// Every scan goes through all entities.
    fn extent(bit: &Bit) -> usize {
        usize::from(*bit != Bit::NONE)
    }

    #[inline(always)]
    fn ids(_: Self::Listing<'_>) -> Self::Ids<'_> {
        ListedIds
    }

    #[inline]
    fn handle(world: Self::Listing<'_>, entity: Entity) -> Option<Self::Handle<'_>> {
        world.store.record(entity)
    }

    #[inline(always)]
    unsafe fn find<'w>(bit: &Self::Set<'w>, record: Self::Handle<'w>, _: usize) -> Option<NonNull<u8>> {
        Some(record.value(*bit)?.cast())
    }

    fn location<'w>(world: Self::Listing<'w>, _: &OpenSets<'w, Self>, record: Self::Handle<'w>) -> Location {
        world.location(record.row)
    }

    #[inline(always)]
    unsafe fn pointers<'w, P: Pointers>(
        world: Self::Listing<'w>,
        sets: &OpenSets<'w, Self>,
        location: Location,
    ) -> P {
        let record = world.store.record(world.store.entities()[location.row]).expect("it is listed");
        // SAFETY: the pointers suit the sets.
        unsafe { sets.fetch(record, false) }.expect("it is a match")
    }

    /// The cursor has the next place in the visit order.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn next<'w, P: Pointers>(
        world: Self::Listing<'w>,
        sets: &OpenSets<'w, Self>,
        cursor: &mut Cursor,
    ) -> Option<Stretch<P>> {
        let (Listing { store, order, .. }, test) = (world, world.test?);
        loop {
            let (place, row) = test.next(store.masks(test.word), order, cursor.row)?;
            cursor.row = place + 1;
            let record = store.record(store.entities()[row]).expect("it is listed");
            // SAFETY: the pointers suit the sets.
            if let Some(pointers) = unsafe { sets.fetch(record, !test.covers_filters) } {
                return Some(Stretch { pointers, start: world.location(row), len: 1 });
            }
        }
    }
}
