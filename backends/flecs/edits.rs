//! Moves values into flecs's tables.
//!
//! Called directly, flecs runs `OnAdd` observers before a new value can be written, and some of its
//! functions skip the constructors of components that a `With` trait adds. So a world that native code has
//! had is edited through flecs's command queue, whose batches write the values first.

use std::{
    any::{TypeId, type_name},
    mem::{self, ManuallyDrop},
    ptr::{self, NonNull},
    slice,
};

use flecs_ecs::sys;

use super::{
    FlecsWorld,
    component::stored_size,
    entities::{Live, handle},
    lifecycle,
    world::Raw,
};
use crate::{
    backend::{MAX_TERMS, Values, unsupported},
    types::{Entity, Error, unwind::abort_on_panic},
};

/// So many new entities are queued at once. flecs counts the bytes of its queue in an `i32`.
const DEFERRED_ROWS: usize = 4096;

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
        if self.world.is_private() {
            self.set(component, value, false)
        } else {
            deferred(self.world.ptr, || self.set(component, value, true))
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

    /// `component` must be the id of `T`.
    pub(super) fn take<T: 'static>(self, component: u64) -> Result<Option<T>, Error> {
        let Some(value) = self.find::<T>(component) else { return Ok(None) };
        if !mem::needs_drop::<T>() {
            // SAFETY: the entity has a `T`, and dropping the original does nothing.
            let value = unsafe { value.read() };
            self.remove(component);
            return Ok(Some(value));
        }
        if self.world.derived_id(TypeId::of::<T>()) != Some(component) {
            return Err(unsupported::<FlecsWorld>(
                type_name::<T>(),
                "the host's hooks drop it, so it cannot be taken",
            ));
        }
        // SAFETY: the entity has the component, which has polyecs's hooks and a size.
        unsafe {
            let place = sys::ecs_get_mut_id(self.world.ptr, self.id, component);
            Ok(lifecycle::rescue(place, || self.remove(component)))
        }
    }

    pub(super) fn remove(self, component: u64) {
        // SAFETY: the entity and the component are alive.
        unsafe { sys::ecs_remove_id(self.world.ptr, self.id, component) };
    }

    /// It moves the entity once.
    pub(super) fn remove_all(self, components: impl Iterator<Item = u64>) {
        if self.world.is_private() {
            // SAFETY: the world, the table and the component are alive.
            self.move_by(components, |table, id| unsafe {
                sys::ecs_table_remove_id(self.world.ptr, table, id)
            });
        } else {
            deferred(self.world.ptr, || components.for_each(|component| self.remove(component)));
        }
    }

    /// Moves the entity to the table that `step` leads to. Only for a private world, where nobody has to be told.
    fn move_by(
        self,
        ids: impl Iterator<Item = u64>,
        step: impl Fn(*mut sys::ecs_table_t, u64) -> *mut sys::ecs_table_t,
    ) {
        // SAFETY: the entity is alive, and flecs drops the values that its new table lacks.
        unsafe {
            let old = sys::ecs_get_table(self.world.ptr, self.id);
            let new = ids.fold(old, step);
            if new != old {
                sys::ecs_commit(self.world.ptr, self.id, ptr::null_mut(), new, ptr::null(), ptr::null());
            }
        }
    }
}

/// # Safety
///
/// As `Store::insert_values`.
pub(super) unsafe fn insert(store: &mut FlecsWorld, entity: Entity, columns: &[Values<FlecsWorld>]) -> bool {
    let world = store.raw();
    // SAFETY: the caller gives the values up, and each is used once. A new place is written before anything reads it.
    unsafe {
        let Some(live) = world.user(entity) else {
            columns.iter().for_each(|column| column.discard());
            return false;
        };
        if !world.is_private() {
            fill(store, &[entity], columns);
            return true;
        }
        let is_new =
            |column: &Values<FlecsWorld>| !sys::ecs_owns_id(world.ptr, live.id, store.id(column.key()));
        let (new, old): (Vec<_>, Vec<_>) = columns.iter().copied().partition(is_new);
        live.move_by(new.iter().map(|column| store.id(column.key())), |table, id| {
            sys::ecs_table_add_id(world.ptr, table, id)
        });
        for column in new.iter().filter(|column| column.size() > 0) {
            let place = sys::ecs_get_mut_id(world.ptr, live.id, store.id(column.key()));
            place.cast::<u8>().copy_from_nonoverlapping(column.first.as_ptr(), column.size());
        }
        Values::insert_all(&old, store, &[entity]);
    }
    true
}

