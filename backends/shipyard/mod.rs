//! shipyard: a library of sparse sets. Where the sets agree on the order of their entities, their dense
//! arrays are columns.

mod bulk;
mod join;
mod layouts;
mod native;
mod sets;

use std::{
    any::{TypeId, type_name},
    ptr::NonNull,
    sync::Arc,
};

use shipyard::{
    AddComponent, EntitiesView, EntitiesViewMut, EntityId, Get, Remove, Unique, UniqueView, View, ViewMut,
    World, advanced::tracking::TrackingTimestamp, all_storages::AllStorages, sparse_set::TupleAddComponent,
};

use self::{
    bounds::Component,
    native::{RETIRED, to_native},
    sets::Key,
};
use super::NativeBundle;
use crate::{
    backend::{
        Access, ComponentType, Description, Epoch, Layout, Library, Selection, Store, Stores, Values,
        WorldCheck, known_types, unsupported,
    },
    journal::{Carried, Journal},
    query::{Queryable, SetView},
    types::{Entity, Error, Resources, unwind::abort_on_panic},
};

/// The [shipyard](https://docs.rs/shipyard) backend.
#[derive(Clone, Copy, Debug, Default)]
pub struct Shipyard;

pub type Native = World;

pub mod bounds {
    pub use super::bulk::Bundle;
    pub use crate::backends::bounds::Anything as Resource;

    pub trait Component: shipyard::Component<Tracking = shipyard::track::Untracked> + Send + Sync {}
    impl<T: shipyard::Component<Tracking = shipyard::track::Untracked> + Send + Sync> Component for T {}
}

/// For the macros' output.
pub mod generated {}

impl Queryable for World {
    type View = SetView<join::Join>;

    const SCATTERS_ROWS: bool = true;
}

impl Unique for Carried {}

const UNBORROWED: &str = "polyecs holds no borrow between its calls";

