//! The world: a backend's store of values, and beside it the records that bevy's rules need.

mod deferred;
mod edits;
mod entities;
mod entity_world_mut;
mod history;
mod queue;
mod records;
mod resources;
mod shapes;
mod timeline;

use std::{
    any::{TypeId, type_name},
    fmt,
};

use polyecs::{
    Backend, Foreign,
    any::{AnyWorld, Params},
};
use rustc_hash::FxHashMap;

pub use self::{
    deferred::DeferredWorld,
    entities::{EntityMut, EntityRef},
    entity_world_mut::EntityWorldMut,
    history::{Stamps, Ticks},
    queue::CommandQueue,
    records::{Record, Records},
};
pub(crate) use self::{
    history::{History, Stamp},
    queue::Queued,
    resources::ResourceId,
};
pub use super::change_detection::{Mut, Ref};
use super::{
    bundle::{Bundle, InsertMode, Parcel},
    change_detection::{Tick, Window},
    component::{Component, ComponentId, Components, Mutable},
    entity::{Entity, EntityNotSpawnedError},
    lifecycle::ComponentHooks,
    observer::Observers,
    query::{QueryData, QueryFilter, QueryState},
    system::Commands,
};
use crate::monitor::Monitoring;

pub mod error {
    use super::{Entity, EntityNotSpawnedError};

    #[derive(thiserror::Error, Clone, Copy, Debug, PartialEq, Eq)]
    pub enum EntityMutableFetchError {
        #[error(transparent)]
        NotSpawned(#[from] EntityNotSpawnedError),
        #[error("the entity {0} is asked for mutably more than once")]
        AliasedMutability(Entity),
    }

    #[derive(thiserror::Error, Clone, Copy, Debug)]
    #[error(transparent)]
    pub struct EntityDespawnError(#[from] pub EntityNotSpawnedError);
}

/// It is `Send`, and unlike bevy's not `Sync`.
pub struct World {
    pub(crate) store: AnyWorld,
    pub(crate) records: Records,
    /// For a loan that only reserves and looks up entities.
    pub(crate) no_params: Params,
    pub(crate) observers: Observers,
    /// The entity of each system that `run_system_cached` has registered.
    pub(crate) cached_systems: FxHashMap<TypeId, Entity>,
    pub(crate) monitoring: Option<Monitoring>,
    /// What hooks, observers and `commands` have recorded since the last flush.
    pub(crate) queue: CommandQueue,
    /// Empty ones that keep their memory.
    spare_queues: Vec<CommandQueue>,
    parcel: Parcel,
    shapes: shapes::Shapes,
}

pub trait FromWorld {
    fn from_world(world: &mut World) -> Self;
}

impl<T: Default> FromWorld for T {
    fn from_world(_: &mut World) -> Self {
        T::default()
    }
}

impl Default for World {
    fn default() -> Self {
        Self::new()
    }
}

impl World {
    /// A world on the first enabled backend.
    pub fn new() -> Self {
        Self::named(None)
    }

    /// A world on a chosen backend.
    pub fn on<B: Backend>() -> Self {
        Self::named(Some(B::NAME))
    }

    /// It goes by the name, so that the backends are compiled in this crate and not in the game's.
    pub(crate) fn named(backend: Option<&str>) -> Self {
        let mut store = None;
        polyecs::for_each_backend!(B => if store.is_none() && backend.is_none_or(|name| name == B::NAME) {
            store = Some(AnyWorld::from(polyecs::World::<B>::new()));
        });
        let store: AnyWorld =
            store.expect("`polyecs-app` needs a backend; turn on one of its features, such as `hecs`");
        Self {
            no_params: Params::new("commands", &store),
            store,
            records: Records::new(),
            observers: Observers::default(),
            cached_systems: FxHashMap::default(),
            monitoring: None,
            queue: CommandQueue::default(),
            spare_queues: Vec::new(),
            parcel: Parcel::default(),
            shapes: shapes::Shapes::new(),
        }
    }

    /// The name of its backend, such as `"hecs"`.
    pub fn backend(&self) -> &'static str {
        self.store.backend()
    }

    /// Observers and registered systems count, as in bevy. Resources do not.
    pub fn entity_count(&self) -> u32 {
        self.records.len() as u32
    }

    pub fn components(&self) -> &Components {
        &self.records.components
    }

    pub fn component_id<T: Component>(&self) -> Option<ComponentId> {
        self.records.components.component_id::<T>()
    }

    pub fn register_component<T: Component>(&mut self) -> ComponentId {
        self.register(|components| components.register::<T>())
    }

    /// Every registration goes through here, so that each component has its column.
    pub(crate) fn register<T>(&mut self, register: impl FnOnce(&mut Components) -> T) -> T {
        let registered = register(&mut self.records.components);
        self.records.add_columns();
        registered
    }

