//! A reference design that is built for speed: tables with aligned columns, which know the moves between them.

mod lookup;
mod routes;
mod slots;
mod store;
mod table;

use std::{any::TypeId, iter, mem::ManuallyDrop, ptr::NonNull};

pub use self::store::Storage as Native;
use self::{
    slots::BARE,
    store::Gap,
    table::{Kind, Kinds, Table},
};
use super::NativeBundle;
use crate::{
    backend::{Access, ComponentType, Description, Epoch, Layout, Library, Store, Stores, Values},
    query::{Queryable, TableView},
    types::{Entity, Error},
};

/// A design of polyecs's own, which is built to be the fastest: tables that know the moves between them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Dense;

pub mod bounds {
    pub use crate::backends::bounds::{Anything as Bundle, Anything as Component, Anything as Resource};
}

/// For the macros' output.
pub mod generated {}

impl Queryable for Native {
    type View = TableView<lookup::Lookup>;
}

#[inline(always)]
fn kinds(columns: &[Values<Native>]) -> impl Kinds<'_> {
    columns.iter().map(|column| column.key())
}

#[inline(always)]
fn described<'a>(types: &'a [&'static Description<Native>]) -> impl Kinds<'a> {
    types.iter().map(|description| &description.ty.key)
}

/// # Safety
///
/// The gap must be for the columns' types, and have `rows` rows. Each must have so many values, which are given up.
#[cfg_attr(not(debug_assertions), inline(always))]
unsafe fn pour(columns: &[Values<Native>], gap: &Gap<'_>, rows: usize) {
    for (number, column) in columns.iter().enumerate() {
        // SAFETY: as the caller promises.
        unsafe { gap.write(number, column.first, column.size(), rows) };
    }
}

// SAFETY: the cell is a reference, and a column has any alignment.
unsafe impl Library for Native {
    type Cell<'w> = &'w Native;
    type Key = Kind;
    type Filler = ();

    const EDITS_IN_RUNS: bool = true;
}

// SAFETY: every handle is checked against its slot. `reserve` writes nothing that a query reads.
unsafe impl Store for Native {
    type Identity = Epoch;

    fn empty() -> Self {
        Self::new()
    }

    #[inline]
    fn identity(&self, epoch: Epoch) -> Epoch {
        epoch
    }

    #[inline]
    fn shared(&self) -> &Self {
        self
    }

    #[inline(always)]
    fn own_storage<T: Send + Sync + 'static, const USE: u8>(
        &self,
    ) -> Result<Option<&'static Description<Self>>, Error> {
        Ok(Some(const { &Description::of::<T, USE>() }))
    }

    #[inline]
    unsafe fn reserve(store: &Self) -> Entity {
        store.rows.slots.reserve()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn fill(&mut self, entities: &[Entity], columns: &[Values<Self>]) {
        // SAFETY: as the caller promises. No edit reaches an entity that is only reserved.
        unsafe { pour(columns, &self.spawner(kinds(columns)).add(entities), entities.len()) };
    }

    #[inline]
    fn despawn(&mut self, entity: Entity) -> bool {
        let was_alive = self.rows.unlist(entity);
        if was_alive {
            self.rows.slots.free(entity);
        }
        was_alive
    }

    fn park(&mut self, entity: Entity) -> Option<Entity> {
        // SAFETY: it has just lost its row, and this table has no columns.
        self.rows.unlist(entity).then(|| unsafe { self.rows.list(&[entity], BARE) }).map(|_| entity)
    }

    fn revive(&mut self, entities: &[Entity]) {
        for &entity in entities {
            if self.rows.unlist(entity) {
                self.rows.slots.vacate(entity);
            }
        }
    }

    #[inline]
    fn contains(&self, entity: Entity) -> bool {
        self.rows.slots.find(entity).is_some()
    }

    fn len(&self) -> usize {
        self.rows.tables.iter().map(|table| table.entities.len()).sum()
    }

    fn layouts(&self, _: &[ComponentType<Self>]) -> Vec<Layout> {
        let types = |table: &Table| table.columns.iter().map(|column| Some(column.kind.id)).collect();
        let filled = self.rows.tables.iter().filter(|table| !table.entities.is_empty());
        filled.map(|table| Layout::new(types(table), table.entities.clone(), true)).collect()
    }

    /// The route is found from the types alone, so that the values need no copy on the stack.
    #[inline]
    unsafe fn spawn_reserved<N: NativeBundle>(&mut self, entity: Entity, bundle: N) {
        let mut spawner = N::describe(|types| self.spawner(described(types)));
        // SAFETY: the handle is reserved, and the columns are those of the types.
        unsafe {
            let gap = spawner.add(&[entity]);
            bundle.give_away(|columns| pour(columns, &gap, 1));
        }
    }

    unsafe fn spawn_batch<N: NativeBundle>(&mut self, bundles: impl Iterator<Item = N>) -> Vec<Entity> {
        N::describe(|types| {
            let mut spawner = self.spawner(described(types));
            spawner.make_room(bundles.size_hint().0);
            let spawn = |bundle: N| {
                let entity = spawner.reserve();
                // SAFETY: the handle has just been reserved, and the columns are those of the types.
                bundle.give_away(|columns| unsafe { pour(columns, &spawner.add(&[entity]), 1) });
                entity
            };
            bundles.map(spawn).collect()
        })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn insert_values(&mut self, entity: Entity, columns: &[Values<Self>]) -> bool {
        // SAFETY: as the caller promises. The values go into the gap, or are dropped.
        unsafe {
            let gap = self.widen(entity, kinds(columns));
            match &gap {
                Some(gap) => pour(columns, gap, 1),
                None => columns.iter().for_each(|column| column.discard()),
            }
            gap.is_some()
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn remove_values(&mut self, entity: Entity, types: &[&'static Description<Self>]) -> bool {
        self.narrow(entity, described(types))
    }
}

// SAFETY: a column is found by the `TypeId` of its values.
unsafe impl<T: Send + Sync + 'static> Stores<T> for Native {
    const KEY: Kind = Kind::of::<T>();
    const FILLER: () = ();

    #[inline]
    fn insert_component(&mut self, entity: Entity, value: T) -> bool {
        // SAFETY: the gap is for one `T`, which is moved there.
        unsafe {
            let Some(gap) = self.widen(entity, iter::once(const { &Kind::of::<T>() })) else { return false };
            gap.write(0, NonNull::from(&ManuallyDrop::new(value)).cast(), size_of::<T>(), 1);
        }
        true
    }

    #[inline]
    fn remove_component(&mut self, entity: Entity) -> bool {
        self.narrow(entity, iter::once(const { &Kind::of::<T>() }))
    }

    fn take_component(&mut self, entity: Entity) -> Result<Option<T>, Error> {
        // SAFETY: it is a `T`, which the table then forgets.
        let value = self.rows.find(entity, TypeId::of::<T>()).map(|value| unsafe { value.cast().read() });
        Ok(value.inspect(|_| self.forget(entity, &Kind::of::<T>())))
    }

    #[inline]
    unsafe fn find_component(store: &Self, entity: Entity, _: Access) -> Option<NonNull<T>> {
        store.rows.find(entity, TypeId::of::<T>()).map(NonNull::cast)
    }
}
