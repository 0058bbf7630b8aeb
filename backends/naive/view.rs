//! Queries and loops on the naive design: test each entity's mask, then look its components up.

use std::{ops::ControlFlow, ptr, ptr::NonNull};

use super::{
    Naive,
    order::Permutation,
    store::{Bit, Record, Store},
};
use crate::{
    Entity, Error,
    query::{Access, Chunk, Columns, Cursor, MAX_TERMS, Table, Term, View},
    system::scan::Scan,
};

/// What a match has in one word of its mask.
#[derive(Clone, Copy)]
struct Test {
    word: usize,
    looked_at: u64,
    expected: u64,
}

pub struct NaiveView {
    /// Those with data come first.
    terms: Vec<Term>,
    /// `None` for a type that the store has never met.
    bits: [Option<Bit>; MAX_TERMS],
    /// Empty if nothing can match.
    tests: Vec<Test>,
    order: Option<Permutation>,
    /// It dangles between runs.
    store: *const Store,
}

// SAFETY: the pointer is read only after a `refresh`, on the thread that then has the store.
unsafe impl Send for NaiveView {}

impl Table for (&NaiveView, &Record) {
    #[inline(always)]
    unsafe fn column<T: Send + Sync + 'static>(&self, term: usize, _: Access) -> Option<NonNull<T>> {
        Some(self.1.value(self.0.bits[term]?)?.cast())
    }
}

impl NaiveView {
    /// `None` if nothing can match.
    fn compile(&mut self, store: &Store) -> Option<()> {
        for (place, term) in self.terms.iter().enumerate() {
            let (bit, is_filter) = (store.bit(term.id), term.access == Access::Filter);
            if !is_filter {
                self.bits[place] = bit;
            }
            if term.optional && (!is_filter || bit.is_none()) {
                continue;
            }
            let (word, mask) = (bit?.word(), bit?.mask());
            if self.tests.iter().all(|test| test.word != word) {
                self.tests.push(Test { word, looked_at: 0, expected: 0 });
            }
            let test = self.tests.iter_mut().find(|test| test.word == word)?;
            let expected = if term.optional { 0 } else { mask };
            // An alias can hide that one type is both required and excluded.
            if test.looked_at & mask != 0 && test.expected & mask != expected {
                return None;
            }
            (test.looked_at, test.expected) = (test.looked_at | mask, test.expected | expected);
        }
        Some(())
    }
}

// SAFETY: a permutation has each row once, and `refresh` takes the pointer anew.
unsafe impl<C: Columns> View<Naive, C> for NaiveView {
    fn new(_: &Store, terms: &[Term]) -> Result<Self, Error> {
        let tests = Vec::with_capacity(terms.len());
        Ok(Self { terms: terms.to_vec(), bits: [None; MAX_TERMS], tests, order: None, store: ptr::null() })
    }

    unsafe fn refresh(&mut self, store: &Store) {
        self.tests.clear();
        if self.compile(store).is_none() {
            self.tests.clear();
        }
        let (order, state) =
            store.shuffle.get().map(|state| Permutation::draw(state, store.entities().len())).unzip();
        store.shuffle.set(state);
        (self.order, self.store) = (order, store);
    }

    #[inline]
    unsafe fn locate(&self, entity: Entity, _: bool) -> Option<C> {
        // SAFETY: the view is refreshed.
        let record = unsafe { &*self.store }.record(entity).filter(|_| !self.tests.is_empty())?;
        let mut required = (0..C::TERMS).filter(|term| C::OPTIONAL >> term & 1 == 0);
        // SAFETY: the entity has every required component.
        required
            .all(|term| self.bits[term].and_then(|bit| record.value(bit)).is_some())
            .then(|| unsafe { C::fetch(&(self, record), 0) })
    }

    #[inline]
    unsafe fn next_chunk(&self, cursor: &mut Cursor, _: bool) -> Option<Chunk<C>> {
        // SAFETY: passed on to the caller.
        unsafe { self.scan_one(cursor) }
    }
}

// SAFETY: as above. `entity` reads the list of entities.
unsafe impl<C: Columns> Scan<Naive, C> for NaiveView {
    #[inline(always)]
    unsafe fn scan(
        &self,
        cursor: Cursor,
        mut visit: impl FnMut(Chunk<C>, Cursor) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let Some((first, others)) = self.tests.split_first() else { return ControlFlow::Continue(()) };
        // SAFETY: the view is refreshed.
        let (store, mut place) = (unsafe { &*self.store }, cursor.row);
        let masks = store.masks(first.word);
        while let Some((found, row)) = next_candidate(masks, *first, self.order, place) {
            place = found + 1;
            if others.iter().all(|test| store.masks(test.word)[row] & test.looked_at == test.expected) {
                let entity = &store.entities()[row];
                // SAFETY: by its mask, the entity has every required component.
                let columns = unsafe { C::fetch(&(self, store.record(*entity).expect("it is listed")), 0) };
                visit(
                    Chunk { columns, entities: ptr::from_ref(entity).cast(), len: 1 },
                    Cursor { table: 0, row: place },
                )?;
            }
        }
        ControlFlow::Continue(())
    }
}

/// The next place in the visit order whose entity passes a test, and that entity's row.
#[inline]
fn next_candidate(
    masks: &[u64],
    test: Test,
    order: Option<Permutation>,
    from: usize,
) -> Option<(usize, usize)> {
    let passes = |mask: &u64| mask & test.looked_at == test.expected;
    match order {
        None => masks[from..].iter().position(passes).map(|skipped| (from + skipped, from + skipped)),
        Some(order) => (from..order.len())
            .map(|place| (place, order.at(place)))
            .find(|(_, row)| masks.get(*row).is_some_and(passes)),
    }
}
