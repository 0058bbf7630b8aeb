//! bevy's archetypes as tables. Those that differ only in sparse components share one table of bevy's,
//! so their rows are scattered in it.

use std::{ops::Range, ptr::NonNull};

use bevy_ecs::{
    archetype::{self, Archetype, ArchetypeId},
    change_detection::{MaybeLocation, Tick},
    component::{ComponentId, Components, IS_RESOURCE, StorageType},
    entity::Entities,
    entity_disabling::DefaultQueryFilters,
    storage::{Column, ComponentSparseSet, Storages, Table, TableRow},
    world::World,
};

use super::native::to_native;
use crate::{
    backend::{Access, ColumnPointer, Library, ListedIds, Selection, Tables, Term},
    types::{Entity, Error},
};

pub struct Archetypes {
    /// An entity that has one of these is in no query.
    hiding: Vec<ComponentId>,
    has_sparse_data: bool,
}

#[derive(Clone, Copy)]
pub struct Listing<'w> {
    entities: &'w Entities,
    archetypes: &'w archetype::Archetypes,
    components: &'w Components,
    storages: &'w Storages,
    now: Tick,
}

impl<'w> Listing<'w> {
    #[inline]
    fn get(self, table: usize) -> (&'w Archetype, &'w Table) {
        let archetype = &self.archetypes[ArchetypeId::new(table)];
        (archetype, &self.storages.tables[archetype.table_id()])
    }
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
    unsafe fn value(self, row: usize, size: usize) -> NonNull<u8> {
        // SAFETY: the column is live, and the row is one of an entity that has the component.
        unsafe {
            match self {
                Self::Dense(_, first) => first.value(row, size),
                Self::Sparse(set, table) => sparse_value(set.as_ref(), table.as_ref(), row, None),
            }
        }
    }
}

// SAFETY: an entity is in one archetype, whose rows come whole or one by one, and bevy only ever appends
// archetypes. A handle is `repr(C)`, with the bits of ours.
unsafe impl Tables for Archetypes {
    type Store = World;
    type Listing<'w> = Listing<'w>;
    type Place = ComponentId;
    type Column = Storage;
    type Ids<'w> = ListedIds;

    fn new(world: &World, selection: &Selection<World>) -> Result<Self, Error> {
        let id = |term: &Term<World>| world.components().get_valid_id(term.ty.id);
        let mut has_sparse_data = false;
        for term in &selection.data {
            let Some(info) = id(term).and_then(|id| world.components().get_info(id)) else { continue };
            if term.access == Some(Access::Write) && !info.mutable() {
                return Err(term.ty.unsupported("it is immutable; take it as `&T`"));
            }
            has_sparse_data |= info.storage_type() == StorageType::SparseSet;
        }
        // As in bevy, a query that names a disabling component decides about it for itself.
        let disabling = world.get_resource().into_iter().flat_map(DefaultQueryFilters::disabling_ids);
        let hiding = disabling.filter(|disabling| selection.terms().all(|term| id(term) != Some(*disabling)));
        Ok(Self { hiding: hiding.chain([IS_RESOURCE]).collect(), has_sparse_data })
    }

    #[inline]
    unsafe fn list<'w>(&mut self, world: <World as Library>::Cell<'w>) -> (Listing<'w>, usize) {
        let (entities, archetypes, components) = (world.entities(), world.archetypes(), world.components());
        // SAFETY: only the columns of the query's terms are reached through it.
        let storages = unsafe { world.storages() };
        (Listing { entities, archetypes, components, storages, now: world.change_tick() }, archetypes.len())
    }

    fn is_hidden(&self, world: Listing<'_>, table: usize) -> bool {
        self.hiding.iter().any(|id| world.get(table).0.contains(*id))
    }

    fn place(&self, world: Listing<'_>, table: usize, term: &Term<World>) -> Option<ComponentId> {
        world.components.get_valid_id(term.ty.id).filter(|id| world.get(table).0.contains(*id))
    }

    #[inline]
    fn len(&self, world: Listing<'_>, table: usize) -> usize {
        world.archetypes[ArchetypeId::new(table)].len() as usize
    }

    #[inline]
    unsafe fn column(&self, world: Listing<'_>, table: usize, id: ComponentId, _: &Term<World>) -> Storage {
        let table = world.get(table).1;
        let Some(column) = table.get_column(id) else {
            let set = world.storages.sparse_sets.get(id).expect("the archetype has the component");
            return Storage::Sparse(set.into(), table.into());
        };
        // SAFETY: the table has a first row.
        Storage::Dense(
            column.into(),
            unsafe { column.get_data_unchecked(TableRow::new(Default::default())) }.into(),
        )
    }

    #[inline]
    fn stretch(&self, world: Listing<'_>, table: usize, rest: Range<usize>) -> Range<usize> {
        let (archetype, table) = world.get(table);
        let row = archetype.entities()[rest.start].table_row().index();
        if rest.end == table.entity_count() as usize && !self.has_sparse_data { rest } else { row..row + 1 }
    }

    #[inline]
    fn handles(&self, world: Listing<'_>, table: usize) -> *const () {
        world.get(table).1.entities().as_ptr().cast()
    }

    #[inline(always)]
    fn ids(_: Self::Listing<'_>) -> Self::Ids<'_> {
        ListedIds
    }

    #[inline(always)]
    fn locate(&self, world: Listing<'_>, entity: Entity) -> Option<(usize, usize)> {
        let location = world.entities.get_spawned(to_native(entity)?).ok()?;
        Some((location.archetype_id.index(), location.table_row.index()))
    }

    #[inline(always)]
    unsafe fn mark(Listing { now, .. }: Listing<'_>, storage: Storage, rows: Range<usize>) {
        // SAFETY: the column is live, and who may write a value may write when and where it changed.
        unsafe {
            let column = match storage {
                Storage::Dense(column, _) => column.as_ref(),
                Storage::Sparse(set, table) => {
                    sparse_value(set.as_ref(), table.as_ref(), rows.start, Some(now));
                    return;
                }
            };
            let ticks = column.get_changed_ticks_slice(rows.end).get_unchecked(rows.start..);
            ticks.iter().for_each(|tick| *tick.get() = now);
            column.get_changed_by_slice(rows.end).zip(MaybeLocation::caller()).map(|(places, caller)| {
                places[rows.start..].iter().for_each(|place| *place.get() = caller);
            });
            column.get_summary_tick().inspect(|summary| summary.set(now));
        }
    }

    #[inline(always)]
    unsafe fn is_newer(Listing { now, .. }: Listing<'_>, storage: Storage, row: usize, tick: u32) -> bool {
        // SAFETY: the column is live and has the row, and who may read a value may read when it changed.
        let changed = unsafe {
            *match storage {
                Storage::Dense(column, _) => &column.as_ref().get_changed_ticks_slice(row + 1)[row],
                Storage::Sparse(set, table) => set
                    .as_ref()
                    .get_changed_tick(table.as_ref().entities()[row])
                    .expect("it has the component"),
            }
            .get()
        };
        changed.is_newer_than(Tick::new(tick), now)
    }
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
