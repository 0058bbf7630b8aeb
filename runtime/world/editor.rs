//! The one way in for every edit: those of a `World`, of commands, of templates and of snapshots.

use std::{
    any::{TypeId, type_name},
    mem::ManuallyDrop,
    slice,
};

use super::{
    Editor,
    lookup::{has, or_panic},
};
use crate::{
    backend::{Batch, Description, Given, MAX_TERMS, Store, Values, foreign, known_types},
    backends::{NativeBundle, NativeComponent},
    journal::Event,
    query::{Owner, Query, Queryable, filter::With},
    types::{Entity, Error, Plain, Resource, Serial, id_of, is_link, is_serial},
};

impl<S: Store> Editor<'_, S> {
    /// # Safety
    ///
    /// `N::check` and `N::meet` must have passed.
    #[inline]
    pub(crate) unsafe fn spawn<N: NativeBundle>(&mut self, bundle: N) -> Entity {
        // SAFETY: passed on to the caller, and the handle is a new one.
        unsafe {
            if self.needs_columns::<N>() {
                return self.spawn_as_columns(None, bundle);
            }
            let entity = self.store.spawn(bundle);
            self.spawned(&[entity], N::TYPES);
            entity
        }
    }

    /// # Safety
    ///
    /// `N::check` and `N::meet` must have passed, and `bundles` must not panic.
    pub(crate) unsafe fn spawn_batch<N: NativeBundle>(
        &mut self,
        bundles: impl Iterator<Item = N>,
    ) -> Vec<Entity> {
        if self.needs_columns::<N>() {
            return or_panic(self.spawn_columns(N::transpose(bundles)));
        }
        // SAFETY: passed on to the caller.
        let entities = unsafe { self.store.spawn_batch(bundles) };
        self.spawned(&entities, N::TYPES);
        entities
    }

    /// # Safety
    ///
    /// `N::check` and `N::meet` must have passed. The handle must be reserved in this world, and not used since.
    #[inline]
    pub(crate) unsafe fn spawn_reserved<N: NativeBundle>(&mut self, entity: Entity, bundle: N) {
        // SAFETY: passed on to the caller.
        unsafe {
            if self.needs_columns::<N>() {
                self.spawn_as_columns(Some(entity), bundle);
                return;
            }
            self.store.spawn_reserved(entity, bundle);
        }
        self.spawned(&[entity], N::TYPES);
    }

    /// Whether the store is to get something other than the bundle itself.
    #[inline(always)]
    fn needs_columns<N: NativeBundle>(&self) -> bool {
        N::HAS_FOREIGN || self.tally.serials.is_some()
    }

    /// # Safety
    ///
    /// `N::check` and `N::meet` must have passed. A handle must be reserved in this world, and not used since.
    #[inline(never)]
    unsafe fn spawn_as_columns<N: NativeBundle>(&mut self, reserved: Option<Entity>, bundle: N) -> Entity {
        // SAFETY: passed on to the caller, and the cell is exclusive.
        unsafe {
            let entity = reserved.unwrap_or_else(|| S::reserve(self.store.exclusive()));
            bundle.give_away(|columns| self.fill_storages(entity, columns));
            self.spawned(&[entity], N::TYPES);
            entity
        }
    }

    /// # Safety
    ///
    /// The columns must be those of a checked bundle, which gives them up. The handle must be reserved, and not used since.
    unsafe fn fill_storages(&mut self, entity: Entity, columns: &[Values<S>]) {
        let mut serial = self.tally.serials.as_mut().map(|serials| ManuallyDrop::new(serials.draw()));
        let serial = serial.as_mut().map(Values::one);
        let given = columns.iter().copied().filter(|column| !is_serial(column.description.ty.id));
        let (mut located, mut len) = ([serial.unwrap_or_else(|| columns[0]); MAX_TERMS + 1], 0);
        for column in given.chain(serial) {
            let description = column.description.storage_to_fill(self.store).expect("`meet` has passed");
            located[len] = Values { description, ..column };
            len += 1;
        }
        foreign::assert_distinct(located[..len].iter().map(|column| column.description));
        // SAFETY: as the caller promises, and the storages differ. A `Serial` that is left out needs no drop.
        unsafe { self.store.fill(slice::from_ref(&entity), &located[..len]) };
    }

    /// Spawns entities whose types are known only at run time.
    pub(crate) fn spawn_columns(&mut self, mut batch: Batch<S>) -> Result<Vec<Entity>, Error> {
        let types: Vec<_> = batch.types().map(|ty| ty.id).collect();
        batch.locate(self.store)?;
        self.number(&mut batch);
        let entities = batch.spawn(self.store);
        self.spawned(&entities, &types);
        Ok(entities)
    }

    /// Spawns entities that come from a snapshot or a checkpoint, with exactly their stored components. Only the
    /// watchers are told.
    ///
    /// # Safety
    ///
    /// The handles must be reserved in this world, each once, and not used since. The batch must be located there.
    pub(crate) unsafe fn fill(&mut self, entities: &[Entity], batch: Batch<S>) {
        assert_eq!(entities.len(), batch.len());
        let types: Vec<_> = batch.types().map(|ty| known_types::plain::<S>(ty.id)).collect();
        // SAFETY: as the caller promises, and the batch has a row for each entity.
        batch.give_away(|columns| unsafe { self.store.fill(entities, columns) });
        self.tally.alive = self.tally.alive.wrapping_add(entities.len());
        self.tally.may_have_hierarchy |= types.iter().copied().any(is_link);
        types.into_iter().for_each(|ty| self.record(Some(ty), Event::Inserted(entities)));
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

    /// Takes the entity's descendants too. Says whether it was alive.
    #[inline]
    pub(crate) fn despawn(&mut self, entity: Entity) -> bool {
        if self.tally.may_have_hierarchy { self.despawn_tree(entity) } else { self.despawn_one(entity) }
    }

    /// `despawn`, without regard for the hierarchy.
    #[inline]
    pub(crate) fn despawn_one(&mut self, entity: Entity) -> bool {
        let was_alive =
            if self.has_listeners() { self.despawn_and_tell(entity) } else { self.store.despawn(entity) };
        self.tally.alive = self.tally.alive.wrapping_sub(was_alive.into());
        self.tally.despawns = self.tally.despawns.wrapping_add(was_alive.into());
        was_alive
    }

    #[inline]
    pub(crate) fn insert<T: NativeComponent>(&mut self, entity: Entity, component: T) -> Result<(), Error> {
        Given::one(component, |value| self.insert_value(entity, value))
    }

    /// Nothing is inserted if the entity is dead. A component that fails does not stop the others.
    pub(crate) fn insert_bundle<N: NativeBundle>(&mut self, entity: Entity, bundle: N) -> Result<(), Error> {
        if !self.contains(entity) {
            return Err(Error::NoSuchEntity(entity));
        }
        Given::each(bundle, |value| self.insert_value(entity, value))
    }

    #[inline(always)]
    fn insert_value(&mut self, entity: Entity, value: Given<'_, S>) -> Result<(), Error> {
        if is_link(value.description().ty.id) {
            return self.insert_link(entity, value);
        }
        value.description().ty.check_removable()?;
        self.put(entity, value)
    }

    /// `insert_value`, without regard for the hierarchy.
    #[inline]
    pub(crate) fn put(&mut self, entity: Entity, mut value: Given<'_, S>) -> Result<(), Error> {
        let id = value.description().ty.id;
        value.locate(self.store)?;
        if let Err(error) = self.store.check_room(&value.description().ty, 1)
            && !has(self.store, entity, value.description())
        {
            return Err(error);
        }
        let is_alive = if self.has_listeners() {
            self.put_and_tell(entity, id, value)
        } else {
            value.insert(self.store, entity)
        };
        if is_alive { Ok(()) } else { Err(Error::NoSuchEntity(entity)) }
    }

    #[inline]
    pub(crate) fn remove(&mut self, entity: Entity, declared: &'static Description<S>) -> Result<(), Error> {
        if is_link(declared.ty.id) {
            return self.remove_link(entity, declared.ty.id);
        }
        declared.ty.check_removable()?;
        self.strip(entity, declared)
    }

    /// `remove`, without regard for the hierarchy.
    #[inline]
    pub(crate) fn strip(&mut self, entity: Entity, declared: &'static Description<S>) -> Result<(), Error> {
        let storage = self.before_removal(entity, declared)?;
        let is_alive = storage.is_some_and(|storage| (storage.remove)(self.store, entity));
        if is_alive { Ok(()) } else { Err(Error::NoSuchEntity(entity)) }
    }

    pub(crate) fn take<T: NativeComponent>(&mut self, entity: Entity) -> Result<Option<T>, Error> {
        let declared = S::describe_with_take::<T>();
        declared.ty.check_removable()?;
        let Some(storage) = self.before_removal(entity, declared)? else { return Ok(None) };
        // SAFETY: it is the storage of `T`.
        let taken = unsafe { storage.take::<T>(self.store, entity) }?;
        if let Some(value) = taken.as_ref().filter(|_| is_link(declared.ty.id)) {
            self.link_taken(entity, T::__Plain::inside(value));
        }
        Ok(taken)
    }

    /// Tells the hooks and the watchers, and gives the type's storage. `None` if the entity is parked.
    #[inline]
    fn before_removal(
        &mut self,
        entity: Entity,
        declared: &'static Description<S>,
    ) -> Result<Option<&'static Description<S>>, Error> {
        let storage = declared.storage(self.store)?;
        if self.has_listeners() {
            if self.tally.journal().hides(entity) {
                return Ok(None);
            }
            self.announce_removal(entity, declared, storage);
        }
        Ok(Some(storage))
    }

    /// Gives the number of entities that had one.
    pub(crate) fn remove_all<T: NativeComponent>(&mut self) -> Result<usize, Error>
    where
        S: Queryable,
    {
        S::component_type::<T>().check_removable()?;
        let owner = Owner::new::<Entity, With<T>>(self.store, self.tally.journal())?;
        // SAFETY: the owner is for this store, and reads no component.
        let mut holders =
            Vec::from_iter(&unsafe { Query::<Entity, With<T>>::owning(owner, self.store.shared(), None) });
        // Only an observer or a watcher can tell the order.
        if self.is_observed() || self.watches(id_of::<T>()) {
            self.tally.sort(self.store, &mut holders);
        }
        for &entity in &holders {
            // A native hook may have despawned it meanwhile.
            _ = self.remove(entity, S::describe::<T>());
        }
        Ok(holders.len())
    }

    pub(crate) fn insert_resource<R: Resource>(&mut self, resource: R) {
        let id = TypeId::of::<R::__Plain>();
        if self.tally.resources.iter().all(|(known, _)| *known != id) {
            self.tally.resources.push((id, type_name::<R::__Plain>()));
        }
        self.store.put_resource(self.resources, resource);
        self.lend_resource::<R>();
    }

    pub(crate) fn remove_resource<R: Resource>(&mut self) -> Option<R> {
        self.tally.resources.retain(|(id, _)| *id != TypeId::of::<R::__Plain>());
        self.lend_resource::<R>();
        self.store.take_resource(self.resources)
    }

    /// For whenever the resource can be replaced. A `Foreign` may be one of the post.
    #[inline(always)]
    pub(super) fn lend_resource<R: Resource>(&mut self) {
        if R::__IS_POST || R::__Plain::IS_FOREIGN {
            self.tally.forget_post();
        }
    }

    #[inline]
    fn spawned(&mut self, entities: &[Entity], types: &[TypeId]) {
        self.tally.alive = self.tally.alive.wrapping_add(entities.len());
        if let Some(spawned) = &mut self.tally.spawned {
            spawned.extend_from_slice(entities);
        }
        if self.has_listeners() {
            self.announce_spawns(entities, types);
        }
        if types.iter().copied().any(is_serial) && self.tally.serials.is_none() {
            entities.iter().for_each(|entity| _ = (S::describe::<Serial>().remove)(self.store, *entity));
        }
        if types.iter().copied().any(is_link) {
            self.link_spawned(entities);
        }
    }
}
