//! A reference design, after the simple ECS in Adamek's thesis: a map from each entity to its boxed
//! components, a bit mask per entity, and a scan of all masks for each query.

mod order;
mod scan;
mod store;

use std::ptr::NonNull;

pub use self::store::Records as Native;
use self::store::Records;
use crate::{
    backend::{
        Access, ComponentType, Description, Epoch, Layout, Library, Store, Stores, Values, layouts_by,
    },
    query::{Queryable, SetView},
    types::{Entity, Error},
    world::World,
};

/// A reference design to measure against: a map from entities to boxed components, scanned by bit mask.
#[derive(Clone, Copy, Debug, Default)]
pub struct Naive;

impl World<Naive> {
    /// From now on, each loop and query visits its entities in another order, drawn from the seed. A
    /// game whose result changes then depends on visit order.
    pub fn shuffle(&mut self, seed: u64) {
        self.store.shuffle.set(Some(seed));
    }
}

pub mod bounds {
    pub use crate::backends::bounds::{Anything as Bundle, Anything as Component, Anything as Resource};
}

/// For the macros' output.
pub mod generated {}

impl Queryable for Records {
    type View = SetView<scan::Scan>;

    const SCATTERS_ROWS: bool = true;
}

// SAFETY: the cell is a reference.
unsafe impl Library for Records {
    type Cell<'w> = &'w Records;
    /// A type's `TypeId` is enough.
    type Key = ();
    type Filler = ();
}

// SAFETY: every handle is looked up in the map.
unsafe impl Store for Records {
    type Identity = Epoch;

    /// Each scan draws its order from the store.
    const SUITS_THREADS: bool = false;

    fn empty() -> Self {
        Self::default()
    }

    fn identity(&self, epoch: Epoch) -> Epoch {
        epoch
    }

    fn shared(&self) -> &Self {
        self
    }

    #[inline(always)]
    fn own_storage<T: Send + Sync + 'static, const USE: u8>(
        &self,
    ) -> Result<Option<&'static Description<Self>>, Error> {
        Ok(Some(const { &Description::of::<T, USE>() }))
    }

    unsafe fn reserve(store: &Self) -> Entity {
        store.new_id()
    }

    unsafe fn fill(&mut self, entities: &[Entity], columns: &[Values<Self>]) {
        // Entity by entity, so that the boxes of one are allocated together, as in the design.
        for (row, entity) in entities.iter().enumerate() {
            self.add(*entity);
            // SAFETY: each column has a value per entity, which the caller gives up.
            columns.iter().for_each(|column| _ = unsafe { column.insert(row, self, *entity) });
        }
    }

    fn despawn(&mut self, entity: Entity) -> bool {
        self.remove_entity(entity)
    }

    /// No id is ever used again, and `fill` takes any.
    fn park(&mut self, entity: Entity) -> Option<Entity> {
        self.despawn(entity);
        None
    }

    fn contains(&self, entity: Entity) -> bool {
        self.record(entity).is_some()
    }

    fn len(&self) -> usize {
        self.entities().len()
    }

    fn layouts(&self, _: &[ComponentType<Self>]) -> Vec<Layout> {
        layouts_by(self.entities().iter().copied(), |entity, types| {
            let has = |bit| self.record(entity).is_some_and(|record| record.value(bit).is_some());
            types.extend(self.types().filter(|(_, bit)| has(*bit)).map(|(id, _)| Some(id)));
        })
    }
}

// SAFETY: a bit stands for one type.
unsafe impl<T: Send + 'static> Stores<T> for Records {
    const KEY: () = ();
    const FILLER: () = ();

    fn insert_component(&mut self, entity: Entity, value: T) -> bool {
        self.insert(entity, value)
    }

    fn remove_component(&mut self, entity: Entity) -> bool {
        self.remove::<T>(entity)
    }

    fn take_component(&mut self, entity: Entity) -> Result<Option<T>, Error> {
        Ok(self.take(entity))
    }

    unsafe fn find_component(store: &Self, entity: Entity, _: Access) -> Option<NonNull<T>> {
        store.find(entity)
    }
}
