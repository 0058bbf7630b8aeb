//! `Query` on bevy. It works on component ids rather than on a typed `QueryState`, so that one
//! `Query` type can also hold components that only bevy knows.

use std::{cell::UnsafeCell, ptr, ptr::NonNull};

use bevy_ecs::{
    archetype::{Archetype, ArchetypeId, Archetypes},
    change_detection::Tick,
    component::{ComponentId, IS_RESOURCE, StorageType},
    entity::Entities,
    entity_disabling::DefaultQueryFilters,
    storage::{Storages, Table as NativeTable},
    world::unsafe_world_cell::UnsafeWorldCell,
};

use super::{Bevy, native::to_native};
use crate::{
    Entity, Error,
    backend::unsupported,
    query::{Access, Chunk, Columns, Cursor, MAX_TERMS, Table, Term, View},
};

pub struct BevyView {
    /// `None` for a type that the world has never met.
    ids: [Option<ComponentId>; MAX_TERMS],
    required: Vec<Option<ComponentId>>,
    excluded: Vec<ComponentId>,
    has_sparse_terms: bool,
    /// By archetype id.
    is_match: Vec<bool>,
    matches: Vec<ArchetypeId>,
    // These three borrow the world, and dangle between runs.
    entities: *const Entities,
    archetypes: *const Archetypes,
    storages: *const Storages,
    now: Tick,
}

// SAFETY: the pointers are read only after a `refresh`, on the thread that then has the access.
unsafe impl Send for BevyView {}

impl BevyView {
    fn for_terms(world: UnsafeWorldCell<'_>, terms: &[Term]) -> Result<Self, Error> {
        let mut ids = [None; MAX_TERMS];
        let mut has_sparse_terms = false;
        for (id, term) in ids.iter_mut().zip(terms) {
            *id = world.components().get_valid_id(term.id);
            let Some(info) = id.and_then(|id| world.components().get_info(id)) else { continue };
            if term.access == Access::Write && !info.mutable() {
                return Err(unsupported::<Bevy>(term.name, "it is immutable; take it as `&T`"));
            }
            has_sparse_terms |= info.storage_type() == StorageType::SparseSet;
        }
        // SAFETY: a view is made while its maker has the whole world.
        let filters = unsafe { world.get_resource::<DefaultQueryFilters>() };
        let disabling = filters.into_iter().flat_map(DefaultQueryFilters::disabling_ids);
        Ok(Self {
            ids,
            required: ids.iter().zip(terms).filter(|(_, term)| !term.optional).map(|(id, _)| *id).collect(),
            excluded: disabling.filter(|id| !ids.contains(&Some(*id))).chain([IS_RESOURCE]).collect(),
            has_sparse_terms,
            is_match: Vec::new(),
            matches: Vec::new(),
            entities: ptr::null(),
            archetypes: ptr::null(),
            storages: ptr::null(),
            now: Tick::new(0),
        })
    }

    /// bevy only ever appends archetypes.
    #[cold]
    fn add_new_archetypes(&mut self, archetypes: &Archetypes) {
        for archetype in archetypes.iter().skip(self.is_match.len()) {
            let is_match = self.required.iter().all(|id| id.is_some_and(|id| archetype.contains(id)))
                && !self.excluded.iter().any(|id| archetype.contains(*id));
            self.is_match.push(is_match);
            if is_match {
                self.matches.push(archetype.id());
            }
        }
    }

    /// # Safety
    ///
    /// The view must be refreshed, and `id` be of its world.
    #[inline]
    unsafe fn archetype(&self, id: ArchetypeId) -> (&Archetype, &NativeTable) {
        // SAFETY: as the caller promises.
        unsafe {
            let archetype = &(&*self.archetypes)[id];
            (archetype, &(&(*self.storages).tables)[archetype.table_id()])
        }
    }
}

// SAFETY: an entity is in one archetype, whose rows come whole or one by one, and `refresh` takes
// every pointer anew.
unsafe impl<C: Columns> View<Bevy, C> for BevyView {
    fn new(world: UnsafeWorldCell<'_>, terms: &[Term]) -> Result<Self, Error> {
        Self::for_terms(world, terms)
    }

