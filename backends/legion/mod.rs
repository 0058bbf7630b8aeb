//! legion: its kept queries, chunk by chunk, and a component source of our own for bundles of 15.

mod chunks;
mod columns;
mod native;
mod spawn;
mod view;

use legion::{EntityStore, World, world::WorldId};

use crate::{
    Entity,
    backend::{Epoch, Layout, Library, Stores},
    backends::{NativeBundle, NativeComponent},
    query::Columns,
};
use native::to_native;

/// The [legion](https://docs.rs/legion) backend.
#[derive(Clone, Copy, Debug, Default)]
pub struct Legion;

pub mod bounds {
    pub use crate::backends::bounds::{Anything as Bundle, Anything as Component, Anything as Resource};
}

/// For the macros' output.
pub mod generated {
    pub use super::chunks::Kept;
}

impl<T> Stores<T> for Legion {}

impl Library for Legion {
    type NativeWorld = World;
    type Cell<'w> = &'w World;
    type Identity = WorldId;
    type Column = Box<dyn columns::Column>;
    type View<C: Columns> = view::LegionView<C>;

    fn new_world() -> World {
        World::default()
    }

    #[inline]
    fn identity(world: &World, _: Epoch) -> WorldId {
        world.id()
    }

    #[inline]
    fn shared(world: &World) -> &World {
        world
    }

    #[inline]
    fn spawn<N: NativeBundle>(world: &mut World, bundle: N) -> Entity {
        let entity = spawn::next_id();
        spawn::one(world, entity, bundle);
        entity.into()
    }

    fn spawn_batch<N: NativeBundle>(world: &mut World, bundles: impl Iterator<Item = N>) -> Vec<Entity> {
        spawn::many(world, bundles).iter().map(|entity| Entity::from(*entity)).collect()
    }

    #[inline]
    fn reserve(_: &World) -> Entity {
        spawn::next_id().into()
    }

    #[inline]
    fn spawn_reserved<N: NativeBundle>(world: &mut World, entity: Entity, bundle: N) {
        spawn::one(world, to_native(entity), bundle);
    }

    fn column<T: NativeComponent>(values: Vec<T>) -> Self::Column {
        Box::new(values)
    }

    fn spawn_columns(world: &mut World, entities: &[Entity], columns: Vec<Self::Column>) {
        world.extend(columns::Source(entities, columns));
    }

    fn layouts(world: &World) -> Vec<Layout> {
        columns::layouts(world)
    }

    #[inline]
    fn despawn(world: &mut World, entity: Entity) -> bool {
        world.remove(to_native(entity))
    }

    #[inline]
    fn insert<T: NativeComponent>(world: &mut World, entity: Entity, component: T) -> bool {
        world.entry(to_native(entity)).map(|mut entry| entry.add_component(component)).is_some()
    }

    #[inline]
    fn remove<T: NativeComponent>(world: &mut World, entity: Entity) -> bool {
        world.entry(to_native(entity)).map(|mut entry| entry.remove_component::<T>()).is_some()
    }

    #[inline]
    fn get<T: NativeComponent>(world: &World, entity: Entity) -> Option<&T> {
        world.entry_ref(to_native(entity)).ok()?.into_component().ok()
    }

    #[inline]
    fn get_mut<T: NativeComponent>(world: &mut World, entity: Entity) -> Option<&mut T> {
        world.entry(to_native(entity))?.into_component_mut().ok()
    }

    #[inline]
    fn contains(world: &World, entity: Entity) -> bool {
        world.contains(to_native(entity))
    }

    fn len(world: &World) -> usize {
        world.len()
    }
}
