//! `Query` on hecs: a `PreparedView` for lookups, and the matching archetypes for iteration.

use std::{
    any::TypeId,
    marker::PhantomData,
    mem::{self, MaybeUninit},
    ptr,
};

use hecs::{Archetype, EntityMeta, PreparedQuery, PreparedView};

use super::{
    Hecs,
    archetypes::{Matches, Places, entity_at, generations},
    native::to_native,
};
use crate::{
    Entity, Error,
    query::{Chunk, Columns, Cursor, Term, View},
};

pub struct HecsView<C: Columns> {
    query: PreparedQuery<Row<C>>,
    matches: Matches,
    // These three borrow the world, and `lookup` also `query`. They dangle between runs.
    lookup: MaybeUninit<PreparedView<'static, Row<C>>>,
    world: *const hecs::World,
    generations: *const [EntityMeta],
}

// SAFETY: the pointers are read only after a `refresh`, on the thread that then has the world.
unsafe impl<C: Columns> Send for HecsView<C> {}

// SAFETY: an entity is in one archetype, and `refresh` takes every pointer anew.
unsafe impl<C: Columns> View<Hecs, C> for HecsView<C> {
    fn new(_: &hecs::World, _: &[Term]) -> Result<Self, Error> {
        Ok(Self {
            query: PreparedQuery::new(),
            matches: Matches::default(),
            lookup: MaybeUninit::uninit(),
            world: ptr::null(),
            generations: &[],
        })
    }

    #[inline]
    unsafe fn refresh(&mut self, world: &hecs::World) {
        self.matches.update(world, Places::find::<C>);
        self.world = world;
        if C::WANTS_ENTITY {
            self.generations = generations(world, &self.matches);
        }
        let mut borrow = self.query.query(world);
        // SAFETY: the view refers to the world and to the heap part of `self.query`, not to
        // `borrow`, which holds no locks for a `Row`.
        self.lookup
            .write(unsafe { mem::transmute::<PreparedView<'_, _>, PreparedView<'static, _>>(borrow.view()) });
    }

    #[inline(always)]
    unsafe fn locate(&self, entity: Entity, _: bool) -> Option<C> {
        // SAFETY: the view is refreshed. Free and reserved slots point to the empty archetype,
        // which no query with a required component matches.
        unsafe { self.lookup.assume_init_ref().get_unchecked(to_native(entity)?) }
    }

    #[inline]
    unsafe fn next_chunk(&self, cursor: &mut Cursor, _: bool) -> Option<Chunk<C>> {
        let (index, places) = self.matches.archetypes.get(cursor.table)?;
        cursor.table += 1;
        // SAFETY: the view is refreshed, and the places are this archetype's.
        unsafe {
            let archetype = (*self.world).archetypes().nth(*index)?;
            let ids = archetype.ids();
            Some(Chunk { columns: places.columns(archetype), entities: ids.as_ptr().cast(), len: ids.len() })
        }
    }

    #[inline(always)]
    unsafe fn entity(&self, entities: *const (), row: usize) -> Entity {
        // SAFETY: the view is refreshed, and `next_chunk` gave an archetype's ids.
        unsafe { entity_at(entities.cast(), &*self.generations, row) }
    }
}

/// The hecs query whose item is the row of `C`.
struct Row<C>(PhantomData<C>);

#[derive(Clone)]
struct RowFetch<C>(C);

impl<C: Columns> hecs::Query for Row<C> {
    type Item<'a> = C;
    type Fetch = RowFetch<C>;

    #[inline(always)]
    unsafe fn get<'a>(_: &[EntityMeta], fetch: &RowFetch<C>, row: usize) -> Self::Item<'a> {
        // SAFETY: hecs passes a row of the fetch's archetype.
        unsafe { fetch.0.at(row) }
    }
}

// SAFETY: the item is raw pointers, so hecs has no borrow to track; polyecs has checked aliasing.
unsafe impl<C: Columns> hecs::Fetch for RowFetch<C> {
    type State = Places;

    fn dangling() -> Self {
        Self(C::DANGLING)
    }

    fn access(archetype: &Archetype) -> Option<hecs::Access> {
        Self::prepare(archetype).map(|_| hecs::Access::Iterate)
    }

    fn prepare(archetype: &Archetype) -> Option<Places> {
        Places::find::<C>(archetype)
    }

    #[inline]
    fn execute(archetype: &Archetype, places: Places) -> Self {
        // SAFETY: hecs passes what `prepare` gave for this archetype.
        Self(unsafe { places.columns(archetype) })
    }

    fn borrow(_: &Archetype, _: Places) {}
    fn release(_: &Archetype, _: Places) {}
    fn for_each_borrow(_: impl FnMut(TypeId, bool)) {}
}
