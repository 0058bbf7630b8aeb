//! A reference design, after the simple ECS in Adamek's thesis: a map from each entity to its boxed
//! components, a bit mask per entity, and a scan of all masks for each query.

mod order;
mod store;
mod view;

use self::store::Store;
use crate::{
    Entity, World,
    backend::{Epoch, Layout, Library, Stores},
    backends::{NativeBundle, NativeComponent},
    piecewise,
    query::Columns,
};

/// A reference design to measure against: a map from entities to boxed components, scanned by bit mask.
#[derive(Clone, Copy, Debug, Default)]
pub struct Naive;

impl World<Naive> {
    /// From now on, each loop and query visits its entities in another order, drawn from the seed. A
    /// game whose result changes then depends on visit order.
    pub fn shuffle(&mut self, seed: u64) {
        self.native.shuffle.set(Some(seed));
    }
}

pub mod bounds {
    pub use crate::backends::bounds::{Anything as Bundle, Anything as Component, Anything as Resource};
}

/// For the macros' output.
pub mod generated {}

impl<T> Stores<T> for Naive {}

impl Library for Naive {
    type NativeWorld = Store;
    type Cell<'w> = &'w Store;
    type Identity = Epoch;
    type Column = piecewise::Column<Store>;
    type View<C: Columns> = view::NaiveView;

    fn new_world() -> Store {
        Store::default()
    }

    fn identity(_: &Store, epoch: Epoch) -> Epoch {
        epoch
    }

    fn shared(store: &Store) -> &Store {
        store
    }

    fn spawn<N: NativeBundle>(store: &mut Store, bundle: N) -> Entity {
        let entity = store.new_id();
        Self::spawn_reserved(store, entity, bundle);
        entity
    }

    fn spawn_batch<N: NativeBundle>(store: &mut Store, bundles: impl Iterator<Item = N>) -> Vec<Entity> {
        bundles.map(|bundle| Self::spawn(store, bundle)).collect()
    }

    fn reserve(store: &Store) -> Entity {
        store.new_id()
    }

    fn spawn_reserved<N: NativeBundle>(store: &mut Store, entity: Entity, bundle: N) {
        store.add(entity);
        piecewise::insert_all::<Self, N>(store, entity, bundle);
    }

    fn column<T: NativeComponent>(values: Vec<T>) -> Self::Column {
        piecewise::column::<Self, T>(values)
    }

    fn spawn_columns(store: &mut Store, entities: &[Entity], columns: Vec<Self::Column>) {
        entities.iter().for_each(|entity| store.add(*entity));
        columns.into_iter().for_each(|insert| insert(store, entities));
    }

    fn layouts(store: &Store) -> Vec<Layout> {
        let membership = |(id, bit)| -> piecewise::Membership<'_> {
            (
                Some(id),
                Box::new(move |entity| {
                    store.record(entity).is_some_and(|record| record.value(bit).is_some())
                }),
            )
        };
        piecewise::layouts(
            store.entities().iter().copied(),
            &store.types().map(membership).collect::<Vec<_>>(),
        )
    }

    fn despawn(store: &mut Store, entity: Entity) -> bool {
        store.despawn(entity)
    }

    fn insert<T: NativeComponent>(store: &mut Store, entity: Entity, component: T) -> bool {
        store.insert(entity, component)
    }

    fn remove<T: NativeComponent>(store: &mut Store, entity: Entity) -> bool {
        store.remove::<T>(entity)
    }

    fn get<T: NativeComponent>(store: &Store, entity: Entity) -> Option<&T> {
        // SAFETY: a system writes through `&Store` only while its caller has the store to itself.
        Some(unsafe { store.find(entity)?.as_ref() })
    }

    fn get_mut<T: NativeComponent>(store: &mut Store, entity: Entity) -> Option<&mut T> {
        // SAFETY: the store is borrowed exclusively.
        Some(unsafe { store.find(entity)?.as_mut() })
    }

    fn contains(store: &Store, entity: Entity) -> bool {
        store.record(entity).is_some()
    }

    fn len(store: &Store) -> usize {
        store.entities().len()
    }
}
