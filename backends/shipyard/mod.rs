//! shipyard: a sparse set per component type. Where the sets agree on the order of their entities,
//! their dense arrays are columns.

mod native;
mod sets;
mod view;

use shipyard::{
    EntitiesView, EntitiesViewMut, EntityId, Get, View, ViewMut, World,
    advanced::tracking::TrackingTimestamp, all_storages::AllStorages, sparse_set::TupleAddComponent,
};

use self::{
    bounds::Component,
    native::{RETIRED, to_native},
};
use crate::{
    Entity,
    backend::{Epoch, Layout, Library, Stores},
    backends::{NativeBundle, NativeComponent},
    bundle::ValueVisitor,
    piecewise,
    query::Columns,
};

/// The [shipyard](https://docs.rs/shipyard) backend.
#[derive(Clone, Copy, Debug, Default)]
pub struct Shipyard;

pub mod bounds {
    pub use crate::backends::bounds::{Anything as Bundle, Anything as Resource};

    pub trait Component: shipyard::Component<Tracking = shipyard::track::Untracked> + Send + Sync {}
    impl<T: shipyard::Component<Tracking = shipyard::track::Untracked> + Send + Sync> Component for T {}
}

/// For the macros' output.
pub mod generated {}

impl<T: Component> Stores<T> for Shipyard {
    fn register_native(_: &mut World) {
        sets::meet::<T>();
    }
}

const UNBORROWED: &str = "polyecs holds no borrow between its calls";

/// Calls `make` until it gives an id that can be deleted.
#[inline]
fn fresh(make: impl FnMut() -> EntityId) -> EntityId {
    std::iter::repeat_with(make).find(|id| id.r#gen() < RETIRED).expect("it never ends")
}

#[inline]
fn alive(world: &mut World, entity: Entity) -> Option<EntityId> {
    to_native(entity).filter(|id| world.is_entity_alive(*id))
}

struct Filler<'w>(&'w mut AllStorages, EntityId, TrackingTimestamp);

impl ValueVisitor for Filler<'_> {
    #[inline]
    fn visit<T: NativeComponent>(&mut self, value: T) {
        TupleAddComponent::add_component(value, self.0, self.1, self.2);
    }
}

#[inline]
fn spawn<N: NativeBundle>(storages: &mut AllStorages, bundle: N, now: TrackingTimestamp) -> Entity {
    let id = fresh(|| storages.add_entity(()));
    bundle.for_each_value(&mut Filler(storages, id, now));
    id.into()
}

impl Library for Shipyard {
    type NativeWorld = World;
    type Cell<'w> = &'w World;
    type Identity = Epoch;
    type Column = piecewise::Column<World>;
    type View<C: Columns> = view::ShipyardView;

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
        sets::meet::<T>();
    }

    #[inline]
    fn spawn<N: NativeBundle>(world: &mut World, bundle: N) -> Entity {
        spawn(&mut world.all_storages_mut().expect(UNBORROWED), bundle, world.get_tracking_timestamp())
    }

    fn spawn_batch<N: NativeBundle>(world: &mut World, bundles: impl Iterator<Item = N>) -> Vec<Entity> {
        sets::spawn_batch(world, bundles)
    }

    #[inline]
    fn reserve(world: &World) -> Entity {
        let mut entities = world.borrow::<EntitiesViewMut<'_>>().expect(UNBORROWED);
        fresh(|| entities.add_entity((), ())).into()
    }

    #[inline]
    fn spawn_reserved<N: NativeBundle>(world: &mut World, entity: Entity, bundle: N) {
        if let Some(id) = alive(world, entity) {
            let mut storages = world.all_storages_mut().expect(UNBORROWED);
            bundle.for_each_value(&mut Filler(&mut storages, id, world.get_tracking_timestamp()));
        }
    }

    fn column<T: NativeComponent>(values: Vec<T>) -> Self::Column {
        piecewise::column::<Self, T>(values)
    }

    fn spawn_columns(world: &mut World, entities: &[Entity], columns: Vec<Self::Column>) {
        columns.into_iter().for_each(|insert| insert(world, entities));
    }

    fn layouts(world: &World) -> Vec<Layout> {
        sets::layouts(world, users(world).into_iter())
    }

    #[inline]
    fn despawn(world: &mut World, entity: Entity) -> bool {
        to_native(entity).is_some_and(|id| world.delete_entity(id))
    }

    #[inline]
    fn insert<T: NativeComponent>(world: &mut World, entity: Entity, component: T) -> bool {
        alive(world, entity).map(|id| world.add_component(id, component)).is_some()
    }

    #[inline]
    fn remove<T: NativeComponent>(world: &mut World, entity: Entity) -> bool {
        alive(world, entity).map(|id| world.remove::<(T,)>(id)).is_some()
    }

    #[inline]
    fn get<T: NativeComponent>(world: &World, entity: Entity) -> Option<&T> {
        let view = world.borrow::<View<'_, T>>().expect(UNBORROWED);
        let found: *const T = (&view).get(to_native(entity)?).ok()?;
        // SAFETY: polyecs never lends out `&World`, so nothing writes while that is borrowed.
        Some(unsafe { &*found })
    }

    #[inline]
    fn get_mut<T: NativeComponent>(world: &mut World, entity: Entity) -> Option<&mut T> {
        let mut view = world.borrow::<ViewMut<'_, T>>().expect(UNBORROWED);
        let found: *mut T = &mut *(&mut view).get(to_native(entity)?).ok()?;
        // SAFETY: the world is borrowed exclusively.
        Some(unsafe { &mut *found })
    }

    fn contains(world: &World, entity: Entity) -> bool {
        to_native(entity).is_some_and(|id| world.borrow::<EntitiesView<'_>>().expect(UNBORROWED).is_alive(id))
    }

    fn len(world: &World) -> usize {
        users(world).len()
    }
}

fn users(world: &World) -> Vec<Entity> {
    let entities = world.borrow::<EntitiesView<'_>>().expect(UNBORROWED);
    entities.iter().filter(|id| id.r#gen() < RETIRED).map(Entity::from).collect()
}
