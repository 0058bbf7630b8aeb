//! legion: a library of tables, which it calls archetypes.

mod journal;
mod loops;
mod native;
mod spawn;
mod tables;
mod take;

use std::{ptr::NonNull, sync::Arc};

use legion::{
    EntityStore, World,
    storage::{Archetype, Component, ComponentTypeId, EntityLayout},
    world::WorldId,
};

use self::native::{HostResources, to_native};
use crate::{
    backend::{Access, ComponentType, Description, Epoch, Layout, Library, Store, Stores, Values},
    journal::Journal,
    query::{Queryable, TableView},
    types::{Entity, Error, Plain, Resource, Resources, unwind::abort_on_panic},
};

/// The [legion](https://docs.rs/legion) backend.
#[derive(Clone, Copy, Debug, Default)]
pub struct Legion;

pub type Native = World;

pub mod bounds {
    pub use crate::backends::bounds::{Anything as Bundle, Anything as Component, Anything as Resource};
}

/// For the macros' output.
pub mod generated {}

impl Queryable for World {
    type View = TableView<tables::Archetypes>;

    const OPENS_LATE: bool = true;
}

fn archetypes(world: &World) -> &[Archetype] {
    world.get_component_storage::<legion::Entity>().expect("a whole world denies nothing").archetypes()
}

// SAFETY: the cell is a reference.
unsafe impl Library for World {
    type Cell<'w> = &'w World;
    type Key = fn() -> ComponentTypeId;
    type Filler = fn(&mut EntityLayout);
}

// SAFETY: legion checks every handle, and has no entities of its own. A world's id is its own for life.
unsafe impl Store for World {
    type Identity = WorldId;

    fn empty() -> Self {
        World::default()
    }

    #[inline]
    fn identity(&self, _: Epoch) -> WorldId {
        self.id()
    }

    #[inline]
    fn shared(&self) -> &World {
        self
    }

    fn journal(&mut self, _: &mut Resources, make: impl FnOnce() -> Arc<Journal>) -> Arc<Journal> {
        journal::of(self, make)
    }

    /// legion never reuses an id, and never frees the page that held its location. The one way to be
    /// rid of those is to move the living to a new world, which keeps their handles and their order.
    /// That waits until the dead outweigh the cost, so each despawn pays a constant share.
    #[inline]
    fn tidy(&mut self, despawns: &mut usize) {
        const FEWEST: usize = 2048;
        const PER_ARCHETYPE: usize = 32;

        if *despawns >= FEWEST && *despawns >= 2 * World::len(self) + PER_ARCHETYPE * archetypes(self).len() {
            let mut old = std::mem::take(self);
            self.move_from(&mut old, &legion::any());
            *despawns = 0;
        }
    }

    #[inline(always)]
    fn own_storage<T: Send + Sync + 'static, const USE: u8>(
        &self,
    ) -> Result<Option<&'static Description<Self>>, Error> {
        Ok(Some(const { &Description::of::<T, USE>() }))
    }

    /// It stays true once the last value has gone.
    #[inline]
    fn holds_any(&self, ty: &ComponentType<Self>) -> bool {
        self.components().get((ty.key)()).is_some()
    }

    #[inline]
    unsafe fn reserve(_: &World) -> Entity {
        spawn::next_id()
    }

    #[inline]
    unsafe fn fill(&mut self, entities: &[Entity], columns: &[Values<Self>]) {
        abort_on_panic(|| _ = self.extend(spawn::NewRows { entities, columns }));
    }

    #[inline]
    fn despawn(&mut self, entity: Entity) -> bool {
        self.remove(to_native(entity))
    }

    /// No id is ever used again, and `fill` takes any.
    fn park(&mut self, entity: Entity) -> Option<Entity> {
        self.despawn(entity);
        None
    }

    #[inline]
    fn contains(&self, entity: Entity) -> bool {
        World::contains(self, to_native(entity))
    }

    fn len(&self) -> usize {
        World::len(self)
    }

    fn layouts(&self, _: &[ComponentType<Self>]) -> Vec<Layout> {
        let layout = |archetype: &Archetype| {
            let types = archetype.layout().component_types().iter().map(|id| Some(id.type_id())).collect();
            Layout::new(types, archetype.entities().iter().copied().map(Entity::from).collect(), true)
        };
        archetypes(self).iter().map(layout).collect()
    }

    fn put_resource<R: Resource>(&mut self, beside: &mut Resources, resource: R) {
        match beside.get_mut::<HostResources>() {
            Some(host) => host.all().insert(R::__Plain::unwrap(resource)),
            None => beside.insert(resource),
        }
    }

    fn take_resource<R: Resource>(&mut self, beside: &mut Resources) -> Option<R> {
        match beside.get_mut::<HostResources>() {
            Some(host) => host.all().remove().map(R::__Plain::wrap),
            None => beside.remove(),
        }
    }

    #[inline]
    unsafe fn find_resource<R: Resource>(
        _: &World,
        beside: &Resources,
        access: Access,
        hint: &mut usize,
    ) -> Result<NonNull<R>, Error> {
        let of_host = || Some(beside.get::<HostResources>()?.find::<R::__Plain>(access)?.cast());
        beside.find(hint).or_else(of_host).ok_or_else(Error::missing_resource::<R>)
    }
}

// SAFETY: legion finds each type by its `TypeId`.
unsafe impl<T: Component> Stores<T> for World {
    const KEY: Self::Key = ComponentTypeId::of::<T>;
    const FILLER: Self::Filler = EntityLayout::register_component::<T>;

    #[inline]
    fn insert_component(&mut self, entity: Entity, value: T) -> bool {
        self.entry(to_native(entity)).map(|mut entry| entry.add_component(value)).is_some()
    }

    #[inline]
    fn remove_component(&mut self, entity: Entity) -> bool {
        self.entry(to_native(entity)).map(|mut entry| entry.remove_component::<T>()).is_some()
    }

    fn take_component(&mut self, entity: Entity) -> Result<Option<T>, Error> {
        Ok(take::take(self, to_native(entity)))
    }

    #[inline]
    unsafe fn find_component(world: &World, entity: Entity, access: Access) -> Option<NonNull<T>> {
        let entry = world.entry_ref(to_native(entity)).ok()?;
        match access {
            Access::Read => entry.into_component::<T>().ok().map(NonNull::from),
            // SAFETY: the caller has the world exclusively.
            Access::Write => unsafe { entry.into_component_unchecked::<T>() }.ok().map(NonNull::from),
        }
    }
}
