//! Moves values into and out of flecs's tables.

use std::{
    ffi::c_void,
    mem,
    ptr::{self, NonNull},
    slice,
};

use flecs_ecs::sys;

use super::{
    component::{has_column, stored_size},
    entities::{Live, handle},
    world::Raw,
};
use crate::{
    Entity,
    backends::NativeComponent,
    bundle::{ColumnVisitor, Parts, TypeVisitor, ValueVisitor},
    query::MAX_TERMS,
};

#[inline]
pub(super) fn find<T: NativeComponent>(entity: Live<'_>) -> Option<NonNull<T>> {
    find_by_id(entity, entity.world.known_id(T::__index())?)
}

#[inline]
fn find_by_id<T>(Live { world, id }: Live<'_>, component: u64) -> Option<NonNull<T>> {
    // SAFETY: the entity and the component are alive.
    unsafe {
        if size_of::<T>() == 0 {
            return sys::ecs_owns_id(world.ptr, id, component).then(NonNull::dangling);
        }
        NonNull::new(sys::ecs_get_mut_id(world.ptr, id, component).cast())
    }
}

pub(super) fn insert<T: NativeComponent>(Live { world, id }: Live<'_>, value: T) {
    let component = world.id::<T>();
    // SAFETY: the entity and the component are alive. flecs gives room for a `T`, which holds one
    // unless it is new.
    unsafe {
        if !has_column::<T>() {
            return sys::ecs_add_id(world.ptr, id, component);
        }
        let mut is_new = false;
        let room = sys::ecs_emplace_id(world.ptr, id, component, stored_size::<T>(), &mut is_new);
        let place = if size_of::<T>() == 0 { NonNull::dangling().as_ptr() } else { room.cast::<T>() };
        if is_new {
            place.write(value)
        } else {
            *place = value
        }
        sys::ecs_modified_id(world.ptr, id, component);
    }
}

pub(super) fn remove<T: NativeComponent>(Live { world, id }: Live<'_>) {
    if let Some(component) = world.known_id(T::__index()) {
        // SAFETY: the entity and the component are alive.
        unsafe { sys::ecs_remove_id(world.ptr, id, component) };
    }
}

/// The ids of a bundle's types, in its order.
struct Ids<'w> {
    world: Raw<'w>,
    ids: [u64; MAX_TERMS],
    len: usize,
}

impl<'w> Ids<'w> {
    #[inline]
    fn of<N: Parts>(world: Raw<'w>) -> Self {
        let mut ids = Self { world, ids: [0; MAX_TERMS], len: 0 };
        N::for_each_type(&mut ids);
        ids
    }

    fn as_slice(&self) -> &[u64] {
        &self.ids[..self.len]
    }

    fn table(&self) -> Option<NonNull<sys::ecs_table_t>> {
        table_of(self.world, self.as_slice())
    }
}

/// The table with these components, unless there are none.
pub(super) fn table_of(world: Raw<'_>, components: &[u64]) -> Option<NonNull<sys::ecs_table_t>> {
    // SAFETY: the world and the components are alive, and a null table stands for the root.
    let add = |table, id: &u64| unsafe { sys::ecs_table_add_id(world.ptr, table, *id) };
    NonNull::new(components.iter().fold(ptr::null_mut(), add))
}

impl TypeVisitor for Ids<'_> {
    #[inline]
    fn visit<T: NativeComponent>(&mut self) {
        self.ids[self.len] = self.world.id::<T>();
        self.len += 1;
    }
}

/// Puts an entity straight into its final table, where the binding moves it once per component.
pub(super) fn spawn<N: Parts>(world: Raw<'_>, bundle: N) -> Entity {
    let ids = Ids::of::<N>(world);
    let Some(table) = ids.table() else { return world.new_entity() };
    // SAFETY: the world and the table are alive, and the new columns are written next.
    unsafe {
        let id = sys::ecs_new_w_table(world.ptr, table.as_ptr());
        write_new(Live { world, id }, &ids, bundle);
        handle(id)
    }
}

