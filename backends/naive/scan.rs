//! Queries and loops on the naive design: test each entity's mask, then look its components up.

use std::{ops::ControlFlow, ptr, ptr::NonNull};

use super::{
    order::Permutation,
    store::{Bit, Record, Records},
};
use crate::{
    backend::{Cursor, OpenSets, Pointers, Selection, Sets, Start, Stretch, Term},
    types::{Entity, Error},
};

pub struct Scan {
    order: Option<Permutation>,
    /// It dangles between runs.
    store: *const Records,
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
    #[inline]
    fn of<P: Pointers>(sets: &OpenSets<Scan>) -> Option<Self> {
        let word = Some(sets.leader).filter(|bit| *bit != Bit::NONE)?.word();
        let join = |bits, bit: &Bit| if bit.word() == word { bits | bit.mask() } else { bits };
        let (required, excluded) = sets.required_and_excluded();
        let data = (0..P::TERMS).filter(|term| P::OPTIONAL >> term & 1 == 0).map(|term| &sets.data[term]);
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

// SAFETY: a permutation has each row once, and `entity` only reads the list of entities.
unsafe impl Sets for Scan {
    type Store = Records;
    type Set = Bit;
    type Handle = NonNull<Record>;

    const EMPTY: Bit = Bit::NONE;

    fn new(_: &Records, _: &Selection<Records>) -> Result<Self, Error> {
        Ok(Self { order: None, store: ptr::null() })
    }

    fn open(store: &Records, term: &Term<Records>) -> Bit {
        store.bit(term.ty.id).unwrap_or(Bit::NONE)
    }

    /// Every scan goes through all entities.
    fn extent(bit: &Bit) -> usize {
        usize::from(*bit != Bit::NONE)
    }

    #[inline(always)]
    unsafe fn find<T>(bit: &Bit, record: NonNull<Record>) -> Option<NonNull<T>> {
        // SAFETY: the sets are open.
        Some(unsafe { record.as_ref() }.value(*bit)?.cast())
    }

    fn plan(&mut self, store: &Records, _: &OpenSets<Self>) {
        let (order, state) =
            store.shuffle.get().map(|state| Permutation::draw(state, store.entities().len())).unzip();
        store.shuffle.set(state);
        *self = Self { order, store };
    }

    #[inline]
    unsafe fn handle(&self, entity: Entity) -> Option<NonNull<Record>> {
        // SAFETY: the sets are open.
        unsafe { &*self.store }.record(entity).map(NonNull::from)
    }

    unsafe fn start_at(&self, _: &OpenSets<Self>, record: NonNull<Record>) -> Start {
        // SAFETY: the sets are open.
        let (row, entities) = unsafe { (record.as_ref().row, (*self.store).entities()) };
        Start { handles: ptr::from_ref(&entities[row]).cast(), table: 0, row }
    }

    #[inline(always)]
    unsafe fn scan<P: Pointers>(
        &self,
        sets: &OpenSets<Self>,
        cursor: Cursor,
        mut visit: impl FnMut(Stretch<P>, Cursor) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let Some(test) = Test::of::<P>(sets) else { return ControlFlow::Continue(()) };
        // SAFETY: the sets are open.
        unsafe {
            let (store, order, mut place) = (&*self.store, self.order, cursor.row);
            let (masks, entities) = (store.masks(test.word), store.entities());
            while let Some((found, row)) = test.next(masks, order, place) {
                place = found + 1;
                let record = store.record(entities[row]).expect("it is listed");
                if let Some(pointers) = sets.fetch(record.into(), !test.covers_filters) {
                    let start = Start { handles: ptr::from_ref(&entities[row]).cast(), ..Start::NOWHERE };
                    visit(Stretch { pointers, start, len: 1 }, Cursor { table: 0, row: place })?;
                }
            }
        }
        ControlFlow::Continue(())
    }
}
