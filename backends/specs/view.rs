//! Queries and loops on specs: its join of bit sets, a word at a time, so that whole words become runs.

use std::{ops::ControlFlow, ptr, ptr::NonNull};

use specs::{BitSet, World, WorldExt, world::EntitiesRes};

use super::{
    Specs,
    native::to_native,
    storages::{OPENERS, Open, Opened},
};
use crate::{
    Entity, Error,
    query::{Access, Chunk, Columns, Cursor, MAX_TERMS, Table, Term, View},
    system::scan::Scan,
};

const BITS: usize = BitSet::BITS_PER_USIZE;

pub struct SpecsView {
    /// Those with data come first.
    terms: Vec<(Term, Open)>,
    // These borrow the world, and dangle between runs.
    data: [Opened; MAX_TERMS],
    /// Each with whether an entity must be in it.
    filters: Vec<(Opened, bool)>,
    entities: *const EntitiesRes,
    /// No match is in a later word.
    words: usize,
}

// SAFETY: the pointers are read only after a `refresh`, on the thread that then has the world.
unsafe impl Send for SpecsView {}

/// A matching entity's id.
struct Row<'a, C>(&'a SpecsView, usize, std::marker::PhantomData<C>);

impl<C: Columns> Table for Row<'_, C> {
    #[inline(always)]
    unsafe fn column<T: Send + Sync + 'static>(&self, term: usize, _: Access) -> Option<NonNull<T>> {
        let (storage, id) = (&self.0.data[term], self.1);
        // SAFETY: the view is refreshed, and the storage is that of `T` and reaches each id in its mask.
        unsafe {
            let is_present =
                C::OPTIONAL >> term & 1 == 0 || storage.word(0, id / BITS) >> (id % BITS) & 1 == 1;
            is_present.then(|| storage.values.cast::<T>().add(id))
        }
    }
}

// In all of these, the view must be refreshed for the columns `C`.
impl SpecsView {
    /// The bits that all required components have in a word of a layer.
    #[inline(always)]
    unsafe fn required<C: Columns>(&self, layer: usize, place: usize) -> usize {
        let required = (0..C::TERMS).filter(|term| C::OPTIONAL >> term & 1 == 0);
        // SAFETY: the view is refreshed.
        required.fold(usize::MAX, |bits, term| bits & unsafe { self.data[term].word(layer, place) })
    }

    /// In layer 0 the matches, and in layer 1 the words that may hold some.
    #[inline(always)]
    unsafe fn matches<C: Columns>(&self, layer: usize, place: usize) -> usize {
        // SAFETY: the view is refreshed.
        unsafe {
            self.filters.iter().fold(self.required::<C>(layer, place), |bits, (storage, wanted)| {
                match (wanted, layer) {
                    (true, _) => bits & storage.word(layer, place),
                    (false, 0) => bits & !storage.word(layer, place),
                    (false, _) => bits,
                }
            })
        }
    }

    /// The number of words from `first` on in which every entity matches, with the same optional components.
    #[inline(never)]
    unsafe fn full_words<C: Columns>(&self, first: usize) -> usize {
        // SAFETY: the view is refreshed.
        unsafe {
            let optional =
                || (0..C::TERMS).filter(|term| C::OPTIONAL >> term & 1 == 1).map(|term| &self.data[term]);
            let is_even = optional().all(|storage| [0, usize::MAX].contains(&storage.word(0, first)));
            let is_full = |place: &usize| {
                self.matches::<C>(0, *place) == usize::MAX
                    && optional().all(|storage| storage.word(0, *place) == storage.word(0, first))
            };
            if is_even { (first..self.words).take_while(is_full).count() } else { 0 }
        }
    }

    #[inline(always)]
    unsafe fn chunk<C: Columns>(&self, id: usize, len: usize) -> Chunk<C> {
        // SAFETY: the callers pass a match.
        let columns = unsafe { C::fetch(&Row::<C>(self, id, std::marker::PhantomData), 0) };
        Chunk { columns, entities: ptr::without_provenance(id), len }
    }
}

// SAFETY: each id comes once, and `refresh` takes every pointer anew.
unsafe impl<C: Columns> View<Specs, C> for SpecsView {
    fn new(_: &World, terms: &[Term]) -> Result<Self, Error> {
        let open = |term: &Term| {
            OPENERS.get(term.id).expect("met before its query")[usize::from(term.access == Access::Write)]
        };
        Ok(Self {
            terms: terms.iter().map(|term| (*term, open(term))).collect(),
            data: [Opened::EMPTY; MAX_TERMS],
            filters: Vec::with_capacity(terms.len() - C::TERMS),
            entities: ptr::null(),
            words: 0,
        })
    }

    unsafe fn refresh(&mut self, world: &World) {
        self.filters.clear();
        (self.entities, self.words) = (&*world.entities(), usize::MAX);
        for (place, (term, open)) in self.terms.iter().enumerate() {
            let storage = open(world).unwrap_or(Opened::EMPTY);
            match term.access {
                Access::Filter => self.filters.push((storage, !term.optional)),
                _ => self.data[place] = storage,
            }
            if !term.optional {
                self.words = self.words.min(storage.layers[0].len());
            }
        }
    }

    #[inline(always)]
    unsafe fn locate(&self, entity: Entity, _: bool) -> Option<C> {
        let entity = to_native(entity)?;
        let id = entity.id() as usize;
        // SAFETY: the view is refreshed.
        unsafe {
            let is_match =
                self.required::<C>(0, id / BITS) >> (id % BITS) & 1 == 1 && (*self.entities).is_alive(entity);
            is_match.then(|| self.chunk::<C>(id, 1).columns)
        }
    }

    #[inline]
    unsafe fn next_chunk(&self, cursor: &mut Cursor, _: bool) -> Option<Chunk<C>> {
        // SAFETY: passed on to the caller.
        unsafe { self.scan_one(cursor) }
    }

    /// A chunk's `entities` is its first id.
    #[inline(always)]
    unsafe fn entity(&self, entities: *const (), row: usize) -> Entity {
        // SAFETY: the view is refreshed.
        unsafe { &*self.entities }.entity((entities.addr() + row) as u32).into()
    }
}

// SAFETY: as above. `EntitiesRes` is `Sync`.
unsafe impl<C: Columns> Scan<Specs, C> for SpecsView {
    /// The cursor's `row` is the next id.
    #[inline(always)]
    unsafe fn scan(
        &self,
        cursor: Cursor,
        mut visit: impl FnMut(Chunk<C>, Cursor) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let (mut place, mut unseen) = (cursor.row / BITS, usize::MAX << (cursor.row % BITS));
        while place < self.words {
            // SAFETY: the view is refreshed, and only matches become chunks.
            unsafe {
                let mut bits = self.matches::<C>(0, place) & std::mem::replace(&mut unseen, usize::MAX);
                if bits == usize::MAX
                    && let words @ 1.. = self.full_words::<C>(place)
                {
                    let run = self.chunk(place * BITS, words * BITS);
                    place += words;
                    visit(run, Cursor { table: 0, row: place * BITS })?;
                    continue;
                }
                let is_barren = bits == 0;
                while bits != 0 {
                    let id = place * BITS + bits.trailing_zeros() as usize;
                    bits &= bits - 1;
                    visit(self.chunk(id, 1), Cursor { table: 0, row: id + 1 })?;
                }
                place += 1;
                while is_barren && place < self.words {
                    match self.matches::<C>(1, place / BITS) >> (place % BITS) {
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
