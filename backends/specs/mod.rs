//! specs: a library of sets. Each is a bit set of the entities that have the component, and a `VecStorage`,
//! which is indexed by entity id. So entities with neighbouring ids lie side by side.

mod generations;
mod join;
mod layouts;
mod native;
mod storages;
mod unshared;

use std::{any::TypeId, ptr::NonNull, sync::Arc};

use specs::{
    Builder, Join, World, WorldExt, hibitset::BitSetLike, storage::MaskedStorage, world::EntitiesRes,
};

use self::{
    bounds::Component,
    generations::Generations,
    native::{Hosted, to_native},
    storages::Key,
};
use super::NativeBundle;
use crate::{
    backend::{
        Access, ComponentType, Description, Epoch, Layout, Library, Selection, Store, Stores, WorldCheck,
        known_types,
    },
    journal::{Carried, Journal},
    query::{Queryable, SetView},
    types::{Entity, Error, Plain, Resource, Resources},
};

/// The [specs](https://docs.rs/specs) backend.
#[derive(Clone, Copy, Debug, Default)]
pub struct Specs;

pub type Native = World;

pub mod bounds {
    pub use crate::backends::bounds::{Anything as Bundle, Anything as Resource};

    pub trait Component: specs::Component<Storage = specs::VecStorage<Self>> + Send + Sync {}
    impl<T: specs::Component<Storage = specs::VecStorage<T>> + Send + Sync> Component for T {}
}

/// For the macros' output.
pub mod generated {}

impl Queryable for World {
    type View = SetView<join::Join>;

    const SCATTERS_ROWS: bool = true;
}

#[inline]
fn alive(entities: &EntitiesRes, entity: Entity) -> Option<specs::Entity> {
    given_out(entities, entity).filter(|entity| entities.is_alive(*entity))
}

/// specs's own `is_alive` is true of any id that it has not given out yet.
#[inline]
fn given_out(entities: &EntitiesRes, entity: Entity) -> Option<specs::Entity> {
    // SAFETY: the mask is only read, and no value is fetched.
    let (in_use, _) = unsafe { Join::open(entities) };
    to_native(entity).filter(|entity| in_use.contains(entity.id()))
}

// SAFETY: the cell is a reference.
unsafe impl Library for World {
    type Cell<'w> = &'w World;
    type Key = Key;
    type Filler = ();

    const EDITS_IN_RUNS: bool = true;
}

// SAFETY: each handle is checked for life before it is used, and specs has no entities of its own.
unsafe impl Store for World {
    type Identity = Epoch;

    const WRAPS_FOREIGN: bool = true;
    const VISITS_BY_ID: bool = true;

    fn empty() -> Self {
        let mut world = World::new();
        Generations::install(&mut world);
        world
    }

    #[inline]
    fn identity(&self, epoch: Epoch) -> Epoch {
        epoch
    }

    #[inline]
    fn shared(&self) -> &World {
        self
    }

    /// A view keeps nothing of a world, so all that binding does is to register the types.
    fn world_check(&mut self, selections: &[Arc<Selection<Self>>]) -> Option<WorldCheck<Self>> {
        let keys: Vec<_> =
            selections.iter().flat_map(|selection| selection.terms()).map(|term| term.ty.key).collect();
        Some(Box::new(move |world| keys.iter().all(|key| (key.is_registered)(world))))
    }

    fn journal(&mut self, _: &mut Resources, make: impl FnOnce() -> Arc<Journal>) -> Arc<Journal> {
        self.entry().or_insert_with(|| Carried(make())).0.clone()
    }

    fn register(&mut self, ty: &ComponentType<Self>) {
        (ty.key.register)(self);
    }

