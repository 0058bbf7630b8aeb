//! A reference design: hecs's archetypes, in which each component is behind a `Box`, as an object is
//! in a language with reference types.

use std::{any::TypeId, ptr::NonNull};

use hecs::EntityBuilder;

use super::{
    NativeBundle,
    archetypes::{self, Archetypes, ColumnKey, OnArchetypes, to_native},
};
use crate::{
    backend::{
        Access, ColumnPointer, ComponentType, Description, Epoch, Layout, Library, Store, Stores, Values,
    },
    query::{Queryable, TableView},
    types::{Entity, Error},
};

/// A reference design to measure against: archetypes whose components are each in a `Box`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Boxed;

#[derive(Default)]
pub struct Native {
    world: hecs::World,
    /// Kept for its memory.
    builder: EntityBuilder,
}

pub mod bounds {
    pub use crate::backends::bounds::{Anything as Bundle, Anything as Component, Anything as Resource};
}

/// For the macros' output.
pub mod generated {}

#[derive(Clone, Copy)]
pub struct Key {
    boxed: TypeId,
    columns: ColumnKey,
}

/// The first box of a column.
#[derive(Clone, Copy)]
pub struct Boxes(NonNull<u8>);

impl From<NonNull<u8>> for Boxes {
    fn from(first: NonNull<u8>) -> Self {
        Self(first)
    }
}

impl ColumnPointer for Boxes {
    #[inline(always)]
    unsafe fn value(self, row: usize, _: usize) -> NonNull<u8> {
        // SAFETY: the column has the row. Its box is only read, as a pointer, also to write its value.
        unsafe { self.0.cast::<NonNull<u8>>().add(row).read() }
    }
}

impl OnArchetypes for Native {
    type Column = Boxes;
    const IS_BOXED: bool = true;

    fn column_key(key: &Key) -> &ColumnKey {
        &key.columns
    }
}

impl Queryable for Native {
    type View = TableView<Archetypes<Self>>;

    const SCATTERS_ROWS: bool = true;
}

impl Native {
    /// # Safety
    ///
    /// Each column must have this row, whose values the caller gives up.
    #[inline]
    unsafe fn gather(&mut self, columns: &[Values<Self>], row: usize) {
        // SAFETY: as the caller promises.
        columns.iter().for_each(|column| unsafe { column.filler()(&mut self.builder, column.row(row)) });
    }
}

// SAFETY: the cell is a reference.
unsafe impl Library for Native {
    type Cell<'w> = &'w hecs::World;
    type Key = Key;
    /// Moves a value into a box, and that into the builder.
    type Filler = unsafe fn(&mut EntityBuilder, NonNull<u8>);
}

// SAFETY: hecs checks every handle, and the builder takes over each value.
unsafe impl Store for Native {
    type Identity = Epoch;

    fn empty() -> Self {
        Self::default()
    }

    #[inline]
    fn identity(&self, epoch: Epoch) -> Epoch {
        epoch
    }

    #[inline]
    fn shared(&self) -> &hecs::World {
        &self.world
    }

    #[inline(always)]
    fn own_storage<T: Send + Sync + 'static, const USE: u8>(
        &self,
    ) -> Result<Option<&'static Description<Self>>, Error> {
        Ok(Some(const { &Description::of::<T, USE>() }))
    }

    #[inline]
    unsafe fn reserve(world: &hecs::World) -> Entity {
        Entity(world.reserve_entity().to_bits())
    }

    unsafe fn fill(&mut self, entities: &[Entity], columns: &[Values<Self>]) {
        for (row, entity) in entities.iter().enumerate() {
            // SAFETY: each column has a value per entity.
            unsafe { self.gather(columns, row) };
            _ = self.world.insert(to_native(*entity).expect("from `reserve`"), self.builder.build());
        }
    }

    #[inline]
    fn despawn(&mut self, entity: Entity) -> bool {
        to_native(entity).is_some_and(|entity| self.world.despawn(entity).is_ok())
    }

    fn park(&mut self, entity: Entity) -> Option<Entity> {
        archetypes::park(&mut self.world, entity)
    }

    fn revive(&mut self, entities: &[Entity]) {
        archetypes::revive(&mut self.world, entities);
    }

    fn contains(&self, entity: Entity) -> bool {
        to_native(entity).is_some_and(|entity| self.world.contains(entity))
    }

    fn len(&self) -> usize {
        self.world.len() as usize
    }

    fn layouts(&self, known: &[ComponentType<Self>]) -> Vec<Layout> {
        archetypes::layouts::<Self>(&self.world, |boxed| {
            known.iter().find(|ty| ty.key.boxed == boxed).map(|ty| ty.id)
        })
    }

    #[inline]
    unsafe fn spawn<N: NativeBundle>(&mut self, bundle: N) -> Entity {
        // SAFETY: each column has the bundle's one value.
        bundle.give_away(|columns| unsafe { self.gather(columns, 0) });
        Entity(self.world.spawn(self.builder.build()).to_bits())
    }

    unsafe fn spawn_batch<N: NativeBundle>(&mut self, bundles: impl Iterator<Item = N>) -> Vec<Entity> {
        // SAFETY: passed on to the caller.
        bundles.map(|bundle| unsafe { self.spawn(bundle) }).collect()
    }
}

// SAFETY: a `T` is stored as a `Box<T>`, which hecs finds by its `TypeId`.
unsafe impl<T: hecs::Component> Stores<T> for Native {
    const KEY: Key = Key { boxed: TypeId::of::<Box<T>>(), columns: ColumnKey::of::<Box<T>>() };
    const FILLER: Self::Filler = |builder, value| {
        // SAFETY: the pointer is to a `T` that the caller gives up.
        builder.add(Box::new(unsafe { value.cast::<T>().read() }));
    };

    #[inline]
    fn insert_component(&mut self, entity: Entity, value: T) -> bool {
        let Some(entity) = to_native(entity) else { return false };
        match self.world.query_one_mut::<&mut Box<T>>(entity) {
            Ok(old) => **old = value,
            Err(_) => return self.world.insert_one(entity, Box::new(value)).is_ok(),
        }
        true
    }

    #[inline]
    fn remove_component(&mut self, entity: Entity) -> bool {
        let removal = to_native(entity).map(|entity| self.world.remove_one::<Box<T>>(entity));
        !matches!(removal, None | Some(Err(hecs::ComponentError::NoSuchEntity)))
    }

    fn take_component(&mut self, entity: Entity) -> Result<Option<T>, Error> {
        Ok(to_native(entity).and_then(|entity| Some(*self.world.remove_one::<Box<T>>(entity).ok()?)))
    }

    #[inline]
    unsafe fn find_component(world: &hecs::World, entity: Entity, _: Access) -> Option<NonNull<T>> {
        // SAFETY: nothing writes the box. It is read as a pointer, also to write its value.
        unsafe { Some(NonNull::from(world.get_unchecked::<&Box<T>>(to_native(entity)?).ok()?).cast().read()) }
    }
}
