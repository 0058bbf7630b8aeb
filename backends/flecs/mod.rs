//! flecs: its C core, driven directly.
//!
//! The Rust binding's typed layer cannot keep polyecs's rules: it refuses tags as data, leaks `Drop`
//! values, reads through stale handles and keeps its locks after a panic. So types are registered in
//! `component.rs`, every handle is checked in `entities.rs`, and queries use the C iterator, with no
//! C frame on the stack while a user's function runs.

mod columns;
mod component;
mod entities;
mod native;
mod query;
mod store;
mod tables;
mod view;
mod world;

use crate::{
    Entity,
    backend::{Epoch, Layout, Library, Stores},
    backends::{NativeBundle, NativeComponent},
    query::Columns,
};
use flecs_ecs::core::ComponentId;
use world::{FlecsWorld, Raw};

/// The [flecs_ecs](https://docs.rs/flecs_ecs) backend.
#[derive(Clone, Copy, Debug, Default)]
pub struct Flecs;

pub mod bounds {
    pub use super::component::Indexed as Component;
    pub use crate::backends::bounds::{Anything as Bundle, Anything as Resource};
}

/// For the macros' output.
pub mod generated {
    pub use super::{
        component::{IndexCache, Indexed, binding_index, index_of, is_registered, register, register_named},
        tables::CachedQuery,
    };
}

impl<T: ComponentId> Stores<T> for Flecs {
    fn register_native(world: &mut FlecsWorld) {
        component::record::<T>(world);
    }
}

impl Library for Flecs {
    type NativeWorld = FlecsWorld;
    type Cell<'w> = Raw<'w>;
    /// A world's address may be that of an earlier one, and native code can delete our queries.
    type Identity = Epoch;
    type Column = Box<dyn columns::Column>;
    type View<C: Columns> = view::FlecsView<C>;

    /// flecs allocates columns with `malloc`, whatever alignment it is told.
    const MAX_ALIGN: usize = 2 * size_of::<usize>();

    fn new_world() -> FlecsWorld {
        FlecsWorld::create()
    }

    #[inline]
    fn identity(_: &FlecsWorld, epoch: Epoch) -> Epoch {
        epoch
    }

    #[inline]
    fn shared(world: &FlecsWorld) -> Raw<'_> {
        world.raw()
    }

    fn register<T: NativeComponent>(world: &mut FlecsWorld) {
        world.raw().id::<T>();
    }

    #[inline]
    fn spawn<N: NativeBundle>(world: &mut FlecsWorld, bundle: N) -> Entity {
        store::spawn(world.raw(), bundle)
    }

    fn spawn_batch<N: NativeBundle>(world: &mut FlecsWorld, bundles: impl Iterator<Item = N>) -> Vec<Entity> {
        store::spawn_batch(world.raw(), bundles)
    }

    #[inline]
    fn reserve(world: Raw<'_>) -> Entity {
        world.new_entity()
    }

    fn spawn_reserved<N: NativeBundle>(world: &mut FlecsWorld, entity: Entity, bundle: N) {
        if let Some(entity) = world.raw().user(entity) {
            store::fill(entity, bundle);
        }
    }

    fn column<T: NativeComponent>(values: Vec<T>) -> Self::Column {
        Box::new(values.into_iter())
    }

    fn spawn_columns(world: &mut FlecsWorld, entities: &[Entity], columns: Vec<Self::Column>) {
        columns::spawn(world.raw(), entities, columns);
    }

    fn layouts(world: &FlecsWorld) -> Vec<Layout> {
        columns::layouts(world.raw())
    }

    #[inline]
    fn despawn(world: &mut FlecsWorld, entity: Entity) -> bool {
        world.raw().user(entity).map(entities::Live::despawn).is_some()
    }

    #[inline]
    fn insert<T: NativeComponent>(world: &mut FlecsWorld, entity: Entity, component: T) -> bool {
        world.raw().user(entity).map(|entity| store::insert(entity, component)).is_some()
    }

    #[inline]
    fn remove<T: NativeComponent>(world: &mut FlecsWorld, entity: Entity) -> bool {
        world.raw().user(entity).map(store::remove::<T>).is_some()
    }

    #[inline]
    fn get<T: NativeComponent>(world: &FlecsWorld, entity: Entity) -> Option<&T> {
        // SAFETY: polyecs writes only through `&mut FlecsWorld`; other handles are promised idle.
        Some(unsafe { store::find(world.raw().user(entity)?)?.as_ref() })
    }

    #[inline]
    fn get_mut<T: NativeComponent>(world: &mut FlecsWorld, entity: Entity) -> Option<&mut T> {
        // SAFETY: the world is borrowed exclusively; other handles are promised idle.
        Some(unsafe { store::find(world.raw().user(entity)?)?.as_mut() })
    }

    #[inline]
    fn contains(world: &FlecsWorld, entity: Entity) -> bool {
        world.raw().user(entity).is_some()
    }

    fn len(world: &FlecsWorld) -> usize {
        world.raw().count_users()
    }
}
