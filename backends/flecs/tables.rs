//! The results of a cached query as tables. flecs deletes tables and splits them where a component is
//! toggled off, so they are listed on each run. That way users never hold its iterator, which must not leak.

use std::ptr::NonNull;

use flecs_ecs::sys;

use super::{FlecsWorld, query::Compiled, world::Raw};
use crate::{
    backend::{Library, ListedIds, MAX_TERMS, Presence, Selection, Tables, Term},
    types::{Entity, Error},
};

pub struct Matched {
    compiled: Option<Compiled>,
    /// Of each data term.
    sizes: Vec<usize>,
    /// The id of each filter inside an `Or`, if the world has met its type.
    alternatives: Vec<Option<u64>>,
    // Each `list` fills these two anew.
    results: Vec<Found>,
    /// Each result's table and first row, sorted, with its length and its number.
    starts: Vec<((*mut sys::ecs_table_t, usize), usize, usize)>,
}

struct Found {
    table: *mut sys::ecs_table_t,
    entities: *const [Entity],
    columns: [Option<NonNull<u8>>; MAX_TERMS],
    toggled_off: Vec<usize>,
}

// SAFETY: a query without wildcards yields each row once, and `list` takes every pointer anew.
unsafe impl Tables for Matched {
    type Store = FlecsWorld;
    type Listing<'w> = Raw<'w>;
    type Place = ();
    type Column = NonNull<u8>;
    type Ids<'w> = ListedIds;

    const KEEPS_NUMBERS: bool = false;

    fn new(store: &FlecsWorld, selection: &Selection<FlecsWorld>) -> Result<Self, Error> {
        let id_in_tables = |term: &Term<FlecsWorld>| match store.known_id(&term.ty.key) {
            Some(id) if store.raw().is_sparse(id) => {
                Err(term.ty.unsupported("it is stored sparsely, so no `Or` can name it"))
            }
            id => Ok(id),
        };
        Ok(Self {
            alternatives: selection.alternatives.iter().map(id_in_tables).collect::<Result<_, _>>()?,
            compiled: Compiled::new(store, selection)?,
            sizes: selection.data.iter().map(|term| term.ty.size).collect(),
            results: Vec::new(),
            starts: Vec::new(),
        })
    }

    unsafe fn list<'w>(&mut self, store: <FlecsWorld as Library>::Cell<'w>) -> (Raw<'w>, usize) {
        self.results.clear();
        self.starts.clear();
        let Some(compiled) = &self.compiled else { return (store.raw(), 0) };
        // SAFETY: the caller promises the world of `new`.
        let mut results = unsafe { compiled.results(store.raw()) };
        while results.advance() {
            let mut columns = [None; MAX_TERMS];
            self.sizes
                .iter()
                .enumerate()
                .for_each(|(term, size)| columns[term] = results.column(term, *size));
            self.starts.push((results.start(), results.entities().len(), self.results.len()));
            self.results.push(Found {
                table: results.start().0,
                entities: results.entities(),
                columns,
                toggled_off: results.toggled_off(),
            });
        }
        self.starts.sort_unstable();
        (store.raw(), self.results.len())
    }

    #[inline]
    fn place(&self, world: Raw<'_>, table: usize, term: &Term<FlecsWorld>) -> Option<()> {
        let found = &self.results[table];
        let has = match (term.access, term.presence) {
            (Some(_), _) => found.columns[term.number].is_some(),
            (None, Presence::Optional) => {
                self.alternatives[term.number].is_some_and(|id| world.ids_of(found.table).contains(&id))
                    && !found.toggled_off.contains(&term.number)
            }
            // flecs has matched these.
            (None, presence) => presence == Presence::Required,
        };
        has.then_some(())
    }

    #[inline]
    fn len(&self, _: Raw<'_>, table: usize) -> usize {
        self.results[table].entities.len()
    }

    #[inline]
    unsafe fn column(&self, _: Raw<'_>, table: usize, (): (), term: &Term<FlecsWorld>) -> NonNull<u8> {
        self.results[table].columns[term.number].expect("it has a place")
    }

    /// Each query numbers its results for itself, but an entity's handle is at one address.
    #[inline]
    fn shared_rank(&self, table: usize) -> (usize, usize) {
        (0, self.results[table].entities.addr() / size_of::<Entity>())
    }

    #[inline]
    fn handles(&self, _: Raw<'_>, table: usize) -> *const () {
        self.results[table].entities.cast()
    }

    #[inline(always)]
    fn ids(_: Self::Listing<'_>) -> Self::Ids<'_> {
        ListedIds
    }

    #[inline(always)]
    fn locate(&self, world: Raw<'_>, entity: Entity) -> Option<(usize, usize)> {
        let record = world.record(entity)?;
        let row = (record.row & sys::ECS_ROW_MASK) as usize;
        let after = self.starts.partition_point(|(start, ..)| *start <= (record.table, row));
        let ((table, first), len, number) = *self.starts[..after].last()?;
        (table == record.table && row - first < len).then(|| (number, row - first))
    }
}
