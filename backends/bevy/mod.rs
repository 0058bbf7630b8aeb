//! bevy_ecs: a library of tables, whose change ticks are kept as bevy keeps them.

mod chains;
mod derived;
mod errors;
mod hosted;
mod limited;
mod loops;
mod native;
mod resources;
mod scheduled;
mod tables;
mod ticks;

use std::{any::TypeId, ptr::NonNull, sync::Arc};

use bevy_ecs::{
    archetype::{Archetype, ArchetypeId},
    component::{Component, ComponentId, IS_RESOURCE},
    observer::Observer,
    ptr::OwningPtr,
    system::SystemIdMarker,
    world::{EntityWorldMut, World, WorldId, unsafe_world_cell::UnsafeWorldCell},
};

use self::native::to_native;
use super::NativeBundle;
use crate::{
    backend::{
        Access, ComponentType, Description, Epoch, Layout, Library, Store, Stores, Values, spawn_in_pieces,
    },
    journal::{Carried, Journal},
    query::{Queryable, TableView},
    types::{Entity, Error, Resource, Resources, unwind::abort_on_panic},
};

/// The [bevy_ecs](https://docs.rs/bevy_ecs) backend.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bevy;

pub type Native = World;

pub mod bounds {
    use bevy_ecs::{bundle::NoBundleEffect, component::Mutable};

    pub trait Component: bevy_ecs::component::Component<Mutability = Mutable> {}
    impl<T: bevy_ecs::component::Component<Mutability = Mutable>> Component for T {}

    pub trait Resource: bevy_ecs::resource::Resource<Mutability = Mutable> {}
    impl<T: bevy_ecs::resource::Resource<Mutability = Mutable>> Resource for T {}

    pub trait Bundle: bevy_ecs::bundle::Bundle<Effect: NoBundleEffect> {}
    impl<T: bevy_ecs::bundle::Bundle<Effect: NoBundleEffect>> Bundle for T {}
}

/// For the macros' output.
pub mod generated {
    pub use super::{
        derived::{clone_behavior, register_required},
        limited::{resource, resource_mut},
        resources::require_is_resource,
    };
}

impl Queryable for World {
    type View = TableView<tables::Archetypes>;
}

/// bevy keeps its resources, observers and registered systems as entities.
#[inline]
fn is_users(world: &World, archetype: &Archetype) -> bool {
    let has = |ty| world.components().get_valid_id(ty).is_some_and(|id| archetype.contains(id));
    // An observer has a hook, which spares most entities the search for its id.
    let is_observer = archetype.has_add_hook() && has(TypeId::of::<Observer>());
    !(archetype.contains(IS_RESOURCE) || is_observer || has(TypeId::of::<SystemIdMarker>()))
}

#[inline(always)]
fn user_entity(world: &mut World, entity: Entity) -> Option<EntityWorldMut<'_>> {
    world
        .get_entity_mut(to_native(entity)?)
        .ok()
        .filter(|entity| is_users(entity.world(), entity.archetype()))
}

// SAFETY: the cell is a pointer, with the marker of a reference.
unsafe impl Library for World {
    type Cell<'w> = UnsafeWorldCell<'w>;
    /// Registers the type, if need be.
    type Key = fn(&mut World) -> ComponentId;
    type Filler = ();

    const ADDS_REQUIRED: bool = true;
}

// SAFETY: bevy checks every handle, and `is_users` hides its own entities. A world's id is its own for life.
unsafe impl Store for World {
    type Identity = WorldId;

    const WRAPS_FOREIGN: bool = true;
    const KEEPS_TICKS: bool = true;
    const KEEPS_RESOURCES: bool = true;

    fn empty() -> Self {
        World::new()
    }

    #[inline]
    fn identity(&self, _: Epoch) -> WorldId {
        self.id()
    }

