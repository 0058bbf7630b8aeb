//! hecs: a library of tables, which it calls archetypes.

mod identity;
mod loops;
mod native;
mod spawn;

use std::{ptr::NonNull, sync::Arc};

use hecs::{ColumnBatchBuilder, TypeInfo, World};

use super::{
    NativeBundle,
    archetypes::{self, Archetypes, ColumnKey, OnArchetypes, to_native},
};
use crate::{
    backend::{
        Access, ComponentType, Description, Epoch, Layout, Library, Selection, Store, Stores, Values,
        WorldCheck,
    },
    journal::{Carried, Journal},
    query::{Queryable, TableView},
    types::{Entity, Error, Resources},
};

/// The [hecs](https://docs.rs/hecs) backend.
#[derive(Clone, Copy, Debug, Default)]
pub struct Hecs;

pub type Native = World;

pub mod bounds {
    pub use super::spawn::Bundle;
    pub use crate::backends::bounds::{Anything as Component, Anything as Resource};
}

/// For the macros' output.
pub mod generated {
    pub use super::loops::ColumnQuery;
}

#[derive(Clone, Copy)]
pub struct Filler {
    info: fn() -> TypeInfo,
    /// Moves so many values into a batch.
    pour: unsafe fn(&ColumnBatchBuilder, NonNull<u8>, usize),
}

impl OnArchetypes for World {
    type Column = NonNull<u8>;
    const IS_BOXED: bool = false;

    fn column_key(key: &ColumnKey) -> &ColumnKey {
        key
    }
}

impl Queryable for World {
    type View = TableView<Archetypes<Self>>;
}

// SAFETY: the cell is a reference.
unsafe impl Library for World {
    type Cell<'w> = &'w World;
    type Key = ColumnKey;
    type Filler = Filler;

    const EDITS_IN_RUNS: bool = true;
}

// SAFETY: hecs checks every handle, and has no entities of its own.
unsafe impl Store for World {
    /// hecs keeps a world's id to itself.
    type Identity = Epoch;

    fn empty() -> Self {
        World::new()
    }

    #[inline]
    fn identity(&self, epoch: Epoch) -> Epoch {
        epoch
    }

    #[inline]
    fn shared(&self) -> &World {
        self
    }

    fn world_check(&mut self, _: &[Arc<Selection<Self>>]) -> Option<WorldCheck<Self>> {
        Some(identity::world_check(self))
    }

    /// It searches the archetypes only when there are new ones.
    fn absence_check(&mut self, ty: ComponentType<Self>) -> Option<WorldCheck<Self>> {
        let is_absent = self.archetypes().all(|archetype| !archetype.has_dynamic(ty.id));
        is_absent.then(|| identity::world_check(self))
    }

    #[inline]
    fn journal(&mut self, beside: &mut Resources, make: impl FnOnce() -> Arc<Journal>) -> Arc<Journal> {
        Carried::beside(beside, || {
            let carrier = self.query_mut::<(hecs::Entity, &Carried)>().into_iter().next();
            let Some((entity, journal)) = carrier.map(|(entity, carried)| (entity, carried.0.clone())) else {
                return make();
            };
            _ = World::despawn(self, entity);
            journal
        })
    }

