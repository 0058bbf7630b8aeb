//! bevy_ecs: contiguous iteration over tables, with change ticks kept as bevy keeps them.

mod columns;
mod native;
mod params;
mod scheduled;
mod ticks;
mod view;

use bevy_ecs::{
    component::IS_RESOURCE,
    world::{EntityWorldMut, World, WorldId, unsafe_world_cell::UnsafeWorldCell},
};

use crate::{
    Entity, Resources,
    backend::{Epoch, Layout, Library, Stores},
    backends::{NativeBundle, NativeComponent, NativeResource},
    query::Columns,
};
use native::to_native;

/// The [bevy_ecs](https://docs.rs/bevy_ecs) backend.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bevy;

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
        params::{Kept, require_is_resource, resource, resource_mut},
        ticks::{Tracked, written},
    };
}

impl<T: bevy_ecs::component::Component> Stores<T> for Bevy {
    fn register_native(world: &mut World) {
        world.register_component::<T>();
    }
}

/// The entity, unless it is dead or one of those on which bevy keeps a resource.
#[inline]
fn user_entity(world: &mut World, entity: Entity) -> Option<EntityWorldMut<'_>> {
    world.get_entity_mut(to_native(entity)?).ok().filter(|entity| !entity.contains_id(IS_RESOURCE))
}

impl Library for Bevy {
    type NativeWorld = World;
    type Cell<'w> = UnsafeWorldCell<'w>;
    type Identity = WorldId;
    type Column = Box<dyn columns::Column>;
    type View<C: Columns> = view::BevyView;

    fn new_world() -> World {
        World::new()
    }

    #[inline]
    fn identity(world: &World, _: Epoch) -> WorldId {
        world.id()
    }

    #[inline]
    fn shared(world: &World) -> UnsafeWorldCell<'_> {
        world.as_unsafe_world_cell_readonly()
    }

    #[inline]
    fn exclusive(world: &mut World) -> UnsafeWorldCell<'_> {
        world.as_unsafe_world_cell()
    }

    fn register<T: NativeComponent>(world: &mut World) {
        world.register_component::<T>();
    }

    /// bevy logs every removal until this is called.
    #[inline]
    fn end_frame(world: &mut World) {
        world.clear_trackers();
    }

    #[inline]
    fn spawn<N: NativeBundle>(world: &mut World, bundle: N) -> Entity {
        world.spawn(bundle).id().into()
    }

    fn spawn_batch<N: NativeBundle>(world: &mut World, bundles: impl Iterator<Item = N>) -> Vec<Entity> {
        world.spawn_batch(bundles).map(Entity::from).collect()
    }

    #[inline]
    fn reserve(world: UnsafeWorldCell<'_>) -> Entity {
        world.entity_allocator().alloc().into()
    }

    #[inline]
    fn spawn_reserved<N: NativeBundle>(world: &mut World, entity: Entity, bundle: N) {
        if let Some(entity) = to_native(entity) {
            _ = world.spawn_at(entity, bundle);
        }
    }

    fn column<T: NativeComponent>(values: Vec<T>) -> Self::Column {
        Box::new(values)
    }

    fn spawn_columns(world: &mut World, entities: &[Entity], columns: Vec<Self::Column>) {
        columns::spawn(world, entities, columns);
    }

    fn layouts(world: &World) -> Vec<Layout> {
        columns::layouts(world)
    }

    #[inline]
    fn despawn(world: &mut World, entity: Entity) -> bool {
        user_entity(world, entity).map(EntityWorldMut::despawn).is_some()
    }

    #[inline]
    fn insert<T: NativeComponent>(world: &mut World, entity: Entity, component: T) -> bool {
        user_entity(world, entity).map(|mut entity| _ = entity.insert(component)).is_some()
    }

    #[inline]
    fn remove<T: NativeComponent>(world: &mut World, entity: Entity) -> bool {
        user_entity(world, entity).map(|mut entity| _ = entity.remove::<T>()).is_some()
    }

    #[inline]
    fn get<T: NativeComponent>(world: &World, entity: Entity) -> Option<&T> {
        world.get(to_native(entity)?)
    }

    #[inline]
    fn get_mut<T: NativeComponent>(world: &mut World, entity: Entity) -> Option<&mut T> {
        Some(world.get_mut::<T>(to_native(entity)?)?.into_inner())
    }

    #[inline]
    fn contains(world: &World, entity: Entity) -> bool {
        to_native(entity)
            .and_then(|entity| world.get_entity(entity).ok())
            .is_some_and(|entity| !entity.contains_id(IS_RESOURCE))
    }

    fn len(world: &World) -> usize {
        let of_users = world.archetypes().iter().filter(|archetype| !archetype.contains(IS_RESOURCE));
        of_users.map(|archetype| archetype.len() as usize).sum()
    }

    fn insert_resource<R: NativeResource>(world: &mut World, _: &mut Resources, resource: R) {
        world.insert_resource(resource);
    }

    fn remove_resource<R: NativeResource>(world: &mut World, _: &mut Resources) -> Option<R> {
        world.remove_resource()
    }

    fn resource<'w, R: NativeResource>(world: &'w World, _: &'w Resources) -> Option<&'w R> {
        world.get_resource()
    }

    fn resource_mut<'w, R: NativeResource>(world: &'w mut World, _: &'w mut Resources) -> Option<&'w mut R> {
        Some(world.get_resource_mut::<R>()?.into_inner())
    }
}
