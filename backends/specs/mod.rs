//! specs: for each component type, a bit set of the entities that have it and a `VecStorage`, which is
//! indexed by entity id. Entities with neighbouring ids are a run of rows.

mod native;
mod storages;
mod view;

use specs::{Builder, Join, World, WorldExt, hibitset::BitSetLike, world::EntitiesRes};

use self::{bounds::Component, native::to_native};
use crate::{
    Entity,
    backend::{Epoch, Layout, Library, Stores},
    backends::{NativeBundle, NativeComponent},
    bundle::{ColumnVisitor, ValueVisitor},
    piecewise,
    query::Columns,
};

/// The [specs](https://docs.rs/specs) backend.
#[derive(Clone, Copy, Debug, Default)]
pub struct Specs;

pub mod bounds {
    pub use crate::backends::bounds::{Anything as Bundle, Anything as Resource};

    pub trait Component: specs::Component<Storage = specs::VecStorage<Self>> + Send + Sync {}
    impl<T: specs::Component<Storage = specs::VecStorage<T>> + Send + Sync> Component for T {}
}

/// For the macros' output.
pub mod generated {}

impl<T: Component> Stores<T> for Specs {
    fn register_native(world: &mut World) {
        storages::meet::<T>();
        world.register::<T>();
    }
}

/// specs's own `is_alive` is true of any id that it has not given out yet.
#[inline]
fn alive(entities: &EntitiesRes, entity: Entity) -> Option<specs::Entity> {
    // SAFETY: the mask is only read, and no value is fetched.
    let (given_out, _) = unsafe { Join::open(entities) };
    to_native(entity).filter(|entity| given_out.contains(entity.id()) && entities.is_alive(*entity))
}

#[inline]
fn alive_in(world: &mut World, entity: Entity) -> Option<specs::Entity> {
    alive(world.get_mut::<EntitiesRes>()?, entity)
}

struct Filler<'w>(&'w mut World, &'w [specs::Entity]);

impl ValueVisitor for Filler<'_> {
    #[inline]
    fn visit<T: NativeComponent>(&mut self, value: T) {
        storages::change(self.0, |storage| _ = storage.insert(self.1[0], value));
    }
}

impl ColumnVisitor for Filler<'_> {
    fn visit<T: NativeComponent>(&mut self, values: &mut Vec<T>) {
        let pairs = self.1.iter().zip(values.drain(..));
        storages::change(self.0, |storage| {
            pairs.for_each(|(entity, value)| _ = storage.insert(*entity, value))
        });
    }
}

impl Library for Specs {
    type NativeWorld = World;
    type Cell<'w> = &'w World;
    type Identity = Epoch;
    type Column = piecewise::Column<World>;
    type View<C: Columns> = view::SpecsView;

    fn new_world() -> World {
        World::new()
    }

    #[inline]
    fn identity(_: &World, epoch: Epoch) -> Epoch {
        epoch
    }

    #[inline]
    fn shared(world: &World) -> &World {
        world
    }

    fn meet<T: NativeComponent>() {
        storages::meet::<T>();
    }

    #[inline]
    fn spawn<N: NativeBundle>(world: &mut World, bundle: N) -> Entity {
        let entity = world.create_entity().build();
        bundle.for_each_value(&mut Filler(world, &[entity]));
        entity.into()
    }

    fn spawn_batch<N: NativeBundle>(world: &mut World, bundles: impl Iterator<Item = N>) -> Vec<Entity> {
        let (mut columns, len) = N::transpose(bundles);
        let entities: Vec<_> = world.create_iter().take(len).collect();
        N::for_each_column(&mut columns, &mut Filler(world, &entities));
        entities.into_iter().map(Entity::from).collect()
    }

    /// specs counts it as alive at once, so nothing here needs `maintain`.
    #[inline]
    fn reserve(world: &World) -> Entity {
        world.entities().create().into()
    }

    #[inline]
    fn spawn_reserved<N: NativeBundle>(world: &mut World, entity: Entity, bundle: N) {
        if let Some(entity) = to_native(entity) {
            bundle.for_each_value(&mut Filler(world, &[entity]));
        }
    }

    fn column<T: NativeComponent>(values: Vec<T>) -> Self::Column {
        piecewise::column::<Self, T>(values)
    }

    fn spawn_columns(world: &mut World, entities: &[Entity], columns: Vec<Self::Column>) {
        columns.into_iter().for_each(|insert| insert(world, entities));
    }

    fn layouts(world: &World) -> Vec<Layout> {
        storages::layouts(world)
    }

    #[inline]
    fn despawn(world: &mut World, entity: Entity) -> bool {
        alive_in(world, entity).is_some_and(|entity| world.delete_entity(entity).is_ok())
    }

    #[inline]
    fn insert<T: NativeComponent>(world: &mut World, entity: Entity, component: T) -> bool {
        storages::change(world, |storage| {
            alive(storage.fetched_entities(), entity)
                .is_some_and(|entity| storage.insert(entity, component).is_ok())
        })
    }

    #[inline]
    fn remove<T: NativeComponent>(world: &mut World, entity: Entity) -> bool {
        storages::change::<T, _>(world, |storage| {
            alive(storage.fetched_entities(), entity).map(|entity| storage.remove(entity)).is_some()
        })
    }

    #[inline]
    fn get<T: NativeComponent>(world: &World, entity: Entity) -> Option<&T> {
        let found: *const T = storages::read::<T>(world)?.get(to_native(entity)?)?;
        // SAFETY: polyecs never lends out `&World`, so nothing writes while that is borrowed.
        Some(unsafe { &*found })
    }

    #[inline]
    fn get_mut<T: NativeComponent>(world: &mut World, entity: Entity) -> Option<&mut T> {
        let found: *mut T = storages::write::<T>(world)?.get_mut(to_native(entity)?)?;
        // SAFETY: the world is borrowed exclusively.
        Some(unsafe { &mut *found })
    }

    fn contains(world: &World, entity: Entity) -> bool {
        alive(&world.entities(), entity).is_some()
    }

    fn len(world: &World) -> usize {
        world.entities().join().count()
    }
}
