//! Sparse sets whose component type is known only by its `TypeId`.

use std::{any::TypeId, ptr, ptr::NonNull};

use shipyard::{
    AddComponent, EntitiesViewMut, EntityId, View, ViewMut, World,
    advanced::Storage,
    all_storages::CustomStorageAccess,
    iter::{IntoShiperator, ShiperatorCaptain},
    sparse_set::{SparseArray, SparseSet},
};

use super::{UNBORROWED, bounds::Component, fresh, native::to_native};
use crate::{
    Entity,
    backend::Layout,
    backends::NativeComponent,
    bundle::{ColumnVisitor, Parts},
    known_types::TypeTable,
    piecewise::{self, Membership},
};

const PAGE: usize = 32;
type Page = Option<Box<[EntityId; PAGE]>>;

/// The three arrays of a set. They borrow the world, and dangle once it changes.
#[derive(Clone, Copy)]
pub(super) struct Set {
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

pub(super) type Open = fn(&World) -> Set;

#[derive(Clone, Copy)]
pub(super) struct Kind {
    storage: TypeId,
    /// To read, and to write.
    pub(super) open: [Open; 2],
    pub(super) tracks_writes: fn(&World) -> bool,
}

pub(super) static KINDS: TypeTable<Kind> = TypeTable::new();

pub(super) fn meet<T: Component>() {
    KINDS.insert::<T>(Kind {
        storage: TypeId::of::<SparseSet<T>>(),
        open: [open::<T>, open_mut::<T>],
        tracks_writes: |world| world.borrow::<View<'_, T>>().expect(UNBORROWED).is_tracking_modification(),
    });
}

fn pages<T: Component>(set: &SparseSet<T>) -> *const [Page] {
    const { assert!(size_of::<SparseArray<EntityId, PAGE>>() == size_of::<Vec<Page>>()) };
    let sparse: &SparseArray<EntityId, PAGE> = set.sparse_array().expect("a sparse set has one");
    // SAFETY: in the pinned shipyard, it is a newtype of this vector. Only `index_of` reads it there,
    // for which the type would have to be known.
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

/// Fills one set after another, as shipyard's own bulk path does for its shorter tuples.
pub(super) fn spawn_batch<N: Parts>(world: &World, bundles: impl Iterator<Item = N>) -> Vec<Entity> {
    struct Fill<'w>(&'w World, &'w [EntityId]);

    impl ColumnVisitor for Fill<'_> {
        fn visit<T: NativeComponent>(&mut self, values: &mut Vec<T>) {
            let mut view = self.0.borrow::<ViewMut<'_, T>>().expect(UNBORROWED);
            view.reserve(values.len());
            self.1
                .iter()
                .zip(values.drain(..))
                .for_each(|(id, value)| view.add_component_unchecked(*id, value));
        }
    }

    let (mut columns, len) = N::transpose(bundles);
    let mut entities = world.borrow::<EntitiesViewMut<'_>>().expect(UNBORROWED);
    let ids: Vec<_> = (0..len).map(|_| fresh(|| entities.add_entity((), ()))).collect();
    N::for_each_column(&mut columns, &mut Fill(world, &ids));
    ids.into_iter().map(Entity::from).collect()
}

pub(super) fn layouts(world: &World, entities: impl Iterator<Item = Entity>) -> Vec<Layout> {
    let (all, kinds) = (world.all_storages().expect(UNBORROWED), KINDS.all());
    let storages = all.iter_storages();
    let sets = storages.iter().filter_map(|storage| {
        let (sparse, id) = (storage.sparse_array()?, std::any::Any::type_id(storage.any()));
        let component = kinds.iter().find(|(_, kind)| kind.storage == id).map(|(component, _)| *component);
        let has = move |entity| to_native(entity).is_some_and(|id| sparse.contains(id));
        Some::<Membership<'_>>((component, Box::new(has)))
    });
    piecewise::layouts(entities, &sets.collect::<Vec<_>>())
}