    fn own_storage<T: Send + Sync + 'static, const USE: u8>(
        &self,
    ) -> Result<Option<&'static Description<Self>>, Error> {
        let Some(ty) = known_types::get::<Self>(TypeId::of::<T>()) else {
            return unshared::check::<T>(self).map(|()| None);
        };
        Ok(Some((ty.key.describe)()))
    }

    fn holds_any(&self, ty: &ComponentType<Self>) -> bool {
        // SAFETY: the world is borrowed.
        unsafe { (ty.key.read)(self) }.layers[1].iter().any(|word| *word != 0)
    }

    /// specs counts it as alive at once, so nothing here needs `maintain`.
    #[inline]
    unsafe fn reserve(world: &World) -> Entity {
        world.entities().create().into()
    }

    #[inline]
    fn despawn(&mut self, entity: Entity) -> bool {
        let found = self.get_mut::<EntitiesRes>().and_then(|entities| alive(entities, entity));
        found.is_some_and(|entity| self.delete_entity(entity).is_ok())
    }

    fn park(&mut self, entity: Entity) -> Option<Entity> {
        let native = to_native(entity)?;
        self.delete_components(&[native]);
        self.get_mut::<Generations>().into_iter().for_each(|generations| generations.keep(native));
        Some(entity)
    }

    fn contains(&self, entity: Entity) -> bool {
        alive(&self.entities(), entity).is_some()
    }

    fn len(&self) -> usize {
        self.entities().join().count()
    }

    fn is_empty(&self) -> bool {
        self.entities().join().next().is_none()
    }

    fn layouts(&self, known: &[ComponentType<Self>]) -> Vec<Layout> {
        layouts::list(self, known)
    }

    fn reserve_many(&mut self, count: usize) -> Vec<Entity> {
        self.create_iter().take(count).map(Entity::from).collect()
    }

    /// An entity from `reserve` is slower to look up, as it waits for a `maintain` that never comes.
    #[inline]
    unsafe fn spawn<N: NativeBundle>(&mut self, bundle: N) -> Entity {
        let entity = self.create_entity().build().into();
        // SAFETY: to specs, a new entity is as good as a reserved one.
        unsafe { self.spawn_reserved(entity, bundle) };
        entity
    }

    fn put_resource<R: Resource>(&mut self, beside: &mut Resources, resource: R) {
        match beside.get::<Hosted>() {
            Some(_) => self.insert(R::__Plain::unwrap(resource)),
            None => beside.insert(resource),
        }
    }

    fn take_resource<R: Resource>(&mut self, beside: &mut Resources) -> Option<R> {
        match beside.get::<Hosted>() {
            Some(_) => self.remove().map(R::__Plain::wrap),
            None => beside.remove(),
        }
    }

    #[inline]
    unsafe fn find_resource<R: Resource>(
        world: &World,
        beside: &Resources,
        access: Access,
        hint: &mut usize,
    ) -> Result<NonNull<R>, Error> {
        match beside.find(hint) {
            Some(found) => Ok(found),
            None if beside.get::<Hosted>().is_some() => {
                native::host_resource::<R::__Plain>(world, access).map(NonNull::cast)
            }
            None => Err(Error::missing_resource::<R>()),
        }
    }
}

// SAFETY: specs finds each type's storage by its `TypeId`.
unsafe impl<T: Component> Stores<T> for World {
    const KEY: Key = Key::of::<T>();
    const FILLER: () = ();

    #[inline]
    fn insert_component(&mut self, entity: Entity, value: T) -> bool {
        // `insert` checks the generation.
        storages::change(self, |storage| {
            given_out(storage.fetched_entities(), entity)
                .is_some_and(|entity| storage.insert(entity, value).is_ok())
        })
    }

    #[inline]
    fn remove_component(&mut self, entity: Entity) -> bool {
        let Some(entity) = self.get_mut().and_then(|entities| alive(entities, entity)) else { return false };
        // Registering the type here would leave a storage that no snapshot can account for.
        if let Some(storage) = self.get_mut::<MaskedStorage<T>>() {
            storage.remove(entity.id());
        }
        true
    }

    fn take_component(&mut self, entity: Entity) -> Result<Option<T>, Error> {
        Ok(storages::write::<T>(self)
            .and_then(|mut storage| storage.remove(alive(storage.fetched_entities(), entity)?)))
    }

    #[inline]
    unsafe fn find_component(world: &World, entity: Entity, access: Access) -> Option<NonNull<T>> {
        Some(match access {
            Access::Read => storages::read::<T>(world)?.get(to_native(entity)?)?.into(),
            Access::Write => storages::write::<T>(world)?.get_mut(to_native(entity)?)?.into(),
        })
    }

    fn insert_each(&mut self, values: impl Iterator<Item = (Entity, T)>) {
        storages::change(self, |storage| {
            for (entity, value) in values {
                _ = alive(storage.fetched_entities(), entity).map(|entity| storage.insert(entity, value));
            }
        });
    }

    fn remove_each(&mut self, entities: impl Iterator<Item = Entity>) {
        let Some(mut storage) = storages::write::<T>(self) else { return };
        entities.for_each(|entity| {
            _ = alive(storage.fetched_entities(), entity).map(|entity| storage.remove(entity))
        });
    }

    /// These are new entities, for which specs's own check of life is enough.
    fn insert_components(&mut self, values: impl ExactSizeIterator<Item = (Entity, T)>) {
        let values = values.filter_map(|(entity, value)| Some((to_native(entity)?, value)));
        storages::change(self, |storage| {
            values.for_each(|(entity, value)| _ = storage.insert(entity, value))
        });
    }
}
