//! Queries and loops on boxed archetypes: down the columns of pointers, and through each.

use std::{
    any::TypeId,
    mem::{self, MaybeUninit},
    ops::ControlFlow,
    ptr::{self, NonNull},
};

use hecs::{Archetype, EntityMeta, PreparedQuery, PreparedView};

use super::{Boxed, KINDS, Kind, handle, to_native};
use crate::{
    Entity, Error,
    query::{Access, Chunk, Columns, Cursor, MAX_TERMS, Table, Term, View},
    system::scan::Scan,
};

/// One archetype's column of boxes for each term.
type Boxes = [Option<NonNull<NonNull<u8>>>; MAX_TERMS];

pub struct BoxedView {
    /// Those with data come first.
    terms: Vec<(Term, Kind)>,
    /// The indices of the matching archetypes.
    matches: Vec<usize>,
    places: PreparedQuery<Place>,
    // These borrow the world, and `lookup` also `places`. They dangle between runs.
    /// By archetype index; `None` where it does not match or is empty.
    tables: Vec<Option<(Boxes, *const [u32])>>,
    lookup: MaybeUninit<PreparedView<'static, Place>>,
    first_archetype: *const Archetype,
    world: *const hecs::World,
}

// SAFETY: the pointers are read only after a `refresh`, on the thread that then has the world.
unsafe impl Send for BoxedView {}

impl Table for (&Boxes, usize) {
    #[inline(always)]
    unsafe fn column<T: Send + Sync + 'static>(&self, term: usize, _: Access) -> Option<NonNull<T>> {
        // SAFETY: the column has this row, and a `Box<T>` is a pointer to its `T`.
        Some(unsafe { self.0[term]?.add(self.1).read() }.cast())
    }
}

// SAFETY: an entity is in one archetype, and `refresh` takes every pointer anew.
unsafe impl<C: Columns> View<Boxed, C> for BoxedView {
    fn new(_: &hecs::World, terms: &[Term]) -> Result<Self, Error> {
        Ok(Self {
            terms: terms
                .iter()
                .map(|term| (*term, KINDS.get(term.id).expect("met before its query")))
                .collect(),
            matches: Vec::new(),
            places: PreparedQuery::new(),
            tables: Vec::new(),
            lookup: MaybeUninit::uninit(),
            first_archetype: ptr::null(),
            world: ptr::null(),
        })
    }

    unsafe fn refresh(&mut self, world: &hecs::World) {
        // hecs only ever appends archetypes.
        for (index, archetype) in world.archetypes().enumerate().skip(self.tables.len()) {
            let is_met = |(term, kind): &(Term, Kind)| match (term.access, term.optional) {
                (Access::Filter, true) => !archetype.has_dynamic(kind.boxed),
                (_, optional) => optional || archetype.has_dynamic(kind.boxed),
            };
            self.matches.extend(self.terms.iter().all(is_met).then_some(index));
            self.tables.push(None);
        }
        for &index in &self.matches {
            let archetype = world.archetypes().nth(index).filter(|archetype| !archetype.is_empty());
            self.tables[index] = archetype.map(|archetype| {
                let column =
                    |term: usize| (term < C::TERMS).then(|| (self.terms[term].1.column)(archetype)).flatten();
                (std::array::from_fn(column), ptr::from_ref(archetype.ids()))
            });
        }

        (self.world, self.first_archetype) =
            (world, world.archetypes().next().expect("that without components"));
        let mut borrow = self.places.query(world);
        // SAFETY: the view refers to the world and to the heap part of `self.places`, not to `borrow`,
        // which holds no locks for a `Place`.
        self.lookup
            .write(unsafe { mem::transmute::<PreparedView<'_, _>, PreparedView<'static, _>>(borrow.view()) });
    }

    #[inline(always)]
    unsafe fn locate(&self, entity: Entity, _: bool) -> Option<C> {
        // SAFETY: the view is refreshed, and hecs keeps its archetypes in one vector. Free and reserved
        // slots point to the empty archetype, which never matches.
        unsafe {
            let (archetype, row) = self.lookup.assume_init_ref().get_unchecked(to_native(entity)?)?;
            let index = (archetype.addr() - self.first_archetype.addr()) / size_of::<Archetype>();
            Some(C::fetch(&(&self.tables[index].as_ref()?.0, row), 0))
        }
    }

    #[inline]
    unsafe fn next_chunk(&self, cursor: &mut Cursor, _: bool) -> Option<Chunk<C>> {
        // SAFETY: passed on to the caller.
        unsafe { self.scan_one(cursor) }
    }

    #[inline(always)]
    unsafe fn entity(&self, entities: *const (), _: usize) -> Entity {
        // SAFETY: the view is refreshed, and a chunk points to its one id.
        unsafe { handle(&*self.world, *entities.cast()) }
    }
}

// SAFETY: as above. hecs's world is `Sync`.
unsafe impl<C: Columns> Scan<Boxed, C> for BoxedView {
    #[inline(always)]
    unsafe fn scan(
        &self,
        mut cursor: Cursor,
        mut visit: impl FnMut(Chunk<C>, Cursor) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        for (table, index) in self.matches.iter().enumerate().skip(cursor.table) {
            let first = mem::take(&mut cursor.row);
            let Some((boxes, ids)) = self.tables[*index] else { continue };
            for row in first..ids.len() {
                // SAFETY: the view is refreshed, and the archetype matches and has this row.
                let (columns, id) = unsafe { (C::fetch(&(&boxes, row), 0), ids.cast::<u32>().add(row)) };
                visit(Chunk { columns, entities: id.cast(), len: 1 }, Cursor { table, row: row + 1 })?;
            }
        }
        ControlFlow::Continue(())
    }
}

/// The hecs query whose item is where an entity is: its archetype and its row.
#[derive(Clone)]
struct Place(*const Archetype);

impl hecs::Query for Place {
    type Item<'a> = (*const Archetype, usize);
    type Fetch = Self;

    #[inline(always)]
    unsafe fn get<'a>(_: &[EntityMeta], fetch: &Self, row: usize) -> Self::Item<'a> {
        (fetch.0, row)
    }
}

// SAFETY: it reads no component.
unsafe impl hecs::Fetch for Place {
    type State = ();

    fn dangling() -> Self {
        Self(ptr::null())
    }

    fn access(_: &Archetype) -> Option<hecs::Access> {
        Some(hecs::Access::Iterate)
    }

    fn prepare(_: &Archetype) -> Option<()> {
        Some(())
    }

    fn execute(archetype: &Archetype, (): ()) -> Self {
        Self(archetype)
    }

    fn borrow(_: &Archetype, (): ()) {}
    fn release(_: &Archetype, (): ()) {}
    fn for_each_borrow(_: impl FnMut(TypeId, bool)) {}
}