    #[inline]
    unsafe fn refresh(&mut self, world: UnsafeWorldCell<'_>) {
        if self.is_match.len() != world.archetypes().len() {
            self.add_new_archetypes(world.archetypes());
        }
        self.entities = world.entities();
        self.archetypes = world.archetypes();
        // SAFETY: only the columns of this view's terms are reached through it.
        self.storages = unsafe { world.storages() };
        self.now = world.change_tick();
    }

    #[inline(always)]
    unsafe fn locate(&self, entity: Entity, writing: bool) -> Option<C> {
        let entity = to_native(entity)?;
        // SAFETY: the view is refreshed, so it has seen the entity's archetype, and a spawned
        // entity's table and row exist.
        unsafe {
            let location = (*self.entities).get_spawned(entity).ok()?;
            if !self.is_match.get_unchecked(location.archetype_id.index()) {
                return None;
            }
            let table = (*self.storages).tables.get(location.table_id).unwrap_unchecked();
            Some(C::fetch(&Rows { view: self, table, first: location.table_row.index(), len: 1, writing }, 0))
        }
    }

    unsafe fn next_chunk(&self, cursor: &mut Cursor, writing: bool) -> Option<Chunk<C>> {
        loop {
            // SAFETY: the view is refreshed.
            let (archetype, table) = unsafe { self.archetype(*self.matches.get(cursor.table)?) };
            let Some(next) = archetype.entities().get(cursor.row) else {
                *cursor = Cursor { table: cursor.table + 1, row: 0 };
                continue;
            };
            // Archetypes that differ in sparse components only are mixed in one table.
            let fills_table = archetype.len() == table.entity_count() && !self.has_sparse_terms;
            let (first, len) =
                if fills_table { (0, archetype.len() as usize) } else { (next.table_row().index(), 1) };
            cursor.row += len;
            // SAFETY: the archetype matches, and these rows are its own.
            let columns = unsafe { C::fetch(&Rows { view: self, table, first, len, writing }, 0) };
            return Some(Chunk { columns, entities: table.entities()[first..].as_ptr().cast(), len });
        }
    }

    #[inline(always)]
    unsafe fn entity(&self, entities: *const (), row: usize) -> Entity {
        // SAFETY: `next_chunk` gave a table's handles.
        unsafe { entities.cast::<bevy_ecs::entity::Entity>().add(row).read() }.into()
    }
}

/// Rows of one table: a single one, if a term is sparse.
struct Rows<'a> {
    view: &'a BevyView,
    table: &'a NativeTable,
    first: usize,
    len: usize,
    writing: bool,
}

impl Table for Rows<'_> {
    #[inline(always)]
    unsafe fn column<T: Send + Sync + 'static>(&self, term: usize, access: Access) -> Option<NonNull<T>> {
        let id = self.view.ids[term]?;
        let mark = (self.writing && access == Access::Write).then_some(self.view.now);
        // SAFETY: the rows are in the table, `T` is the type of `id`, and who may write a value may
        // write its tick.
        unsafe {
            let Some(column) = self.table.get_column(id) else {
                let entity = *self.table.entities().get_unchecked(self.first);
                return Some(sparse_value(self.view, id, entity, mark)?.cast());
            };
            let end = self.first + self.len;
            if let Some(now) = mark {
                for tick in column.get_changed_ticks_slice(end).get_unchecked(self.first..) {
                    *tick.get() = now;
                }
                if let Some(summary) = column.get_summary_tick() {
                    summary.set(now);
                }
            }
            Some(NonNull::new_unchecked(UnsafeCell::raw_get(
                column.get_data_slice::<T>(end).as_ptr().add(self.first),
            )))
        }
    }
}

/// # Safety
///
/// The view must be refreshed. With `mark`, the caller must be free to write the value.
#[inline(never)]
unsafe fn sparse_value(
    view: &BevyView,
    id: ComponentId,
    entity: bevy_ecs::entity::Entity,
    mark: Option<Tick>,
) -> Option<NonNull<u8>> {
    // SAFETY: as the caller promises.
    unsafe {
        let (value, ticks) = (*view.storages).sparse_sets.get(id)?.get_with_ticks(entity)?;
        if let Some(now) = mark {
            *ticks.changed.get() = now;
        }
        NonNull::new(value.as_ptr().cast_mut())
    }
}
