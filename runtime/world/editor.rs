//! The one way in for every edit: those of a `World`, of commands, of templates and of snapshots.

use std::{
    any::{Any, TypeId},
    mem::ManuallyDrop,
    ptr::NonNull,
};

use super::hooks::{self, Edit};
use crate::{
    backend::{Access, Description, Listed, Store, Values, known_types},
    backends::{BackendId, NativeBundle, NativeComponent},
    types::{Component, Entity, Resource, Resources, Same},
};

/// What polyecs has done to one world. It is the whole story while native code has not had the world.
#[derive(Default)]
pub(crate) struct Tally {
    /// It wraps, as native code may have spawned what polyecs despawns.
    pub(super) alive: usize,
    /// For [`Store::tidy`].
    pub(super) despawns: usize,
}

/// A store with what lives beside it. The store may be a host's, lent for one run.
///
/// An edit that can drop a component must be made inside `abort_on_panic`, with types whose alignment
/// has been checked.
pub(crate) struct Editor<'w, S> {
    pub(crate) store: &'w mut S,
    pub(crate) resources: &'w mut Resources,
    pub(crate) tally: &'w mut Tally,
}

impl<S: Store> Editor<'_, S> {
    /// # Safety
    ///
    /// `N::check` must have passed.
    #[inline]
    pub(crate) unsafe fn spawn<N: NativeBundle>(&mut self, bundle: N) -> Entity {
        N::meet::<S>();
        // SAFETY: passed on to the caller.
        let entity = unsafe { self.store.spawn(bundle) };
        self.spawned(&[entity], N::TYPES);
        entity
    }

    /// # Safety
    ///
    /// `N::check` must have passed, and `bundles` must not panic.
    pub(crate) unsafe fn spawn_batch<N: NativeBundle>(
        &mut self,
        bundles: impl Iterator<Item = N>,
    ) -> Vec<Entity> {
        N::meet::<S>();
        // SAFETY: passed on to the caller.
        let entities = unsafe { self.store.spawn_batch(bundles) };
        self.spawned(&entities, N::TYPES);
        entities
    }

    /// # Safety
    ///
    /// `N::check` must have passed. The handle must be reserved in this world, and not used since.
    #[inline]
    pub(crate) unsafe fn spawn_reserved<N: NativeBundle>(&mut self, entity: Entity, bundle: N) {
        N::meet::<S>();
        // SAFETY: passed on to the caller.
        unsafe { self.store.spawn_reserved(entity, bundle) };
        self.spawned(&[entity], N::TYPES);
    }

    /// Spawns entities whose types are known only at run time.
    #[cfg(feature = "serde")]
    pub(crate) fn spawn_columns(&mut self, batch: crate::backend::Batch<S>) -> Vec<Entity> {
        let types: Vec<_> = batch.types().map(|ty| ty.id).collect();
        batch.types().for_each(known_types::meet);
        let entities = batch.spawn(self.store);
        self.spawned(&entities, &types);
        entities
    }

    /// Spawns entities that come from a snapshot. That is no news, so no hook is told.
    ///
    /// # Safety
    ///
    /// The handles must be reserved in this world, each once, and not used since.
    #[cfg(feature = "serde")]
    pub(crate) unsafe fn restore(&mut self, entities: &[Entity], batch: crate::backend::Batch<S>) {
        assert_eq!(entities.len(), batch.len());
        batch.types().for_each(known_types::meet);
        // SAFETY: as the caller promises, and the batch has a row for each entity.
        batch.give_away(|columns| unsafe { self.store.fill(entities, columns) });
        self.tally.alive = self.tally.alive.wrapping_add(entities.len());
    }

    /// Makes a reserved handle a dead one, and gives its id back to the library.
    ///
    /// # Safety
    ///
    /// The handle must be reserved in this world, and not used since.
    pub(crate) unsafe fn release(&mut self, entity: Entity) {
        // SAFETY: passed on to the caller.
        unsafe { self.store.spawn_reserved(entity, ()) };
        self.store.despawn(entity);
        self.tally.despawns = self.tally.despawns.wrapping_add(1);
    }

    /// Says whether the entity was alive.
    #[inline]
    pub(crate) fn despawn(&mut self, entity: Entity) -> bool {
        if hooks::any_attached() && self.store.contains(entity) {
            self.call_hooks(Edit::Despawning(entity));
        }
        let was_alive = self.store.despawn(entity);
        self.tally.alive = self.tally.alive.wrapping_sub(was_alive.into());
        self.tally.despawns = self.tally.despawns.wrapping_add(was_alive.into());
        was_alive
    }

    /// Says whether the entity was alive.
    #[inline]
    pub(crate) fn insert<T: NativeComponent>(&mut self, entity: Entity, component: T) -> bool {
        let mut component = ManuallyDrop::new(component);
        let value = Values::<S>::one(&mut component);
        known_types::meet(&value.description.ty);
        let is_news = hooks::any_attached() && !has(self.store, entity, value.description);
        // SAFETY: the component is not used again.
        let is_alive = unsafe { value.insert(0, self.store, entity) };
        if is_news && is_alive {
            self.call_hooks(Edit::Added(entity, value.description.ty.id));
        }
        is_alive
    }

    /// Says whether the entity was alive.
    #[inline]
    pub(crate) fn remove(&mut self, entity: Entity, description: &Description<S>) -> bool {
        if hooks::any_attached() && has(self.store, entity, description) {
            self.call_hooks(Edit::Removing(entity, description.ty.id));
        }
        (description.remove)(self.store, entity)
    }

    #[inline]
    fn spawned(&mut self, entities: &[Entity], types: &[TypeId]) {
        self.tally.alive = self.tally.alive.wrapping_add(entities.len());
        if hooks::any_attached() {
            self.call_hooks(Edit::Spawned(entities, types));
        }
    }

    #[cold]
    fn call_hooks(&mut self, edit: Edit<'_>) {
        hooks::call(&mut AnyEditor { backend: S::ID, store: self.store, resources: self.resources }, edit);
    }
}

/// The entity's component. It is valid for as long as the store is borrowed.
#[inline]
pub(super) fn find<S: Store>(store: &S, entity: Entity, description: &Description<S>) -> Option<NonNull<u8>> {
    // SAFETY: a running system has the store exclusively, so none is running.
    unsafe { (description.find)(store.shared(), entity, Access::Read) }
}

#[cold]
fn has<S: Store>(store: &S, entity: Entity, description: &Description<S>) -> bool {
    find(store, entity, description).is_some()
}

/// The world that a hook is told of, which is of any backend.
pub(crate) struct AnyEditor<'w> {
    backend: BackendId,
    store: &'w mut dyn Any,
    resources: &'w mut Resources,
}

impl AnyEditor<'_> {
    #[allow(clippy::extra_unused_type_parameters, reason = "it is unused only without a backend")]
    pub(crate) fn has<T: Component>(&self, entity: Entity) -> bool {
        dispatch!(self.backend, S => has(self.store::<S>(), entity, S::describe::<T::__Native>()))
    }

    pub(crate) fn resource<R: Resource>(&self) -> Option<&R> {
        let found: Option<&R::__Native> =
            dispatch!(self.backend, S => self.store::<S>().find_resource(self.resources));
        found.map(Same::as_user)
    }

    fn store<S: Store>(&self) -> &S {
        self.store.downcast_ref().expect("the store of this backend")
    }
}