    #[inline]
    fn shared(&self) -> UnsafeWorldCell<'_> {
        self.as_unsafe_world_cell_readonly()
    }

    #[inline]
    fn exclusive(&mut self) -> UnsafeWorldCell<'_> {
        self.as_unsafe_world_cell()
    }

    fn journal(&mut self, _: &mut Resources, make: impl FnOnce() -> Arc<Journal>) -> Arc<Journal> {
        self.get_resource::<Carried>().map(|carried| carried.0.clone()).unwrap_or_else(|| {
            let journal = make();
            self.insert_resource(Carried(journal.clone()));
            journal
        })
    }

    fn end_tick(world: UnsafeWorldCell<'_>) -> u32 {
        world.increment_change_tick().get()
    }

    /// A `Foreign` of a type with bevy's own derive can bring these into any world.
    #[inline]
    fn has_hooks(world: UnsafeWorldCell<'_>, checked: &mut usize) -> bool {
        let archetypes = world.archetypes();
        let new = std::mem::replace(checked, archetypes.len())..archetypes.len();
        new.into_iter()
            .any(|index| hosted::has_hooks(&archetypes[ArchetypeId::new(index)], world.components()))
    }

    fn register(&mut self, ty: &ComponentType<Self>) {
        (ty.key)(self);
    }

    fn own_storage<T: Send + Sync + 'static, const USE: u8>(
        &self,
    ) -> Result<Option<&'static Description<Self>>, Error> {
        Ok(hosted::is_component(self, TypeId::of::<T>())
            .then_some(const { &Description::of_host::<hosted::ById<T>, T, USE>() }))
    }

    fn holds_any(&self, ty: &ComponentType<Self>) -> bool {
        let archetypes = self.archetypes();
        let having =
            self.components().get_valid_id(ty.id).and_then(|id| archetypes.component_index().get(&id));
        having.is_some_and(|having| having.keys().any(|id| !archetypes[*id].is_empty()))
    }

    /// bevy logs every removal until this is called.
    #[inline]
    fn tidy(&mut self, _: &mut usize) {
        self.clear_trackers();
    }

    #[inline]
    unsafe fn reserve(world: UnsafeWorldCell<'_>) -> Entity {
        world.entity_allocator().alloc().into()
    }

    unsafe fn fill(&mut self, entities: &[Entity], columns: &[Values<Self>]) {
        let ids: Vec<_> = columns.iter().map(|column| column.key()(self)).collect();
        let spawn = |(row, entity): (usize, &Entity)| {
            let entity = to_native(*entity).expect("it is reserved");
            // One that has been parked is there already.
            let mut spawned = match self.entities().contains_spawned(entity) {
                true => self.entity_mut(entity),
                false => self.spawn_empty_at(entity).expect("it is reserved"),
            };
            // SAFETY: each column has this row, of the type of its id, and nothing else will drop it.
            unsafe {
                spawned.insert_by_ids(&ids, columns.iter().map(|column| OwningPtr::new(column.row(row))))
            };
        };
        abort_on_panic(|| entities.iter().enumerate().for_each(spawn));
    }

    #[inline]
    fn despawn(&mut self, entity: Entity) -> bool {
        user_entity(self, entity).map(EntityWorldMut::despawn).is_some()
    }

    #[inline]
    fn dependents(&self, entity: Entity, found: &mut Vec<Entity>) {
        let entity = to_native(entity).and_then(|entity| self.get_entity(entity).ok());
        if let Some(entity) = entity.filter(|entity| entity.archetype().has_despawn_hook()) {
            hosted::add_linked(entity, self.components(), found);
        }
    }

    /// Its children in bevy's own hierarchy go, as they would in a despawn.
    fn park(&mut self, entity: Entity) -> Option<Entity> {
        if let Some(mut entity) = user_entity(self, entity)
            && !entity.despawn_children().is_despawned()
        {
            entity.clear();
        }
        Some(entity)
    }

    #[inline]
    fn contains(&self, entity: Entity) -> bool {
        let found = to_native(entity).and_then(|entity| self.get_entity(entity).ok());
        found.is_some_and(|entity| is_users(self, entity.archetype()))
    }

    fn len(&self) -> usize {
        let of_users = self.archetypes().iter().filter(|archetype| is_users(self, archetype));
        of_users.map(|archetype| archetype.len() as usize).sum()
    }

    fn layouts(&self, _: &[ComponentType<Self>]) -> Vec<Layout> {
        let type_of = |id: &ComponentId| self.components().get_info(*id)?.type_id();
        let layout = |archetype: &Archetype| {
            let table = self.storages().tables[archetype.table_id()].entities();
            let is_whole =
                table.len() == archetype.len() as usize && archetype.sparse_set_components().count() == 0;
            let entities = match is_whole {
                true => table.iter().copied().map(Entity::from).collect(),
                false => archetype.entities().iter().map(|entity| entity.id().into()).collect(),
            };
            Layout::new(archetype.components().iter().map(type_of).collect(), entities, is_whole)
        };
        let archetypes = self.archetypes().iter().filter(|archetype| !archetype.is_empty());
        archetypes.filter(|archetype| is_users(self, archetype)).map(layout).collect()
    }

    #[inline]
    unsafe fn spawn<N: NativeBundle>(&mut self, bundle: N) -> Entity {
        abort_on_panic(|| World::spawn(self, bundle).id().into())
    }

    #[inline]
    unsafe fn spawn_reserved<N: NativeBundle>(&mut self, entity: Entity, bundle: N) {
        _ = to_native(entity).map(|entity| abort_on_panic(|| self.spawn_at(entity, bundle).is_ok()));
    }

    /// If an iterator ends before its lower bound, as one that panics does, bevy gives some ids out twice afterwards.
    unsafe fn spawn_batch<N: NativeBundle>(&mut self, bundles: impl Iterator<Item = N>) -> Vec<Entity> {
        let mut entities = Vec::new();
        spawn_in_pieces(bundles, &mut entities, |piece, entities| {
            abort_on_panic(|| entities.extend(World::spawn_batch(self, piece).map(Entity::from)))
        });
        entities
    }

    unsafe fn insert_values(&mut self, entity: Entity, columns: &[Values<Self>]) -> bool {
        let ids: Vec<_> = columns.iter().map(|column| column.key()(self)).collect();
        let found = user_entity(self, entity);
        let is_alive = found.is_some();
        // SAFETY: each column has a value of the type of its id, which the caller gives up.
        unsafe {
            match found {
                Some(mut entity) => {
                    _ = entity.insert_by_ids(&ids, columns.iter().map(|it| OwningPtr::new(it.first)))
                }
                None => columns.iter().for_each(|column| column.discard()),
            }
        }
        is_alive
    }

    #[inline]
    unsafe fn insert_bundle<N: NativeBundle>(&mut self, entity: Entity, bundle: N) -> bool {
        user_entity(self, entity).map(|mut entity| _ = entity.insert(bundle)).is_some()
    }

    fn remove_values(&mut self, entity: Entity, types: &[&'static Description<Self>]) -> bool {
        let mut ids: Vec<_> = types.iter().map(|description| (description.ty.key)(self)).collect();
        ids.sort_unstable();
        ids.dedup();
        user_entity(self, entity).map(|mut entity| _ = entity.remove_by_ids(&ids)).is_some()
    }

    #[inline]
    fn remove_bundle<N: NativeBundle>(&mut self, entity: Entity) -> bool {
        user_entity(self, entity).map(|mut entity| _ = entity.remove::<N>()).is_some()
    }

    fn register_resource<R: Resource>(&mut self) {
        resources::register::<R>(self);
    }

    fn is_resource(&self, id: TypeId) -> bool {
        resources::id_of(self.components(), id).is_some()
    }

    fn put_resource<R: Resource>(&mut self, _: &mut Resources, resource: R) {
        resources::put(self, resource);
    }

    fn take_resource<R: Resource>(&mut self, _: &mut Resources) -> Option<R> {
        resources::take(self)
    }

    #[inline]
    unsafe fn find_resource<R: Resource>(
        world: UnsafeWorldCell<'_>,
        _: &Resources,
        access: Access,
        hint: &mut usize,
    ) -> Result<NonNull<R>, Error> {
        // SAFETY: passed on to the caller.
        unsafe { resources::find(world, access, hint) }
    }
}