    #[track_caller]
    pub fn register_component_hooks<T: Component>(&mut self) -> &mut ComponentHooks {
        let id = self.unused_component::<T>();
        &mut self.records.components.known[id.index()].hooks
    }

    #[track_caller]
    pub fn register_required_components<T: Component, R: Component + Default>(&mut self) {
        self.register_required_components_with::<T, R>(R::default);
    }

    #[track_caller]
    pub fn register_required_components_with<T: Component, R: Component>(
        &mut self,
        make: impl Fn() -> R + Send + Sync + 'static,
    ) {
        let id = self.unused_component::<T>();
        self.register(|components| components.describe(id).require(make));
        self.shapes.forget_bundles();
    }

    #[track_caller]
    fn unused_component<T: Component>(&mut self) -> ComponentId {
        let id = self.register_component::<T>();
        assert!(
            self.records.history(id).added.is_unused(),
            "an entity has had `{}`, so it is too late to change its rules",
            type_name::<T>()
        );
        id
    }

    pub fn commands(&mut self) -> Commands<'_, '_> {
        Commands::over(&mut self.queue, self.store.lend_shared(&self.no_params))
    }

    pub fn spawn<B: Bundle>(&mut self, bundle: B) -> EntityWorldMut<'_> {
        let bundle = self.pack(bundle);
        self.spawn_parcel(None, bundle)
    }

