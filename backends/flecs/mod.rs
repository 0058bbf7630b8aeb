//! flecs: a library of tables, whose C core is driven directly.
//!
//! The Rust binding's typed layer cannot keep polyecs's rules: it refuses tags as data, leaks `Drop`
//! values, reads through stale handles and keeps its locks after a panic. So types are registered in
//! `component.rs`, every handle is checked in `entities.rs`, and queries use the C iterator, with no
//! C frame on the stack while a user's function runs.

mod component;
mod edits;
mod entities;
mod hosted;
mod lifecycle;
mod loops;
mod native;
mod query;
mod room;
mod tables;
mod world;

use std::{ptr::NonNull, sync::Arc};

use flecs_ecs::core::{ComponentId, World};

pub use self::world::FlecsWorld as Native;
use self::{edits::Destination, world::FlecsWorld};
use super::NativeBundle;
use crate::{
    backend::{
        Access, ComponentType, Description, Epoch, Layout, Library, Selection, Store, Stores, Values,
        WorldCheck, layouts_by,
    },
    journal::Journal,
    query::{Queryable, TableView},
    types::{Entity, Error, Resources},
};

/// The [flecs_ecs](https://docs.rs/flecs_ecs) backend.
#[derive(Clone, Copy, Debug, Default)]
pub struct Flecs;

pub mod bounds {
    pub use flecs_ecs::core::ComponentId as Component;

    pub use crate::backends::bounds::{Anything as Bundle, Anything as Resource};
}

/// For the macros' output.
pub mod generated {
    pub use super::{
        component::{IndexCache, binding_index},
        loops::CachedQuery,
    };
}

#[derive(Clone, Copy)]
pub struct Key {
    register: fn(&World) -> u64,
    is_registered: fn(&World) -> bool,
}

impl FlecsWorld {
    /// Registers the type, if need be.
    #[inline]
    fn id(&self, key: &Key) -> u64 {
        (key.register)(self.handle())
    }

    #[inline]
    fn known_id(&self, key: &Key) -> Option<u64> {
        (key.is_registered)(self.handle()).then(|| self.id(key))
    }
}

impl Queryable for FlecsWorld {
    type View = TableView<tables::Matched>;

    const OPENS_LATE: bool = true;
}

// SAFETY: the cell is a reference.
unsafe impl Library for FlecsWorld {
    type Cell<'w> = &'w FlecsWorld;
    type Key = Key;
    type Filler = ();

    /// flecs allocates columns with `malloc`, whatever alignment it is told.
    const MAX_ALIGN: usize = 2 * size_of::<usize>();
}

// SAFETY: no handle reaches flecs unless `Raw::user` has accepted it.
unsafe impl Store for FlecsWorld {
    /// A world's address may be that of an earlier one, and native code can delete our queries.
    type Identity = Epoch;

    const WRAPS_FOREIGN: bool = true;

    /// Its iterators share one allocator, and a new id may move the index that lookups read.
    const SUITS_THREADS: bool = false;

    fn empty() -> Self {
        Self::create()
    }

    #[inline]
    fn identity(&self, epoch: Epoch) -> Epoch {
        epoch
    }

    #[inline]
    fn shared(&self) -> &Self {
        self
    }

    fn world_check(&mut self, selections: &[Arc<Selection<Self>>]) -> Option<WorldCheck<Self>> {
        query::world_check(self, selections)
    }

    fn share(&mut self) {
        self.raw().end_privacy();
    }

    fn journal(&mut self, _: &mut Resources, make: impl FnOnce() -> Arc<Journal>) -> Arc<Journal> {
        self.raw().journal(make)
    }

    fn register(&mut self, ty: &ComponentType<Self>) {
        self.id(&ty.key);
    }

