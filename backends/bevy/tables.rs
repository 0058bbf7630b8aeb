//! bevy's archetypes as tables. Those that differ only in sparse components share one table of bevy's,
//! so their rows are scattered in it.

use std::{ops::Range, ptr::NonNull};

use bevy_ecs::{
    archetype::{Archetype, ArchetypeId},
    change_detection::{MaybeLocation, Tick},
    component::{ComponentId, IS_RESOURCE, StorageType},
    entity_disabling::DefaultQueryFilters,
    storage::{Column, ComponentSparseSet, Table, TableRow},
    world::{World, unsafe_world_cell::UnsafeWorldCell},
};

use super::native::to_native;
use crate::{
    backend::{Access, ColumnPointer, Selection, Tables, Term},
    types::{Entity, Error},
};

pub struct Archetypes {
    /// An entity that has one of these is in no query.
    hiding: Vec<ComponentId>,
    has_sparse_data: bool,
    /// It dangles between runs.
    world: UnsafeWorldCell<'static>,
    now: Tick,
}

#[derive(Clone, Copy)]
pub enum Storage {
    /// With its first value.
    Dense(NonNull<Column>, NonNull<u8>),
    /// With the table whose rows name the entities.
    Sparse(NonNull<ComponentSparseSet>, NonNull<Table>),
}

impl ColumnPointer for Storage {
    #[inline(always)]
    unsafe fn value<T>(self, row: usize) -> NonNull<T> {
        // SAFETY: it is listed, and the row is one of an entity that has the component.
        unsafe {
            match self {
                Self::Dense(_, first) => first.value(row),
                Self::Sparse(set, table) => sparse_value(set.as_ref(), table.as_ref(), row, None).cast(),
            }
        }
    }
}

impl Archetypes {
    /// # Safety
    ///
    /// Must be listed.
    #[inline]
    unsafe fn get(&self, table: usize) -> (&Archetype, &Table) {
        let archetype = &self.world.archetypes()[ArchetypeId::new(table)];
        // SAFETY: only the columns of the query's terms are reached through it.
        (archetype, &unsafe { self.world.storages() }.tables[archetype.table_id()])
    }
}

// SAFETY: an entity is in one archetype, bevy only ever appends those, and `list` takes the world anew.
// An archetype's rows come whole or one by one.
unsafe impl Tables for Archetypes {
    type Store = World;
    type Place = ComponentId;
    type Column = Storage;

    unsafe fn new(world: UnsafeWorldCell<'_>, selection: &Selection<World>) -> Result<Self, Error> {
        let info =
            |term: &Term<World>| world.components().get_info(world.components().get_valid_id(term.ty.id)?);
        let mut has_sparse_data = false;
        for (term, info) in selection.data.iter().filter_map(|term| Some((term, info(term)?))) {
            if term.access == Some(Access::Write) && !info.mutable() {
                return Err(term.ty.unsupported("it is immutable; take it as `&T`"));
            }
            has_sparse_data |= info.storage_type() == StorageType::SparseSet;
        }
        // As in bevy, a query that names a disabling component decides about it for itself.
        let is_named = |id: &ComponentId| {
            selection.terms().any(|term| world.components().get_valid_id(term.ty.id) == Some(*id))
        };
        // SAFETY: no system is running. The lifetime is that of a cell which `list` replaces before any use.
        let (filters, world) = unsafe { (world.get_resource::<DefaultQueryFilters>(), unbound(world)) };
        let disabling = filters.into_iter().flat_map(DefaultQueryFilters::disabling_ids);
        let hiding = disabling.filter(|id| !is_named(id)).chain([IS_RESOURCE]).collect();
        Ok(Self { hiding, has_sparse_data, world, now: Tick::new(0) })
    }

    #[inline]
    unsafe fn list(&mut self, world: UnsafeWorldCell<'_>) -> usize {
        // SAFETY: it is used only while it is listed.
        (self.world, self.now) = (unsafe { unbound(world) }, world.change_tick());
        world.archetypes().len()
    }

    unsafe fn is_hidden(&self, table: usize) -> bool {
        self.hiding.iter().any(|id| self.world.archetypes()[ArchetypeId::new(table)].contains(*id))
    }