    pub fn spawn_empty(&mut self) -> EntityWorldMut<'_> {
        self.spawn(())
    }

    /// All are spawned at once, whether or not the result is used.
    pub fn spawn_batch<I: IntoIterator<Item: Bundle>>(&mut self, bundles: I) -> std::vec::IntoIter<Entity> {
        let spawn = |bundle| {
            let bundle = self.pack(bundle);
            self.spawn_unflushed(None, bundle)
        };
        let mut spawned = Vec::from_iter(bundles.into_iter().map(spawn));
        self.flush();
        let entities: Vec<_> = spawned.drain(..).map(|unfinished| unfinished.finish(self).id()).collect();
        entities.into_iter()
    }

    #[track_caller]
    pub fn insert_batch<B: Bundle>(&mut self, batch: impl IntoIterator<Item = (Entity, B)>) {
        self.insert_all(batch, InsertMode::Replace);
    }

    #[track_caller]
    pub fn insert_batch_if_new<B: Bundle>(&mut self, batch: impl IntoIterator<Item = (Entity, B)>) {
        self.insert_all(batch, InsertMode::Keep);
    }

    /// As in bevy, it panics at the first entity that is not alive.
    #[track_caller]
    fn insert_all<B: Bundle>(&mut self, batch: impl IntoIterator<Item = (Entity, B)>, mode: InsertMode) {
        for (entity, bundle) in batch {
            self.entity_mut(entity).insert_as(bundle, mode);
        }
    }

    pub fn try_insert_batch_if_new<B: Bundle>(
        &mut self,
        batch: impl IntoIterator<Item = (Entity, B)>,
    ) -> Result<(), error::EntityMutableFetchError> {
        self.insert_each(batch, InsertMode::Keep)
    }

    pub fn modify_component<T: Component, R>(
        &mut self,
        entity: Entity,
        modify: impl FnOnce(&mut T) -> R,
    ) -> Result<Option<R>, error::EntityMutableFetchError> {
        Ok(self.get_entity_mut(entity)?.modify_component(modify))
    }

    /// The living get theirs, and the error names the first that is not.
    pub fn try_insert_batch<B: Bundle>(
        &mut self,
        batch: impl IntoIterator<Item = (Entity, B)>,
    ) -> Result<(), error::EntityMutableFetchError> {
        self.insert_each(batch, InsertMode::Replace)
    }

    pub(crate) fn insert_each<B: Bundle>(
        &mut self,
        batch: impl IntoIterator<Item = (Entity, B)>,
        mode: InsertMode,
    ) -> Result<(), error::EntityMutableFetchError> {
        // A dead entity does not keep the later ones from their bundles.
        let mut outcome = Ok(());
        for (entity, bundle) in batch {
            let inserted = self.get_entity_mut(entity).map(|mut entity| _ = entity.insert_as(bundle, mode));
            outcome = outcome.and(inserted);
        }
        outcome
    }

    pub fn despawn(&mut self, entity: Entity) -> bool {
        self.try_despawn(entity).inspect_err(|error| bevy_log::warn!("{error}")).is_ok()
    }

    pub fn try_despawn(&mut self, entity: Entity) -> Result<(), error::EntityDespawnError> {
        let slot = self.slot(entity)?;
        self.despawn_slot(entity, slot);
        Ok(())
    }

    pub fn despawn_all<F: QueryFilter>(&mut self) {
        self.despawn_all_where::<(), F>(|()| true);
    }

    pub fn despawn_all_where<D: QueryData, F: QueryFilter>(
        &mut self,
        mut goes: impl FnMut(D::Item<'_, '_>) -> bool,
    ) {
        let mut query = self.query_filtered::<(Entity, D), F>();
        let doomed: Vec<_> =
            query.iter_mut(self).filter_map(|(entity, item)| goes(item).then_some(entity)).collect();
        doomed.into_iter().for_each(|entity| _ = self.try_despawn(entity));
    }

    #[inline]
    pub(crate) fn slot(&self, entity: Entity) -> Result<usize, EntityNotSpawnedError> {
        self.store.get::<Record>(entity).map(|record| record.slot()).ok_or(EntityNotSpawnedError(entity))
    }

    #[track_caller]
    pub fn entity(&self, entity: Entity) -> EntityRef<'_> {
        or_panic(self.get_entity(entity))
    }

    #[track_caller]
    pub fn entity_mut(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        or_panic(self.get_entity_mut(entity))
    }

    pub fn get_entity(&self, entity: Entity) -> Result<EntityRef<'_>, EntityNotSpawnedError> {
        Ok(EntityRef { slot: self.slot(entity)?, world: self, entity })
    }

    pub fn get_entity_mut(
        &mut self,
        entity: Entity,
    ) -> Result<EntityWorldMut<'_>, error::EntityMutableFetchError> {
        Ok(EntityWorldMut { slot: self.slot(entity)?, world: self, entity })
    }

    /// The slot is that of an entity.
    #[inline]
    pub(crate) fn entity_in(&mut self, slot: usize) -> EntityWorldMut<'_> {
        EntityWorldMut { entity: self.records.handles()[slot], world: self, slot }
    }

    pub fn iter_entities(&self) -> impl Iterator<Item = EntityRef<'_>> {
        self.records.entities().map(|(slot, entity)| EntityRef { world: self, entity, slot })
    }

    #[inline]
    pub fn get<T: Component>(&self, entity: Entity) -> Option<&T> {
        Some(&self.store.get::<Foreign<T>>(entity)?.0)
    }

    #[inline]
    pub fn get_mut<T: Component<Mutability = Mutable>>(&mut self, entity: Entity) -> Option<Mut<'_, T>> {
        self.borrow_mut(entity, self.slot(entity).ok()?)
    }

    /// Whether or not the component is mutable.
    #[inline]
    pub(crate) fn borrow_mut<T: Component>(&mut self, entity: Entity, slot: usize) -> Option<Mut<'_, T>> {
        let (id, window) = (self.component_id::<T>()?, self.window());
        let value = &mut self.store.get_mut::<Foreign<T>>(entity)?.0;
        Some(Mut::new(value, self.records.history(id).stamps(window).of(slot)))
    }

    pub fn query<D: QueryData>(&mut self) -> QueryState<D> {
        QueryState::new(self)
    }

    pub fn query_filtered<D: QueryData, F: QueryFilter>(&mut self) -> QueryState<D, F> {
        QueryState::new(self)
    }

    pub fn removed<T: Component>(&self) -> impl Iterator<Item = Entity> {
        let removals = self.component_id::<T>().map(|id| &self.records.column(id).removals);
        removals.into_iter().flat_map(|all| all.iter_current_update_messages()).map(|removed| removed.0)
    }

    pub fn clear_trackers(&mut self) {
        self.records.forget_old_removals();
        self.records.last_change_tick = self.increment_change_tick();
        self.store.end_frame();
    }

    pub fn increment_change_tick(&mut self) -> Tick {
        self.records.next_tick()
    }

    pub fn read_change_tick(&self) -> Tick {
        self.records.tick()
    }

    pub fn change_tick(&mut self) -> Tick {
        self.records.tick()
    }

    pub fn last_change_tick(&self) -> Tick {
        self.records.last_change_tick
    }

    /// That of code which has the whole world.
    #[inline]
    pub(crate) fn window(&self) -> Window {
        Window { last_run: self.records.last_change_tick, this_run: self.records.tick() }
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("World")
            .field("backend", &self.backend())
            .field("entity_count", &self.entity_count())
            .finish()
    }
}

#[inline]
#[track_caller]
pub(crate) fn or_panic<T>(result: Result<T, impl fmt::Display>) -> T {
    match result {
        Ok(value) => value,
        Err(error) => panic!("{error}"),
    }
}

/// As `or_panic`. A conflict of parameters has the code under which bevy explains it.
pub(crate) fn or_conflict<T>(code: &str, result: Result<T, polyecs::Error>) -> T {
    fn fail(code: &str, error: polyecs::Error) -> ! {
        match error {
            polyecs::Error::Aliasing { .. } => panic!("error[{code}]: {error}"),
            _ => panic!("{error}"),
        }
    }

    match result {
        Ok(value) => value,
        Err(error) => fail(code, error),
    }
}
