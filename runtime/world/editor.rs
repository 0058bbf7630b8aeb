//! The one way in for every edit: those of a `World`, of commands, of templates and of snapshots. This has
//! the edits of one entity or one value; `spawns.rs` and `bundles.rs` have the others.

use std::any::{TypeId, type_name};

use super::{Editor, lookup::has};
use crate::{
    backend::{Description, Given, Store, uses::TAKE},
    backends::NativeComponent,
    query::{Owner, Query, Queryable, filter::With},
    types::{Entity, Error, Plain, Resource, id_of, is_link},
};

impl<S: Store> Editor<'_, S> {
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

    #[inline(always)]
    pub(super) fn insert_value(&mut self, entity: Entity, value: Given<'_, S>) -> Result<(), Error> {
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
        self.admit(entity, &mut value)?;
        let is_alive = if self.has_listeners() {
            self.put_and_tell(entity, id, value)
        } else {
            value.insert(self.store, entity)
        };
        if is_alive { Ok(()) } else { Err(Error::NoSuchEntity(entity)) }
    }

    /// Points the value to its storage, and fails if that has no room for it.
    #[inline(always)]
    pub(super) fn admit(&self, entity: Entity, value: &mut Given<'_, S>) -> Result<(), Error> {
        value.locate(self.store)?;
        match self.store.check_room(&value.description().ty, 1) {
            Err(error) if !has(self.store, entity, value.description()) => Err(error),
            _ => Ok(()),
        }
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
        let declared = S::describe_for::<T, TAKE>();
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
    pub(super) fn before_removal(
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
        self.store.put_resource(self.resources, resource);
        self.note_resource(TypeId::of::<R::__Plain>(), type_name::<R::__Plain>());
    }

    fn note_resource(&mut self, id: TypeId, name: &'static str) {
        if self.resources.types().all(|(beside, _)| beside != id) {
            let mut noted = self.tally.journal().resources();
            if noted.iter().all(|(known, _)| *known != id) {
                noted.push((id, name));
            }
        }
        if id == self.tally.hook.post {
            self.welcome_post();
        }
    }

    pub(crate) fn remove_resource<R: Resource>(&mut self) -> Option<R> {
        if self.resources.get::<R>().is_none() {
            self.tally.journal().resources().retain(|(id, _)| *id != TypeId::of::<R::__Plain>());
        }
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
}