// SAFETY: bevy finds each type by its `TypeId`.
unsafe impl<T: Component> Stores<T> for World {
    const KEY: Self::Key = World::register_component::<T>;
    const FILLER: () = ();

    #[inline]
    fn insert_component(&mut self, entity: Entity, value: T) -> bool {
        user_entity(self, entity).map(|mut entity| _ = entity.insert(value)).is_some()
    }

    #[inline]
    fn remove_component(&mut self, entity: Entity) -> bool {
        user_entity(self, entity).map(|mut entity| _ = entity.remove::<T>()).is_some()
    }

    fn take_component(&mut self, entity: Entity) -> Result<Option<T>, Error> {
        Ok(user_entity(self, entity).and_then(|mut entity| entity.take()))
    }

    #[inline]
    unsafe fn find_component(
        world: UnsafeWorldCell<'_>,
        entity: Entity,
        access: Access,
    ) -> Option<NonNull<T>> {
        let entity = world.get_entity(to_native(entity)?).ok()?;
        // SAFETY: the caller has the access that it asks for. Only polyecs's components are described by
        // their types, and they are mutable.
        unsafe {
            match access {
                Access::Read => entity.get::<T>().map(NonNull::from),
                Access::Write => Some(entity.get_mut_assume_mutable::<T>()?.into_inner().into()),
            }
        }
    }
}