/// The table for the components of new entities. It is used only in a private world, where nothing can run
/// between an entity's arrival there and the writing of its values.
pub(super) struct Destination<'a> {
    world: Raw<'a>,
    table: *mut sys::ecs_table_t,
    columns: &'a [Values<FlecsWorld>],
    ids: [u64; MAX_TERMS],
}

impl<'a> Destination<'a> {
    #[inline]
    pub(super) fn of(store: &'a FlecsWorld, columns: &'a [Values<FlecsWorld>]) -> Option<Self> {
        let (world, mut table, mut ids) = (store.raw(), ptr::null_mut(), [0; MAX_TERMS]);
        if !world.is_private() || !(1..=MAX_TERMS).contains(&columns.len()) {
            return None;
        }
        for (column, id) in columns.iter().zip(&mut ids) {
            *id = store.id(column.key());
            // SAFETY: the world and the component are alive, and a null table stands for the root.
            table = unsafe { sys::ecs_table_add_id(world.ptr, table, *id) };
        }
        Some(Self { world, table, columns, ids })
    }

    /// Puts a row of the columns into a reserved entity, or into a new one.
    ///
    /// # Safety
    ///
    /// Each column must have the row, which the caller gives up. A reserved entity must be alive and empty.
    #[inline]
    pub(super) unsafe fn spawn(&self, reserved: Option<Entity>, row: usize) -> Entity {
        let Self { world: Raw { ptr: world, .. }, table, .. } = *self;
        // SAFETY: as the caller promises, and each new column is written at once.
        unsafe {
            let entity = reserved.unwrap_or_else(|| handle(sys::ecs_new_w_table(world, table)));
            if reserved.is_some() {
                sys::ecs_commit(
                    world,
                    entity.0.get(),
                    ptr::null_mut(),
                    table,
                    sys::ecs_table_get_type(table),
                    ptr::null(),
                );
            }
            for (column, id) in self.columns.iter().zip(self.ids).filter(|(column, _)| column.size() > 0) {
                let place = sys::ecs_get_mut_id(world, entity.0.get(), id).cast::<u8>();
                place.copy_from_nonoverlapping(column.row(row).as_ptr(), column.size());
            }
            entity
        }
    }

    /// flecs's bulk path, which takes no reserved entities.
    ///
    /// # Safety
    ///
    /// Each column must have `len` values, which the caller gives up.
    pub(super) unsafe fn spawn_bulk(&self, len: usize) -> Vec<Entity> {
        let count = len.try_into().expect("flecs counts entities in an i32");
        let mut data = [ptr::null_mut(); MAX_TERMS];
        for (first, column) in data.iter_mut().zip(self.columns).filter(|(_, column)| column.size() > 0) {
            *first = column.first.as_ptr().cast();
        }
        // SAFETY: zero is flecs's default for every field. Without observers, it returns `count` handles.
        unsafe {
            let mut desc = sys::ecs_bulk_desc_t { count, data: data.as_mut_ptr(), ..mem::zeroed() };
            desc.ids[..MAX_TERMS].copy_from_slice(&self.ids);
            slice::from_raw_parts(sys::ecs_bulk_init(self.world.ptr, &desc).cast::<Entity>(), len).to_vec()
        }
    }
}

/// # Safety
///
/// As `Store::fill`.
pub(super) unsafe fn fill(store: &mut FlecsWorld, entities: &[Entity], columns: &[Values<FlecsWorld>]) {
    let world = store.raw();
    let is_empty =
        |entity: &Entity| world.record(*entity).is_some_and(|record| world.ids_of(record.table).is_empty());
    // SAFETY: the caller gives the values up, and each is used once.
    unsafe {
        if let Some(destination) = Destination::of(store, columns).filter(|_| entities.iter().all(is_empty)) {
            return entities
                .iter()
                .enumerate()
                .for_each(|(row, entity)| _ = destination.spawn(Some(*entity), row));
        }
        // A batch that sets other components would throw the value of a `DontFragment` one away.
        let (apart, together): (Vec<_>, Vec<_>) = columns
            .iter()
            .copied()
            .partition(|column| world.is_private() || world.is_sparse(store.id(column.key())));
        for (first, piece) in (0..).step_by(DEFERRED_ROWS).zip(entities.chunks(DEFERRED_ROWS)) {
            let rest = together.iter().map(|column| Values { first: column.row(first), ..*column });
            deferred(store.raw().ptr, || Values::insert_all(&rest.collect::<Vec<_>>(), store, piece));
        }
        Values::insert_all(&apart, store, entities);
    }
}
