//! `Query` on legion. Its `get` finds each component's storage by type on every call, so the
//! columns of the matching archetypes are fetched once per run instead.

use std::{mem, ptr, ptr::NonNull};

use legion::{
    EntityStore, World,
    storage::{Archetype, ArchetypeIndex, ComponentIndex, Components, UnknownComponentStorage},
};

use super::{Legion, native::to_native};
use crate::{
    Entity, Error,
    query::{Access, Chunk, Columns, Cursor, Table, Term, View, Visitor},
};

pub struct LegionView<C> {
    matches: Vec<ArchetypeIndex>,
    // These two borrow the world, and dangle between runs.
    /// By archetype index; `None` where it does not match.
    chunks: Vec<Option<Chunk<C>>>,
    world: *const World,
}

// SAFETY: the pointers are read only after a `refresh`, on the thread that then has the world.
unsafe impl<C> Send for LegionView<C> {}

// SAFETY: an entity is in one archetype, and `refresh` takes every pointer anew.
unsafe impl<C: Columns> View<Legion, C> for LegionView<C> {
    fn new(_: &World, _: &[Term]) -> Result<Self, Error> {
        Ok(Self { matches: Vec::new(), chunks: Vec::new(), world: ptr::null() })
    }

    unsafe fn refresh(&mut self, world: &World) {
        let storage = world.get_component_storage::<legion::Entity>().expect("a whole world denies nothing");
        let archetypes = storage.archetypes();

        // legion only ever appends archetypes.
        for archetype in &archetypes[self.chunks.len()..] {
            let mut check = HasRequired { archetype, so_far: true };
            C::visit(&mut check);
            if check.so_far {
                self.matches.push(archetype.index());
            }
            self.chunks.push(None);
        }

        for &index in &self.matches {
            let entities = archetypes[index].entities();
            // SAFETY: the archetype matches.
            let columns = unsafe { C::fetch(&(storage.components(), index), 0) };
            self.chunks[index.0 as usize] =
                Some(Chunk { columns, entities: entities.as_ptr().cast(), len: entities.len() });
        }
        self.world = world;
    }

    #[inline]
    unsafe fn locate(&self, entity: Entity, _: bool) -> Option<C> {
        // SAFETY: the view is refreshed. In the pinned legion, the index is a newtype of the row.
        unsafe {
            let location = (*self.world).entry_ref(to_native(entity)).ok()?.location();
            let row = mem::transmute::<ComponentIndex, usize>(location.component());
            Some(self.chunks[location.archetype().0 as usize].as_ref()?.columns.at(row))
        }
    }

    #[inline]
    unsafe fn next_chunk(&self, cursor: &mut Cursor, _: bool) -> Option<Chunk<C>> {
        let index = self.matches.get(cursor.table)?;
        cursor.table += 1;
        self.chunks[index.0 as usize]
    }
}

struct HasRequired<'a> {
    archetype: &'a Archetype,
    so_far: bool,
}

impl Visitor for HasRequired<'_> {
    fn visit<T: Send + Sync + 'static>(&mut self, _: Access, optional: bool) {
        self.so_far &= optional || self.archetype.layout().has_component::<T>();
    }
}

impl Table for (&Components, ArchetypeIndex) {
    unsafe fn column<T: Send + Sync + 'static>(&self, _: usize, access: Access) -> Option<NonNull<T>> {
        let storage = self.0.get_downcast::<T>()?;
        let first = match access {
            // SAFETY: the view may write this column. This also bumps its version, for `maybe_changed`.
            Access::Write => unsafe { storage.get_mut_raw(self.1) }?.0,
            _ => storage.get_raw(self.1)?.0.cast_mut(),
        };
        NonNull::new(first.cast())
    }
}