    #[inline(always)]
    fn own_storage<T: Send + Sync + 'static, const USE: u8>(
        &self,
    ) -> Result<Option<&'static Description<Self>>, Error> {
        Ok(Some(const { &Description::of::<T, USE>() }))
    }

    #[inline]
    unsafe fn reserve(world: &World) -> Entity {
        world.reserve_entity().into()
    }

    unsafe fn fill(&mut self, entities: &[Entity], columns: &[Values<Self>]) {
        if let [entity] = entities {
            // SAFETY: passed on to the caller.
            unsafe { self.insert_values(*entity, columns) };
            return;
        }
        // SAFETY: as above.
        let batch = unsafe { spawn::column_batch(entities.len(), columns) };
        let handles: Vec<_> = entities.iter().filter_map(|entity| to_native(*entity)).collect();
        archetypes::at_given_ids(self, |world| world.spawn_column_batch_at(&handles, batch));
    }

    #[inline]
    fn despawn(&mut self, entity: Entity) -> bool {
        to_native(entity).is_some_and(|entity| World::despawn(self, entity).is_ok())
    }

    fn park(&mut self, entity: Entity) -> Option<Entity> {
        archetypes::park(self, entity)
    }

    fn revive(&mut self, entities: &[Entity]) {
        archetypes::revive(self, entities);
    }

    #[inline]
    fn contains(&self, entity: Entity) -> bool {
        to_native(entity).is_some_and(|entity| World::contains(self, entity))
    }

    fn len(&self) -> usize {
        World::len(self) as usize
    }

    fn layouts(&self, _: &[ComponentType<Self>]) -> Vec<Layout> {
        archetypes::layouts::<Self>(self, Some)
    }

    #[inline]
    unsafe fn spawn<N: NativeBundle>(&mut self, bundle: N) -> Entity {
        World::spawn(self, bundle).into()
    }

    /// A reserved entity is alive and empty. `spawn_at` would search the whole free list.
    #[inline]
    unsafe fn spawn_reserved<N: NativeBundle>(&mut self, entity: Entity, bundle: N) {
        _ = to_native(entity).map(|entity| self.insert(entity, bundle));
    }

    unsafe fn spawn_batch<N: NativeBundle>(&mut self, bundles: impl Iterator<Item = N>) -> Vec<Entity> {
        spawn::batch(self, bundles)
    }

    unsafe fn spawn_columns(&mut self, len: usize, columns: &[Values<Self>]) -> Vec<Entity> {
        let mut entities = Vec::new();
        // SAFETY: passed on to the caller.
        spawn::spawn_columns(self, unsafe { spawn::column_batch(len, columns) }, &mut entities);
        entities
    }

    unsafe fn insert_values(&mut self, entity: Entity, columns: &[Values<Self>]) -> bool {
        // SAFETY: passed on to the caller.
        unsafe { spawn::insert_row(self, entity, columns) }
    }

    #[inline]
    unsafe fn insert_bundle<N: NativeBundle>(&mut self, entity: Entity, bundle: N) -> bool {
        to_native(entity).is_some_and(|entity| self.insert(entity, bundle).is_ok())
    }

    /// hecs takes only a whole bundle out, and has no call for types that are known at run time.
    #[inline]
    fn remove_bundle<N: NativeBundle>(&mut self, entity: Entity) -> bool {
        to_native(entity).is_some_and(|entity| self.remove::<N>(entity).is_ok())
            || N::describe(|types| self.remove_values(entity, types))
    }
}

// SAFETY: hecs finds each type by its `TypeId`.
unsafe impl<T: hecs::Component> Stores<T> for World {
    const KEY: ColumnKey = ColumnKey::of::<T>();
    const FILLER: Filler = Filler {
        info: TypeInfo::of::<T>,
        pour: |batch, first, len| {
            let mut writer = batch.writer::<T>().expect("a declared type");
            // SAFETY: there are so many values of `T`, which the caller gives up.
            (0..len).for_each(|row| _ = writer.push(unsafe { first.cast::<T>().add(row).read() }));
        },
    };

    #[inline]
    fn insert_component(&mut self, entity: Entity, value: T) -> bool {
        to_native(entity).is_some_and(|entity| self.insert_one(entity, value).is_ok())
    }

    #[inline]
    fn remove_component(&mut self, entity: Entity) -> bool {
        let removal = to_native(entity).map(|entity| self.remove_one::<T>(entity));
        !matches!(removal, None | Some(Err(hecs::ComponentError::NoSuchEntity)))
    }

    fn take_component(&mut self, entity: Entity) -> Result<Option<T>, Error> {
        Ok(to_native(entity).and_then(|entity| self.remove_one(entity).ok()))
    }

    #[inline]
    unsafe fn find_component(world: &World, entity: Entity, access: Access) -> Option<NonNull<T>> {
        let entity = to_native(entity)?;
        // SAFETY: the caller has the access that it asks for.
        unsafe {
            match access {
                Access::Read => world.get_unchecked::<&T>(entity).ok().map(NonNull::from),
                Access::Write => world.get_unchecked::<&mut T>(entity).ok().map(NonNull::from),
            }
        }
    }
}
