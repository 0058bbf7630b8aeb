//! legion's archetypes as tables.

use std::{mem, ptr::NonNull};

use legion::{
    EntityStore, World,
    storage::{Archetype, ArchetypeIndex, ComponentIndex},
};

use super::{archetypes, native::to_native};
use crate::{
    backend::{Access, Library, ListedIds, Selection, Tables, Term},
    types::{Entity, Error},
};

pub struct Archetypes;

type Listing<'w> = (&'w World, &'w [Archetype]);

// SAFETY: an entity is in one archetype, and legion only ever appends those. Its handles have the bits of ours.
unsafe impl Tables for Archetypes {
    type Store = World;
    type Listing<'w> = Listing<'w>;
    /// legion finds a column by its type and its archetype.
    type Place = ();
    type Column = NonNull<u8>;
    type Ids<'w> = ListedIds;

    fn new(_: &World, _: &Selection<World>) -> Result<Self, Error> {
        Ok(Self)
    }

    unsafe fn list<'w>(&mut self, world: <World as Library>::Cell<'w>) -> (Listing<'w>, usize) {
        let all = archetypes(world);
        ((world, all), all.len())
    }

    fn place(&self, (_, all): Listing<'_>, table: usize, term: &Term<World>) -> Option<()> {
        all[table].layout().has_component_by_id((term.ty.key)()).then_some(())
    }

    #[inline]
    fn len(&self, (_, all): Listing<'_>, table: usize) -> usize {
        all[table].entities().len()
    }

    unsafe fn column(
        &self,
        (world, _): Listing<'_>,
        table: usize,
        (): (),
        term: &Term<World>,
    ) -> NonNull<u8> {
        let index = ArchetypeIndex(table as u32);
        let first = world.components().get((term.ty.key)()).and_then(|storage| match term.access {
            // SAFETY: the query may write this column. This also bumps its version, for `maybe_changed`.
            Some(Access::Write) => Some(unsafe { storage.get_mut_raw(index) }?.0),
            _ => Some(storage.get_raw(index)?.0.cast_mut()),
        });
        first.and_then(NonNull::new).expect("the archetype has the component")
    }

    #[inline]
    fn handles(&self, (_, all): Listing<'_>, table: usize) -> *const () {
        all[table].entities().as_ptr().cast()
    }

    #[inline(always)]
    fn ids(_: Self::Listing<'_>) -> Self::Ids<'_> {
        ListedIds
    }

    #[inline]
    fn locate(&self, (world, _): Listing<'_>, entity: Entity) -> Option<(usize, usize)> {
        let location = world.entry_ref(to_native(entity)).ok()?.location();
        // SAFETY: the index has one field, the row, and `transmute` checks that it has no room for more.
        let row = unsafe { mem::transmute::<ComponentIndex, usize>(location.component()) };
        Some((location.archetype().0 as usize, row))
    }
}