/// Calls `make` until it gives an id that can be deleted.
#[inline]
fn deletable(make: impl FnMut() -> EntityId) -> EntityId {
    std::iter::repeat_with(make).find(|id| id.r#gen() < RETIRED).expect("it never ends")
}

#[inline]
fn alive(world: &mut World, entity: Entity) -> Option<EntityId> {
    to_native(entity).filter(|id| world.is_entity_alive(*id))
}

fn with_users<T>(world: &World, visit: impl FnOnce(&mut dyn Iterator<Item = Entity>) -> T) -> T {
    let entities = world.borrow::<EntitiesView<'_>>().expect(UNBORROWED);
    visit(&mut entities.iter().filter(|id| id.r#gen() < RETIRED).map(Entity::from))
}

// SAFETY: the cell is a reference.
unsafe impl Library for World {
    type Cell<'w> = &'w World;
    type Key = Key;
    /// Moves a value into a live entity.
    type Filler = unsafe fn(NonNull<u8>, &mut AllStorages, EntityId, TrackingTimestamp);

    const EDITS_IN_RUNS: bool = true;
}

// SAFETY: each handle is checked for life before it is used, and shipyard has no entities of its own.
unsafe impl Store for World {
    type Identity = Epoch;

    const WRAPS_FOREIGN: bool = true;

    fn empty() -> Self {
        World::new()
    }

    #[inline]
    fn identity(&self, epoch: Epoch) -> Epoch {
        epoch
    }

    #[inline]
    fn shared(&self) -> &World {
        self
    }

    /// A view keeps nothing of a world, but a host may begin to track a set that it writes.
    fn world_check(&mut self, selections: &[Arc<Selection<Self>>]) -> Option<WorldCheck<Self>> {
        let written: Vec<_> =
            selections.iter().flat_map(|selection| selection.written()).map(|ty| ty.key).collect();
        Some(Box::new(move |world| !written.iter().any(|key| (key.tracks_writes)(world))))
    }

    fn journal(&mut self, _: &mut Resources, make: impl FnOnce() -> Arc<Journal>) -> Arc<Journal> {
        let carried = self.borrow::<UniqueView<'_, Carried>>().map(|carried| carried.0.clone());
        carried.unwrap_or_else(|_| {
            let journal = make();
            self.add_unique(Carried(journal.clone()));
            journal
        })
    }

    fn own_storage<T: Send + Sync + 'static, const USE: u8>(
        &self,
    ) -> Result<Option<&'static Description<Self>>, Error> {
        if let Some(ty) = known_types::get::<Self>(TypeId::of::<T>()) {
            return Ok(Some((ty.key.describe)()));
        }
        if sets::has_set_named(self, type_name::<T>()) {
            Err(unsupported::<Self>(
                type_name::<T>(),
                "the host stores it; call `Shipyard::share` with this type first",
            ))
        } else {
            Ok(None)
        }
    }

    fn holds_any(&self, ty: &ComponentType<Self>) -> bool {
        // SAFETY: the world is borrowed.
        !unsafe { (ty.key.read)(self) }.entities.is_empty()
    }

    #[inline]
    unsafe fn reserve(world: &World) -> Entity {
        let mut entities = world.borrow::<EntitiesViewMut<'_>>().expect(UNBORROWED);
        deletable(|| entities.add_entity((), ())).into()
    }

    #[inline]
    fn despawn(&mut self, entity: Entity) -> bool {
        to_native(entity).is_some_and(|id| self.delete_entity(id))
    }

    fn park(&mut self, entity: Entity) -> Option<Entity> {
        self.strip(to_native(entity)?);
        Some(entity)
    }

    fn contains(&self, entity: Entity) -> bool {
        to_native(entity).is_some_and(|id| self.borrow::<EntitiesView<'_>>().expect(UNBORROWED).is_alive(id))
    }

    fn len(&self) -> usize {
        with_users(self, |users| users.count())
    }

    fn is_empty(&self) -> bool {
        with_users(self, |users| users.next().is_none())
    }

    fn layouts(&self, known: &[ComponentType<Self>]) -> Vec<Layout> {
        layouts::list(self, known)
    }

    fn reserve_many(&mut self, count: usize) -> Vec<Entity> {
        let mut entities = self.borrow::<EntitiesViewMut<'_>>().expect(UNBORROWED);
        (0..count).map(|_| deletable(|| entities.add_entity((), ())).into()).collect()
    }

    /// It takes shipyard's lock once, where `reserve` and `fill` would for each step.
    #[inline]
    unsafe fn spawn<N: NativeBundle>(&mut self, bundle: N) -> Entity {
        let mut all = self.all_storages_mut().expect(UNBORROWED);
        let (id, now) = (deletable(|| all.add_entity(())), all.get_tracking_timestamp());
        // SAFETY: each column has the bundle's one value.
        let add = |column: &Values<Self>| unsafe { column.filler()(column.first, &mut all, id, now) };
        bundle.give_away(|columns| abort_on_panic(|| columns.iter().for_each(add)));
        id.into()
    }

    unsafe fn spawn_batch<N: NativeBundle>(&mut self, mut bundles: impl Iterator<Item = N>) -> Vec<Entity> {
        // SAFETY: passed on to the caller.
        let mut spawned = Vec::from_iter(bundles.next().map(|first| unsafe { Store::spawn(self, first) }));
        // shipyard gives out a new id only when it has no used one.
        let has_no_used_id =
            spawned.first().and_then(|first| to_native(*first)).is_some_and(|first| first.r#gen() == 0);
        // Its bulk spawn passes a host's callbacks by, and only a shared world carries a journal.
        if has_no_used_id && self.borrow::<UniqueView<'_, Carried>>().is_err() {
            N::spawn_in_bulk(self, &mut bundles, &mut spawned);
        }
        if let Some(next) = bundles.next() {
            spawned.extend(N::transpose(std::iter::once(next).chain(bundles)).spawn(self));
        }
        spawned
    }
}

// SAFETY: shipyard finds each type's set by its `TypeId`.
unsafe impl<T: Component> Stores<T> for World {
    const KEY: Key = Key::of::<T>();
    // SAFETY: the pointer is to a `T` that the caller gives up.
    const FILLER: Self::Filler =
        |value, all, id, now| unsafe { value.cast::<T>().read() }.add_component(all, id, now);

    #[inline]
    fn insert_component(&mut self, entity: Entity, value: T) -> bool {
        alive(self, entity).map(|id| self.add_component(id, value)).is_some()
    }

    #[inline]
    fn remove_component(&mut self, entity: Entity) -> bool {
        alive(self, entity).map(|id| self.remove::<(T,)>(id)).is_some()
    }

    fn take_component(&mut self, entity: Entity) -> Result<Option<T>, Error> {
        Ok(alive(self, entity).and_then(|id| self.remove::<(T,)>(id).0))
    }

    #[inline]
    unsafe fn find_component(world: &World, entity: Entity, access: Access) -> Option<NonNull<T>> {
        let id = to_native(entity)?;
        Some(match access {
            Access::Read => (&world.borrow::<View<'_, T>>().expect(UNBORROWED)).get(id).ok()?.into(),
            Access::Write => {
                (&mut *(&mut world.borrow::<ViewMut<'_, T>>().expect(UNBORROWED)).get(id).ok()?).into()
            }
        })
    }

    fn insert_components(&mut self, values: impl ExactSizeIterator<Item = (Entity, T)>) {
        let mut set = self.borrow::<ViewMut<'_, T>>().expect(UNBORROWED);
        set.reserve(values.len());
        for (id, value) in values.filter_map(|(entity, value)| Some((to_native(entity)?, value))) {
            set.add_component_unchecked(id, value);
        }
    }

    fn insert_each(&mut self, values: impl Iterator<Item = (Entity, T)>) {
        let (entities, mut set) = self.borrow::<(EntitiesView<'_>, ViewMut<'_, T>)>().expect(UNBORROWED);
        for (entity, value) in values {
            if let Some(id) = to_native(entity).filter(|id| entities.is_alive(*id)) {
                set.add_component_unchecked(id, value);
            }
        }
    }

    fn remove_each(&mut self, handles: impl Iterator<Item = Entity>) {
        let (entities, mut set) = self.borrow::<(EntitiesView<'_>, ViewMut<'_, T>)>().expect(UNBORROWED);
        handles.filter_map(to_native).filter(|id| entities.is_alive(*id)).for_each(|id| _ = set.remove(id));
    }
}