    unsafe fn place(&self, table: usize, term: &Term<World>) -> Option<ComponentId> {
        let id = self.world.components().get_valid_id(term.ty.id)?;
        self.world.archetypes()[ArchetypeId::new(table)].contains(id).then_some(id)
    }

    #[inline]
    unsafe fn len(&self, table: usize) -> usize {
        self.world.archetypes()[ArchetypeId::new(table)].len() as usize
    }

    #[inline]
    unsafe fn column(&self, table: usize, id: ComponentId, _: &Term<World>) -> Storage {
        // SAFETY: it is listed, and the table has a first row.
        unsafe {
            let table = self.get(table).1;
            let Some(column) = table.get_column(id) else {
                let set = self.world.storages().sparse_sets.get(id).expect("the archetype has the component");
                return Storage::Sparse(set.into(), table.into());
            };
            let first = column.get_data_unchecked(TableRow::new(Default::default()));
            Storage::Dense(column.into(), NonNull::new_unchecked(first.as_ptr().cast_mut()))
        }
    }

    #[inline]
    unsafe fn stretch(&self, table: usize, skipped: usize, len: usize) -> Range<usize> {
        // SAFETY: it is listed.
        let (archetype, table) = unsafe { self.get(table) };
        if len == table.entity_count() as usize && !self.has_sparse_data {
            return skipped..len;
        }
        let row = archetype.entities()[skipped].table_row().index();
        row..row + 1
    }

    #[inline]
    unsafe fn handles(&self, table: usize, row: usize) -> *const () {
        // SAFETY: it is listed.
        unsafe { self.get(table) }.1.entities()[row..].as_ptr().cast()
    }

    #[inline(always)]
    unsafe fn entity(&self, handles: *const (), offset: usize) -> Entity {
        // SAFETY: the handles are a table's, and reach this far.
        unsafe { handles.cast::<bevy_ecs::entity::Entity>().add(offset).read() }.into()
    }

    #[inline(always)]
    unsafe fn locate(&self, entity: Entity) -> Option<(usize, usize)> {
        let location = self.world.entities().get_spawned(to_native(entity)?).ok()?;
        Some((location.archetype_id.index(), location.table_row.index()))
    }

    #[inline(always)]
    unsafe fn mark(&self, storage: Storage, rows: Range<usize>) {
        // SAFETY: it is listed, and who may write a value may write when and where it changed.
        unsafe {
            let column = match storage {
                Storage::Dense(column, _) => column.as_ref(),
                Storage::Sparse(set, table) => {
                    sparse_value(set.as_ref(), table.as_ref(), rows.start, Some(self.now));
                    return;
                }
            };
            let ticks = column.get_changed_ticks_slice(rows.end).get_unchecked(rows.start..);
            ticks.iter().for_each(|tick| *tick.get() = self.now);
            column.get_changed_by_slice(rows.end).zip(MaybeLocation::caller()).map(|(places, caller)| {
                places[rows.start..].iter().for_each(|place| *place.get() = caller);
            });
            column.get_summary_tick().inspect(|summary| summary.set(self.now));
        }
    }
}

/// # Safety
///
/// The result must not be used after the cell's lifetime.
#[inline(always)]
unsafe fn unbound(world: UnsafeWorldCell<'_>) -> UnsafeWorldCell<'static> {
    // SAFETY: only the lifetime changes.
    unsafe { std::mem::transmute::<UnsafeWorldCell<'_>, UnsafeWorldCell<'static>>(world) }
}

/// # Safety
///
/// With `changed`, the caller must be free to write the value.
#[inline(never)]
unsafe fn sparse_value(
    set: &ComponentSparseSet,
    table: &Table,
    row: usize,
    changed: Option<Tick>,
) -> NonNull<u8> {
    let (value, ticks) = set.get_with_ticks(table.entities()[row]).expect("the archetype has the component");
    if let Some(now) = changed {
        // SAFETY: as the caller promises.
        unsafe {
            *ticks.changed.get() = now;
            ticks.changed_by.zip(MaybeLocation::caller()).map(|(place, caller)| *place.get() = caller);
        }
    }
    NonNull::new(value.as_ptr().cast_mut()).expect("a value has an address")
}