    fn own_storage<T: Send + Sync + 'static, const USE: u8>(
        &self,
    ) -> Result<Option<&'static Description<Self>>, Error> {
        hosted::storage(
            self,
            const { &Description::of_host::<hosted::ById<T>, T, USE>() },
            const { component::stored_size::<T>() },
        )
    }

    fn holds_any(&self, ty: &ComponentType<Self>) -> bool {
        self.known_id(&ty.key).is_some_and(|id| self.raw().is_held(id))
    }

    #[inline(always)]
    fn check_room(&self, ty: &ComponentType<Self>, more: usize) -> Result<(), Error> {
        room::check(self, ty, more)
    }

    #[inline]
    unsafe fn reserve(world: &Self) -> Entity {
        world.raw().new_entity()
    }

    unsafe fn fill(&mut self, entities: &[Entity], columns: &[Values<Self>]) {
        // SAFETY: passed on to the caller.
        unsafe { edits::fill(self, entities, columns) };
    }

    #[inline]
    fn despawn(&mut self, entity: Entity) -> bool {
        self.raw().user(entity).map(entities::Live::despawn).is_some()
    }

    fn dependents(&self, entity: Entity, found: &mut Vec<Entity>) {
        self.raw().add_dependents(entity, found);
    }

    fn park(&mut self, entity: Entity) -> Option<Entity> {
        self.raw().user(entity)?.clear();
        Some(entity)
    }

    #[inline]
    fn contains(&self, entity: Entity) -> bool {
        self.raw().user(entity).is_some()
    }

    fn len(&self) -> usize {
        self.raw().count_users()
    }

    fn layouts(&self, known: &[ComponentType<Self>]) -> Vec<Layout> {
        let mut types = self.raw().derived_types();
        types.extend(hosted::types(self));
        types.extend(known.iter().filter_map(|ty| Some((self.known_id(&ty.key)?, ty.id))));
        let types_of = |table| self.raw().ids_of(table).iter().map(|id| types.get(id).copied());
        if self.raw().is_private() {
            let mut layouts = Vec::new();
            self.raw().for_each_plain_table(|table, entities| {
                layouts.push(Layout::new(types_of(table).collect(), entities.to_vec(), true));
            });
            return layouts;
        }
        layouts_by(self.raw().users(), |entity, found| {
            found.extend(types_of(self.raw().record(entity).expect("it is alive").table));
        })
    }

    unsafe fn spawn<N: NativeBundle>(&mut self, bundle: N) -> Entity {
        self.raw().assert_room_for_entities(1);
        // SAFETY: each column has the bundle's one value.
        bundle.give_away(|columns| unsafe {
            match Destination::of(self, columns) {
                Some(destination) => destination.spawn(None, 0),
                None => self.spawn_columns(1, columns)[0],
            }
        })
    }

    unsafe fn spawn_columns(&mut self, len: usize, columns: &[Values<Self>]) -> Vec<Entity> {
        self.raw().assert_room_for_entities(len);
        // SAFETY: passed on to the caller.
        unsafe {
            if let Some(destination) = Destination::of(self, columns) {
                return destination.spawn_bulk(len);
            }
            let entities = self.reserve_many(len);
            self.fill(&entities, columns);
            entities
        }
    }

    unsafe fn insert_values(&mut self, entity: Entity, columns: &[Values<Self>]) -> bool {
        // SAFETY: passed on to the caller.
        unsafe { edits::insert(self, entity, columns) }
    }

    fn remove_values(&mut self, entity: Entity, types: &[&'static Description<Self>]) -> bool {
        let ids = types.iter().filter_map(|description| self.known_id(&description.ty.key));
        self.raw().user(entity).map(|entity| entity.remove_all(ids)).is_some()
    }
}

// SAFETY: the id is the one under which `T` has registered itself.
unsafe impl<T: ComponentId> Stores<T> for FlecsWorld {
    const KEY: Key = Key {
        register: |world| T::entity_id(world),
        is_registered: |world| T::is_registered_with_world(world),
    };
    const FILLER: () = ();

    #[inline]
    fn insert_component(&mut self, entity: Entity, value: T) -> bool {
        self.raw().user(entity).map(|entity| entity.insert(T::entity_id(self.handle()), value)).is_some()
    }

    #[inline]
    fn remove_component(&mut self, entity: Entity) -> bool {
        let component = self.known_id(&<Self as Stores<T>>::KEY);
        self.raw().user(entity).map(|entity| component.map(|component| entity.remove(component))).is_some()
    }

    fn take_component(&mut self, entity: Entity) -> Result<Option<T>, Error> {
        let found = self.raw().user(entity).zip(self.known_id(&<Self as Stores<T>>::KEY));
        found.map_or(Ok(None), |(entity, component)| entity.take(component))
    }

    #[inline]
    unsafe fn find_component(world: &Self, entity: Entity, _: Access) -> Option<NonNull<T>> {
        world.raw().user(entity)?.find(world.known_id(&<Self as Stores<T>>::KEY)?)
    }
}
