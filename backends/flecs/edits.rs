//! Moves values into flecs's tables.
//!
//! Called directly, flecs runs `OnAdd` observers before a new value can be written, and some of its
//! functions skip the constructors of components that a `With` trait adds. So a world that native code has
//! had is edited through flecs's command queue, whose batches write the values first.

use std::{
    mem::{self, ManuallyDrop},
    ptr::{self, NonNull},
    slice,
};

use flecs_ecs::sys;

use super::{FlecsWorld, component::stored_size, entities::Live};
use crate::{
    backend::{MAX_TERMS, Values},
    types::{Entity, unwind::abort_on_panic},
};

/// Runs `edit` with its effects queued, and then applies them.
fn deferred(world: *mut sys::ecs_world_t, edit: impl FnOnce()) {
    // SAFETY: callers pass a live world, and nothing unwinds between the two calls.
    abort_on_panic(|| unsafe {
        sys::ecs_defer_begin(world);
        edit();
        sys::ecs_defer_end(world);
    });
}

impl Live<'_> {
    /// The entity's own value. `component` must be the id of `T`.
    #[inline]
    pub(super) fn find<T>(self, component: u64) -> Option<NonNull<T>> {
        // SAFETY: the entity and the component are alive.
        unsafe {
            if size_of::<T>() == 0 {
                return sys::ecs_owns_id(self.world.ptr, self.id, component).then(NonNull::dangling);
            }
            NonNull::new(sys::ecs_get_mut_id(self.world.ptr, self.id, component).cast())
        }
    }

    /// `component` must be the id of `T`.
    #[inline]
    pub(super) fn insert<T>(self, component: u64, value: T) {
        match self.world.is_private() {
            true => self.set(component, value, false),
            false => deferred(self.world.ptr, || self.set(component, value, true)),
        }
    }

    #[inline]
    fn set<T>(self, component: u64, value: T, is_deferred: bool) {
        let Self { world, id } = self;
        let old = mem::needs_drop::<T>().then(|| self.find::<T>(component)).flatten();
        let (value, size) = (ManuallyDrop::new(value), stored_size::<T>());
        // SAFETY: the entity and the component are alive. flecs gives room for a `T`, which is that of
        // the old one if there is one. By itself it copies there only a value that needs no drop.
        unsafe {
            // flecs batches an entity's commands only if there are two.
            if size == 0 || is_deferred {
                sys::ecs_add_id(world.ptr, id, component);
            }
            if size > 0 {
                let room = sys::ecs_cpp_set(world.ptr, id, component, (&raw const value).cast(), size);
                old.inspect(|old| old.drop_in_place());
                room.ptr.cast::<u8>().copy_from_nonoverlapping((&raw const value).cast(), size_of::<T>());
                if room.call_modified {
                    sys::ecs_modified_id(world.ptr, id, component);
                }
            }
        }
    }

    pub(super) fn remove(self, component: u64) {
        // SAFETY: the entity and the component are alive.
        unsafe { sys::ecs_remove_id(self.world.ptr, self.id, component) };
    }
}

/// In a private world, each entity goes straight to its final table.
///
/// # Safety
///
/// As `Store::fill`.
pub(super) unsafe fn fill(store: &mut FlecsWorld, entities: &[Entity], columns: &[Values<FlecsWorld>]) {
    let world = store.raw();
    let mut ids = [0; MAX_TERMS];
    for (place, column) in columns.iter().enumerate() {
        // Each type is registered here, before the world is deferred.
        ids[place.min(MAX_TERMS - 1)] = store.id(column.key());
    }
    let is_untouched =
        |entity: &Entity| world.record(*entity).is_some_and(|record| world.ids_of(record.table).is_empty());
    // SAFETY: the caller gives the values up. On the direct path the entities are alive and empty, and each
    // new column is written before anything else can run.
    unsafe {
        if !world.is_private() {
            // A batch that sets other components would throw the value of a `DontFragment` one away.
            let (apart, together): (Vec<_>, Vec<_>) =
                columns.iter().copied().partition(|column| world.is_sparse(store.id(column.key())));
            deferred(world.ptr, || Values::insert_all(&together, store, entities));
            return Values::insert_all(&apart, store, entities);
        } else if !(1..=MAX_TERMS).contains(&columns.len()) || !entities.iter().all(is_untouched) {
            return Values::insert_all(columns, store, entities);
        }
        let ids = &ids[..columns.len()];
        let table =
            ids.iter().fold(ptr::null_mut(), |table, id| sys::ecs_table_add_id(world.ptr, table, *id));
        for (row, id) in entities.iter().map(|entity| entity.0.get()).enumerate() {
            sys::ecs_commit(
                world.ptr,
                id,
                ptr::null_mut(),
                table,
                sys::ecs_table_get_type(table),
                ptr::null(),
            );
            for (column, component) in
                columns.iter().zip(ids).filter(|(column, _)| column.description.ty.size > 0)
            {
                let place = sys::ecs_get_mut_id(world.ptr, id, *component).cast::<u8>();
                place.copy_from_nonoverlapping(column.row(row).as_ptr(), column.description.ty.size);
            }
        }
    }
}

/// flecs's bulk path, which takes no reserved entities.
///
/// # Safety
///
/// The world must be private. There must be from 1 to 15 columns that differ in type, each with `len`
/// values that the caller gives up.
pub(super) unsafe fn spawn_bulk(
    store: &mut FlecsWorld,
    len: usize,
    columns: &[Values<FlecsWorld>],
) -> Vec<Entity> {
    let (count, mut data) =
        (len.try_into().expect("flecs counts entities in an i32"), [ptr::null_mut(); MAX_TERMS]);
    // SAFETY: zero is flecs's default for every field. Without observers, it returns `count` handles.
    unsafe {
        let mut desc = sys::ecs_bulk_desc_t { count, ..mem::zeroed() };
        for (place, column) in columns.iter().enumerate() {
            desc.ids[place] = store.id(column.key());
            if column.description.ty.size > 0 {
                data[place] = column.first.as_ptr().cast();
            }
        }
        desc.data = data.as_mut_ptr();
        slice::from_raw_parts(sys::ecs_bulk_init(store.raw().ptr, &desc).cast::<Entity>(), len).to_vec()
    }
}
