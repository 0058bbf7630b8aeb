//! The editor's ways to make entities.

use std::{any::TypeId, mem::ManuallyDrop, slice};

use super::{Editor, bundles::is_ours, lookup::or_panic};
use crate::{
    backend::{Batch, Given, MAX_TERMS, Parts, Store, Tuple, Values, foreign, known_types},
    journal::Event,
    types::{Entity, Error, Serial, is_link, is_serial},
};

impl<S: Store> Editor<'_, S> {
    /// # Safety
    ///
    /// `N::check` and `N::meet` must have passed.
    #[inline]
    pub(crate) unsafe fn spawn<N: Parts>(&mut self, bundle: N) -> Entity {
        // SAFETY: passed on to the caller.
        unsafe {
            if const { !N::IS_NATIVE || N::REQUIRES } || self.tally.serials.is_some() {
                return or_panic(self.spawn_as_columns(None, bundle));
            }
            let entity = self.store.spawn(bundle.into_native());
            self.spawned(&[entity], N::Native::TYPES);
            entity
        }
    }

    /// # Safety
    ///
    /// `N::check` and `N::meet` must have passed, and `bundles` must not panic.
    pub(crate) unsafe fn spawn_batch<N: Parts>(&mut self, bundles: impl Iterator<Item = N>) -> Vec<Entity> {
        if const { !N::IS_NATIVE || N::REQUIRES } || self.tally.serials.is_some() {
            return or_panic(self.spawn_columns(N::transpose(bundles)));
        }
        // SAFETY: passed on to the caller.
        let entities = unsafe { self.store.spawn_batch(bundles.map(N::into_native)) };
        self.spawned(&entities, N::Native::TYPES);
        entities
    }

    /// After an error, the handle is still reserved.
    ///
    /// # Safety
    ///
    /// `N::check` must have passed. The handle must be reserved in this world, and not used since.
    #[inline]
    pub(crate) unsafe fn spawn_reserved<N: Parts>(&mut self, entity: Entity, bundle: N) -> Result<(), Error> {
        N::meet(self.store, 1)?;
        // SAFETY: passed on to the caller.
        unsafe {
            if const { !N::IS_NATIVE || N::REQUIRES } || self.tally.serials.is_some() {
                return self.spawn_as_columns(Some(entity), bundle).map(drop);
            }
            self.store.spawn_reserved(entity, bundle.into_native());
        }
        self.spawned(&[entity], N::Native::TYPES);
        Ok(())
    }

    /// For when the store is to get something other than the bundle itself.
    ///
    /// # Safety
    ///
    /// `N::check` and `N::meet` must have passed. A handle must be reserved in this world, and not used since.
    #[inline(never)]
    unsafe fn spawn_as_columns<N: Parts>(
        &mut self,
        reserved: Option<Entity>,
        bundle: N,
    ) -> Result<Entity, Error> {
        if const { N::REQUIRES || N::LEN > MAX_TERMS } {
            // SAFETY: passed on to the caller.
            return unsafe { self.spawn_row(reserved, N::transpose(std::iter::once(bundle))) };
        }
        // SAFETY: passed on to the caller, and the cell is exclusive.
        unsafe {
            let entity = reserved.unwrap_or_else(|| S::reserve(self.store.exclusive()));
            bundle.give_away(|columns| self.fill_storages(entity, columns));
            self.spawned(&[entity], N::Native::TYPES);
            Ok(entity)
        }
    }

    /// # Safety
    ///
    /// The columns must be those of a checked tuple, which gives them up. The handle must be reserved, and not used since.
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
        let types = self.complete(&mut batch)?;
        let entities = batch.spawn(self.store);
        self.spawned(&entities, &types);
        Ok(entities)
    }

    /// As `spawn_columns`, for a batch of one entity. After an error, a handle is still reserved.
    ///
    /// # Safety
    ///
    /// A handle must be reserved in this world, and not used since.
    pub(crate) unsafe fn spawn_row(
        &mut self,
        reserved: Option<Entity>,
        mut batch: Batch<S>,
    ) -> Result<Entity, Error> {
        assert_eq!(batch.len(), 1);
        let types = self.complete(&mut batch)?;
        // SAFETY: the cell is exclusive. The batch is located, and has one row for the reserved handle.
        let entity = unsafe {
            let entity = reserved.unwrap_or_else(|| S::reserve(self.store.exclusive()));
            batch.give_away(|columns| self.store.fill(slice::from_ref(&entity), columns));
            entity
        };
        self.spawned(&[entity], &types);
        Ok(entity)
    }

    /// As `spawn_reserved`, for values whose types are known only at run time. Those that it has taken leave the list.
    ///
    /// # Safety
    ///
    /// The handle must be reserved in this world, and not used since.
    pub(crate) unsafe fn spawn_given(
        &mut self,
        entity: Entity,
        all: &mut Vec<Given<'_, S>>,
    ) -> Result<(), Error> {
        let is_plain =
            |value: &Given<'_, S>| !value.description().ty.requires && !is_serial(value.description().ty.id);
        if self.tally.serials.is_none() && all.iter().all(is_plain) {
            // SAFETY: passed on to the caller.
            return unsafe { self.fill_given(entity, all) };
        }
        all.retain(|value| !is_serial(value.description().ty.id));
        let given = Vec::from_iter(all.iter().map(Given::description));
        let mut more = self.required_by(&given, Entity::PLACEHOLDER, &|_| true);
        self.number(&mut more);
        // SAFETY: passed on to the caller.
        Given::all((), more, |more| unsafe {
            self.fill_given(entity, &mut all.drain(..).chain(more).collect())
        })
    }

    /// # Safety
    ///
    /// As `spawn_given`.
    unsafe fn fill_given(&mut self, entity: Entity, all: &mut Vec<Given<'_, S>>) -> Result<(), Error> {
        let ids = all.iter().map(|value| value.description().ty.id);
        let types = if self.has_listeners() || ids.clone().any(is_ours) { ids.collect() } else { Vec::new() };
        for value in &mut *all {
            value.description().ty.check_alignment()?;
            value.locate(self.store)?;
            self.store.check_room(&value.description().ty, 1)?;
        }
        // SAFETY: passed on to the caller.
        unsafe { Given::fill_together(all, self.store, entity) };
        self.spawned(&[entity], &types);
        Ok(())
    }

    /// Adds what the components require and the serials, and locates them. It gives the types for `spawned`.
    fn complete(&mut self, batch: &mut Batch<S>) -> Result<Vec<TypeId>, Error> {
        batch.add_required(&|_| true);
        let types = batch.types().map(|ty| ty.id).collect();
        batch.locate(self.store)?;
        self.number(batch);
        Ok(types)
    }

    /// Spawns entities that come from a snapshot or a checkpoint, with exactly the batch's components. Only the
    /// watchers are told.
    ///
    /// # Safety
    ///
    /// The handles must be reserved in this world, each once, and not used since. The batch must be located there.
    pub(crate) unsafe fn fill(&mut self, entities: &[Entity], batch: Batch<S>) {
        assert_eq!(entities.len(), batch.len());
        if entities.is_empty() {
            return;
        }
        let types: Vec<_> = batch.types().map(|ty| known_types::plain::<S>(ty.id)).collect();
        let withheld = batch.withheld();
        // SAFETY: as the caller promises, and the batch has a row for each entity.
        batch.give_away(|columns| unsafe { self.store.fill(entities, columns) });
        if !withheld.is_empty() {
            entities.iter().for_each(|entity| _ = self.store.remove_values(*entity, &withheld));
        }
        self.tally.alive = self.tally.alive.wrapping_add(entities.len());
        if types.iter().copied().any(is_link) {
            (self.tally.may_have_hierarchy, self.tally.has_made_lists) = (true, true);
        }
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

    #[cfg_attr(not(debug_assertions), inline(always))]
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
