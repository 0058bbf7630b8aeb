//! hecs: archetypes whose columns we read through hecs's own `Fetch`, without its borrow flags.

mod archetypes;
mod columns;
mod native;
mod view;

use crate::{
    Entity,
    backend::{Epoch, Layout, Library, Stores},
    backends::{NativeBundle, NativeComponent},
    query::Columns,
};
use native::to_native;

/// The [hecs](https://docs.rs/hecs) backend.
#[derive(Clone, Copy, Debug, Default)]
pub struct Hecs;

pub mod bounds {
    pub use crate::backends::bounds::{Anything as Component, Anything as Resource};
    pub use hecs::Bundle;
}

/// For the macros' output.
pub mod generated {
    pub use super::archetypes::ColumnQuery;
}

impl<T> Stores<T> for Hecs {}

impl Library for Hecs {
    type NativeWorld = hecs::World;
    type Cell<'w> = &'w hecs::World;
    /// hecs keeps a world's id to itself.
    type Identity = Epoch;
    type Column = Box<dyn columns::Column>;
    type View<C: Columns> = view::HecsView<C>;

    fn new_world() -> hecs::World {
        hecs::World::new()
    }

    #[inline]
    fn identity(_: &hecs::World, epoch: Epoch) -> Epoch {
        epoch
    }

    #[inline]
    fn shared(world: &hecs::World) -> &hecs::World {
        world
    }

    #[inline]
    fn spawn<N: NativeBundle>(world: &mut hecs::World, bundle: N) -> Entity {
        world.spawn(bundle).into()
    }

    fn spawn_batch<N: NativeBundle>(
        world: &mut hecs::World,
        bundles: impl Iterator<Item = N>,
    ) -> Vec<Entity> {
        world.spawn_batch(bundles).map(Entity::from).collect()
    }

    #[inline]
    fn reserve(world: &hecs::World) -> Entity {
        world.reserve_entity().into()
    }

    #[inline]
    fn spawn_reserved<N: NativeBundle>(world: &mut hecs::World, entity: Entity, bundle: N) {
        // A reserved entity is alive and empty. `spawn_at` would search the whole free list.
        if let Some(entity) = to_native(entity) {
            _ = world.insert(entity, bundle);
        }
    }

    fn reserve_many(world: &mut hecs::World, count: usize) -> Vec<Entity> {
        let count = count.try_into().expect("hecs counts entities in a u32");
        world.reserve_entities(count).map(Entity::from).collect()
    }

    fn column<T: NativeComponent>(values: Vec<T>) -> Self::Column {
        Box::new(values)
    }

    fn spawn_columns(world: &mut hecs::World, entities: &[Entity], columns: Vec<Self::Column>) {
        columns::spawn(world, entities, columns);
    }

    fn layouts(world: &hecs::World) -> Vec<Layout> {
        columns::layouts(world)
    }

    #[inline]
    fn despawn(world: &mut hecs::World, entity: Entity) -> bool {
        to_native(entity).is_some_and(|entity| world.despawn(entity).is_ok())
    }

    #[inline]
    fn insert<T: NativeComponent>(world: &mut hecs::World, entity: Entity, component: T) -> bool {
        to_native(entity).is_some_and(|entity| world.insert_one(entity, component).is_ok())
    }

    #[inline]
    fn remove<T: NativeComponent>(world: &mut hecs::World, entity: Entity) -> bool {
        to_native(entity).is_some_and(|entity| {
            !matches!(world.remove_one::<T>(entity), Err(hecs::ComponentError::NoSuchEntity))
        })
    }

    #[inline]
    fn get<T: NativeComponent>(world: &hecs::World, entity: Entity) -> Option<&T> {
        // SAFETY: polyecs never lends out `&hecs::World`, so nothing writes through this borrow.
        unsafe { world.get_unchecked::<&T>(to_native(entity)?) }.ok()
    }

    #[inline]
    fn get_mut<T: NativeComponent>(world: &mut hecs::World, entity: Entity) -> Option<&mut T> {
        world.query_one_mut::<&mut T>(to_native(entity)?).ok()
    }

    #[inline]
    fn contains(world: &hecs::World, entity: Entity) -> bool {
        to_native(entity).is_some_and(|entity| world.contains(entity))
    }

    fn len(world: &hecs::World) -> usize {
        world.len() as usize
    }
}
