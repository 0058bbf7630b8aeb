//! A sparse set as plain arrays, which can be read without naming its component type.

use std::{
    any::{TypeId, type_name},
    ptr,
    ptr::NonNull,
    sync::LazyLock,
};

use shipyard::{
    EntityId, View, ViewMut, World,
    advanced::Storage,
    all_storages::CustomStorageAccess,
    iter::{IntoShiperator, ShiperatorCaptain},
    sparse_set::{SparseArray, SparseSet},
};

use super::{UNBORROWED, bounds::Component};
use crate::{
    backend::{Description, uses::TAKE},
    types::Foreign,
};

const PAGE: usize = 32;
type Page = Option<Box<[EntityId; PAGE]>>;

/// The three arrays of a set.
#[derive(Clone, Copy)]
pub struct Set<'w> {
    /// By entity index: the entity's generation, with its row in place of the index.
    pages: &'w [Page],
    pub(super) entities: &'w [EntityId],
    pub(super) values: NonNull<u8>,
}

impl Set<'_> {
    pub(super) const EMPTY: Self = Self { pages: &[], entities: &[], values: NonNull::dangling() };

    /// `entity` is not retired.
    #[inline(always)]
    pub(super) fn row_of(&self, entity: EntityId) -> Option<usize> {
        let entry = self.pages.get(entity.uindex() / PAGE)?.as_ref()?[entity.uindex() % PAGE];
        (entry.r#gen() == entity.r#gen()).then(|| entry.uindex())
    }

    #[inline(always)]
    pub(super) fn is(&self, other: &Self) -> bool {
        self.entities.as_ptr() == other.entities.as_ptr()
    }
}

/// A set of entities without values, which has those of several others.
#[derive(Default)]
pub struct Union {
    pages: Vec<Page>,
    entities: Vec<EntityId>,
}

impl Union {
    pub(super) fn of<'w>(&'w mut self, sets: impl Iterator<Item = Set<'w>>) -> Set<'w> {
        let Self { pages, entities } = self;
        entities.drain(..).for_each(|old| *entry(pages, old) = EntityId::dead());
        for &entity in sets.flat_map(|set| set.entities) {
            let entry = entry(pages, entity);
            if *entry == EntityId::dead() {
                *entry = EntityId::new_from_index_and_gen(entities.len() as u64, entity.r#gen());
                entities.push(entity);
            }
        }
        Set { pages, entities, values: NonNull::dangling() }
    }
}

fn entry(pages: &mut Vec<Page>, entity: EntityId) -> &mut EntityId {
    pages.resize(pages.len().max(entity.uindex() / PAGE + 1), None);
    &mut pages[entity.uindex() / PAGE].get_or_insert_with(|| Box::new([EntityId::dead(); PAGE]))
        [entity.uindex() % PAGE]
}

/// Checks how shipyard lays a set out, on an entity whose index, generation and row all differ.
pub(super) static LAYOUT: LazyLock<()> = LazyLock::new(|| {
    let mut world = World::new();
    let entities: Vec<_> = (0..2 * PAGE).map(|_| world.add_entity(())).collect();
    world.delete_entity(entities[PAGE + 5]);
    entities[..3].iter().for_each(|entity| world.add_component(*entity, Foreign(0_u8)));
    let probe = world.add_entity(Foreign(0_u8));
    // SAFETY: nothing edits the world any more.
    let set = unsafe { open::<Foreign<u8>>(&world) };
    let is_as_assumed =
        [probe, entities[PAGE + 5], entities[4]].map(|it| set.row_of(it)) == [Some(3), None, None];
    assert!(is_as_assumed, "this release of shipyard lays its sets out in a way that polyecs does not know");
});

/// Nothing may edit the world while the result lives, as that outlasts shipyard's own borrow.
type OpenSet = for<'w> unsafe fn(&'w World) -> Set<'w>;

#[derive(Clone, Copy)]
pub struct Key {
    pub(super) storage: TypeId,
    /// For a `Foreign` of the type.
    pub(super) describe: fn() -> &'static Description<World>,
    pub(super) read: OpenSet,
    pub(super) write: OpenSet,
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
    const { &Description::of::<T, TAKE>() }
}

/// Whether the world has a set for a type of this name, which cannot be named as one of shipyard's.
pub(super) fn has_set_named(world: &World, component: &str) -> bool {
    let prefix = type_name::<SparseSet<Foreign<()>>>().split_inclusive('<').next().unwrap_or_default();
    let all = world.all_storages().expect(UNBORROWED);
    all.iter_storages().iter().any(|storage| {
        storage.name().strip_prefix(prefix).and_then(|rest| rest.strip_suffix('>')) == Some(component)
    })
}

/// # Safety
///
/// The set must stay as it is for `'w`, and have `len` entities and values, which start there.
unsafe fn arrays<'w, T: Component>(
    set: &SparseSet<T>,
    entities: NonNull<EntityId>,
    values: NonNull<T>,
    len: usize,
) -> Set<'w> {
    const { assert!(size_of::<SparseArray<EntityId, PAGE>>() == size_of::<Vec<Page>>()) };
    let sparse: &SparseArray<EntityId, PAGE> = set.sparse_array().expect("a sparse set has one");
    // SAFETY: as the caller promises. The array has one field, this vector, and no room for anything else.
    let (pages, entities) = unsafe {
        (&*ptr::from_ref(sparse).cast::<Vec<Page>>(), NonNull::slice_from_raw_parts(entities, len).as_ref())
    };
    Set { pages, entities, values: values.cast() }
}

unsafe fn open<T: Component>(world: &World) -> Set<'_> {
    let view = world.borrow::<View<'_, T>>().expect(UNBORROWED);
    let (_, len, entities) = (&view).into_shiperator(&mut Default::default());
    // SAFETY: the caller promises that the world stays as it is.
    unsafe { arrays(&view, entities.ptr, NonNull::from(view.as_slice()).cast(), len) }
}

unsafe fn open_mut<T: Component>(world: &World) -> Set<'_> {
    let mut view = world.borrow::<ViewMut<'_, T>>().expect(UNBORROWED);
    if view.is_empty() {
        return Set::EMPTY;
    }
    let (window, len, entities) = (&mut view).into_shiperator(&mut Default::default());
    // SAFETY: as in `open`. The set has a first value, and the others follow it. shipyard lends no mutable slice.
    unsafe {
        let values = NonNull::<T>::from(window.get_captain_data(0));
        arrays(&view, entities.ptr, values, len)
    }
}
