//! legion's archetypes as tables.

use std::{mem, ptr, ptr::NonNull};

use legion::{
    EntityStore, World,
    storage::{Archetype, ArchetypeIndex, ComponentIndex},
};

use super::{archetypes, native::to_native};
use crate::{
    backend::{Access, Selection, Tables, Term},
    types::{Entity, Error},
};

/// Both borrow the world, and dangle between runs.
pub struct Archetypes {
    world: *const World,
    archetypes: *const [Archetype],
}

impl Archetypes {
    /// # Safety
    ///
    /// Must be listed.
    #[inline]
    unsafe fn get(&self, table: usize) -> &Archetype {
        // SAFETY: as the caller promises.
        unsafe { &(*self.archetypes)[table] }
    }
}

// SAFETY: an entity is in one archetype, legion only ever appends those, and `list` takes the pointers anew.
unsafe impl Tables for Archetypes {
    type Store = World;
    /// legion finds a column by its type and its archetype.
    type Place = ();
    type Column = NonNull<u8>;

    unsafe fn new(_: &World, _: &Selection<World>) -> Result<Self, Error> {
        Ok(Self { world: ptr::null(), archetypes: &[] })
    }

    unsafe fn list(&mut self, world: &World) -> usize {
        (self.world, self.archetypes) = (world, archetypes(world));
        self.archetypes.len()
    }

    unsafe fn place(&self, table: usize, term: &Term<World>) -> Option<()> {
        // SAFETY: it is listed.
        unsafe { self.get(table) }.layout().has_component_by_id((term.ty.key.id)()).then_some(())
    }

    #[inline]
    unsafe fn len(&self, table: usize) -> usize {
        // SAFETY: it is listed.
        unsafe { self.get(table) }.entities().len()
    }

    unsafe fn column(&self, table: usize, (): (), term: &Term<World>) -> NonNull<u8> {
        let index = ArchetypeIndex(table as u32);
        // SAFETY: it is listed, and the query may write a mutable column. That also bumps the column's
        // version, for `maybe_changed`.
        let first = unsafe {
            (*self.world).components().get((term.ty.key.id)()).and_then(|storage| match term.access {
                Some(Access::Write) => Some(storage.get_mut_raw(index)?.0),
                _ => Some(storage.get_raw(index)?.0.cast_mut()),
            })
        };
        first.and_then(NonNull::new).expect("the archetype has the component")
    }

    #[inline]
    unsafe fn handles(&self, table: usize, row: usize) -> *const () {
        // SAFETY: it is listed. legion's handle has the bits of ours, as `to_native` relies on.
        unsafe { self.get(table) }.entities()[row..].as_ptr().cast()
    }

    #[inline]
    unsafe fn locate(&self, entity: Entity) -> Option<(usize, usize)> {
        // SAFETY: it is listed. The index has one field, the row, and `transmute` checks that it has no more room.
        unsafe {
            let location = (*self.world).entry_ref(to_native(entity)).ok()?.location();
            Some((
                location.archetype().0 as usize,
                mem::transmute::<ComponentIndex, usize>(location.component()),
            ))
        }
    }
}
