//! A sparse set as plain arrays, which can be read without naming its component type.

use std::{
    any::{TypeId, type_name},
    ptr,
    ptr::NonNull,
};

use shipyard::{
    EntityId, View, ViewMut, World,
    advanced::Storage,
    all_storages::CustomStorageAccess,
    iter::{IntoShiperator, ShiperatorCaptain},
    sparse_set::{SparseArray, SparseSet},
};

use super::{UNBORROWED, bounds::Component};
use crate::{backend::Description, query::impl_storage_data, types::Foreign};

const PAGE: usize = 32;
type Page = Option<Box<[EntityId; PAGE]>>;

/// The three arrays of a set. They borrow the world, and dangle once it changes.
#[derive(Clone, Copy)]
pub struct Set {
    /// By entity index: the entity's generation, with its row in place of the index.
    pages: *const [Page],
    pub(super) entities: *const EntityId,
    pub(super) values: NonNull<u8>,
    pub(super) len: usize,
}

impl Set {
    pub(super) const EMPTY: Self =
        Self { pages: &[], entities: ptr::null(), values: NonNull::dangling(), len: 0 };

    /// # Safety
    ///
    /// The world must not have changed since the set was opened. `entity` must not be retired.
    #[inline(always)]
    pub(super) unsafe fn row_of(&self, entity: EntityId) -> Option<usize> {
        // SAFETY: as the caller promises.
        let page = unsafe { &*self.pages }.get(entity.uindex() / PAGE)?.as_ref()?;
        let entry = page[entity.uindex() % PAGE];
        (entry.r#gen() == entity.r#gen()).then(|| entry.uindex())
    }
}

#[derive(Clone, Copy)]
pub struct Key {
    pub(super) storage: TypeId,
    /// For a `Foreign` of the type.
    pub(super) describe: fn() -> &'static Description<World>,
    pub(super) read: fn(&World) -> Set,
    pub(super) write: fn(&World) -> Set,
    pub(super) tracks_writes: fn(&World) -> bool,
}

impl Key {
    pub(super) const fn of<T: Component>() -> Self {
        let tracks_writes =
            |world: &World| world.borrow::<View<'_, T>>().expect(UNBORROWED).is_tracking_modification();
        Self {
            storage: TypeId::of::<SparseSet<T>>(),
            describe: describe::<T>,
            read: open::<T>,
            write: open_mut::<T>,
            tracks_writes,
        }
    }
}

fn describe<T: Component>() -> &'static Description<World> {
    const { &Description::with_take::<T>() }
}

/// Whether the world has a set for a type of this name, which cannot be named as one of shipyard's.
pub(super) fn has_set_named(world: &World, component: &str) -> bool {
    let prefix = type_name::<SparseSet<Foreign<()>>>().split_inclusive('<').next().unwrap_or_default();
    let all = world.all_storages().expect(UNBORROWED);
    all.iter_storages().iter().any(|storage| {
        storage.name().strip_prefix(prefix).and_then(|rest| rest.strip_suffix('>')) == Some(component)
    })
}

fn pages<T: Component>(set: &SparseSet<T>) -> *const [Page] {
    const { assert!(size_of::<SparseArray<EntityId, PAGE>>() == size_of::<Vec<Page>>()) };
    let sparse: &SparseArray<EntityId, PAGE> = set.sparse_array().expect("a sparse set has one");
    // SAFETY: it has one field, this vector, and no room for anything else.
    unsafe { &*ptr::from_ref(sparse).cast::<Vec<Page>>() }.as_slice()
}

fn open<T: Component>(world: &World) -> Set {
    let view = world.borrow::<View<'_, T>>().expect(UNBORROWED);
    let (_, len, entities) = (&view).into_shiperator(&mut Default::default());
    Set {
        pages: pages(&view),
        entities: entities.ptr.as_ptr(),
        values: NonNull::from(view.as_slice()).cast(),
        len,
    }
}

fn open_mut<T: Component>(world: &World) -> Set {
    let mut view = world.borrow::<ViewMut<'_, T>>().expect(UNBORROWED);
    if view.is_empty() {
        return Set::EMPTY;
    }
    let (window, len, entities) = (&mut view).into_shiperator(&mut Default::default());
    // SAFETY: the set has a first value, and the others follow it. shipyard lends no mutable slice.
    let values = NonNull::<T>::from(unsafe { window.get_captain_data(0) }).cast();
    Set { pages: pages(&view), entities: entities.ptr.as_ptr(), values, len }
}

// A system's loop names the views that it borrows.
impl_storage_data!(World, Component, View, ViewMut);