/// Gives a reserved entity its bundle.
pub(super) fn fill<N: Parts>(entity: Live<'_>, bundle: N) {
    struct InsertEach<'w>(Live<'w>);

    impl ValueVisitor for InsertEach<'_> {
        fn visit<T: NativeComponent>(&mut self, value: T) {
            insert(self.0, value);
        }
    }

    let Live { world, id } = entity;
    let ids = Ids::of::<N>(world);
    let Some(table) = ids.table() else { return };
    // SAFETY: the entity and the table are alive, and the new columns are written next.
    unsafe {
        // An earlier command can have reached the entity through a handle from another world.
        if (*sys::ecs_get_type(world.ptr, id)).count > 0 {
            return bundle.for_each_value(&mut InsertEach(entity));
        }
        let added = sys::ecs_table_get_type(table.as_ptr());
        sys::ecs_commit(world.ptr, id, ptr::null_mut(), table.as_ptr(), added, ptr::null());
        write_new(entity, &ids, bundle);
    }
}

/// # Safety
///
/// The entity must just have been put in the table of `ids`, which must be those of `N`.
unsafe fn write_new<N: Parts>(entity: Live<'_>, ids: &Ids<'_>, bundle: N) {
    struct WriteEach<'a>(Live<'a>, slice::Iter<'a, u64>);

    impl ValueVisitor for WriteEach<'_> {
        #[inline]
        fn visit<T: NativeComponent>(&mut self, value: T) {
            // SAFETY: as the caller of `write_new` promises.
            unsafe { write_value(self.0, *self.1.next().expect("an id per type"), value) }
        }
    }

    // SAFETY: the world is alive. What `OnSet` observers do must wait until every value is written.
    unsafe {
        sys::ecs_defer_begin(entity.world.ptr);
        bundle.for_each_value(&mut WriteEach(entity, ids.as_slice().iter()));
        sys::ecs_defer_end(entity.world.ptr);
    }
}

/// # Safety
///
/// The entity must just have been put in a table with `component`, the id of `T`, which holds no value yet.
#[inline]
pub(super) unsafe fn write_value<T: NativeComponent>(entity: Live<'_>, component: u64, value: T) {
    let Some(place) = find_by_id::<T>(entity, component) else {
        // Native code has told flecs to keep this type out of tables.
        return insert(entity, value);
    };
    // SAFETY: the entity has the component, whose place is new.
    unsafe {
        place.write(value);
        if has_column::<T>() {
            sys::ecs_modified_id(entity.world.ptr, entity.id, component);
        }
    }
}

pub(super) fn spawn_batch<N: Parts>(world: Raw<'_>, bundles: impl Iterator<Item = N>) -> Vec<Entity> {
    /// Collects where each column starts, and leaves its values to flecs.
    struct GiveAway([*mut c_void; MAX_TERMS], usize);

    impl ColumnVisitor for GiveAway {
        fn visit<T: NativeComponent>(&mut self, column: &mut Vec<T>) {
            if size_of::<T>() > 0 {
                self.0[self.1] = column.as_mut_ptr().cast();
            }
            self.1 += 1;
            // SAFETY: shortening is sound, and keeps the buffer for flecs to copy from.
            unsafe { column.set_len(0) };
        }
    }

    let ids = Ids::of::<N>(world);
    let (mut columns, len) = N::transpose(bundles);
    if len == 0 || ids.len == 0 {
        return (0..len).map(|_| world.new_entity()).collect();
    }
    let count = len.try_into().expect("flecs counts entities in an i32");
    let mut data = GiveAway([ptr::null_mut(); MAX_TERMS], 0);
    N::for_each_column(&mut columns, &mut data);

    // SAFETY: zero is flecs's default for every field. Each column has `count` values of its id,
    // and flecs returns as many handles, none null.
    unsafe {
        let mut desc = sys::ecs_bulk_desc_t { count, data: data.0.as_mut_ptr(), ..mem::zeroed() };
        desc.ids[..ids.len].copy_from_slice(ids.as_slice());
        slice::from_raw_parts(sys::ecs_bulk_init(world.ptr, &desc).cast::<Entity>(), len).to_vec()
    }
}
