//! Tells of a world's edits: the watchers in its journal, and the observers at its post. While there is neither,
//! and no checkpoint, an edit costs two tests more.

use std::{any::TypeId, slice};

use super::{
    Editor, Tally,
    hook::{Demand, Edit, Edited},
    lookup::has,
};
use crate::{
    backend::{Description, Given, Store},
    journal::Event,
    types::{Entity, Serial, is_serial, unwind::abort_on_panic},
};

impl<S: Store> Editor<'_, S> {
    #[inline(always)]
    fn is_followed(&self) -> bool {
        self.tally.journal().is_followed()
    }

    #[inline]
    pub(crate) fn watches(&mut self, ty: TypeId) -> bool {
        self.is_followed() && self.tally.watchers(Some(ty)).next().is_some()
    }

    /// Tells the watchers of one type, or of all.
    #[inline(always)]
    pub(super) fn record(&mut self, ty: Option<TypeId>, event: Event<'_>) {
        if self.is_followed() {
            tell(self.tally, self.store, ty, event);
        }
    }

    #[inline(always)]
    pub(super) fn record_write(&mut self, ty: TypeId, entity: Entity) {
        if self.is_followed() {
            tell_of_writes(self.tally, ty, slice::from_ref(&entity));
        }
    }

    pub(super) fn is_observed(&mut self) -> bool {
        if let Demand::Unknown = self.tally.demand {
            let flag = (self.tally.hook.demand)(&Edited::new(self.store, self.resources));
            self.tally.demand = flag.map_or(Demand::None, Demand::Flag);
        }
        self.tally.demand.may_be_set()
    }

    /// Whether an observer or a watcher may have to be told of an edit, or its entity may be parked.
    #[inline(always)]
    pub(super) fn has_listeners(&self) -> bool {
        self.tally.demand.may_be_set() || self.is_followed()
    }

    /// Says whether the entity is alive. `id` is that of the value's type, whatever its storage.
    #[cold]
    pub(super) fn put_and_tell(&mut self, entity: Entity, id: TypeId, value: Given<'_, S>) -> bool {
        if self.tally.journal().hides(entity) {
            return false;
        }
        let is_added = self.announce_insertion(entity, id, value.description());
        let is_alive = value.insert(self.store, entity);
        if is_alive {
            self.confirm_insertion(entity, id, is_added);
        }
        is_alive
    }

    /// Before an insertion. It is true if the entity lacks the type, and somebody cares.
    pub(super) fn announce_insertion(
        &mut self,
        entity: Entity,
        id: TypeId,
        storage: &Description<S>,
    ) -> bool {
        let is_added = (self.is_observed() || self.watches(id)) && !has(self.store, entity, storage);
        // If it is added, native code may have removed one that the watchers still know of.
        self.record(Some(id), if is_added { Event::Leaving(entity) } else { Event::Replacing(entity) });
        is_added
    }

    pub(super) fn confirm_insertion(&mut self, entity: Entity, id: TypeId, is_added: bool) {
        self.record(Some(id), Event::Inserted(&[entity]));
        if is_added {
            self.tell_observers(Edit::Added(entity, id));
        }
    }

    /// For when the world has got a post, so that nothing is published there before the systems' mailboxes have moved.
    #[cold]
    pub(crate) fn welcome_post(&mut self) {
        self.tally.forget_post();
        (self.tally.hook.welcome)(&Edited::new(self.store, self.resources), self.tally.journal());
    }

    #[cold]
    pub(super) fn announce_spawns(&mut self, entities: &[Entity], types: &[TypeId]) {
        let with_serial: Vec<_>;
        let types = if self.tally.serials.is_none() && !types.iter().copied().any(is_serial) {
            types
        } else {
            let given = types.iter().copied().filter(|id| !is_serial(*id));
            with_serial = given.chain(self.tally.serials.map(|_| TypeId::of::<Serial>())).collect();
            &with_serial
        };
        types.iter().for_each(|id| self.record(Some(*id), Event::Inserted(entities)));
        self.tell_observers(Edit::Spawned(entities, types));
    }

    #[cold]
    pub(super) fn tell_observers(&mut self, edit: Edit<'_>) {
        if self.is_observed() {
            (self.tally.hook.tell)(&Edited::new(self.store, self.resources), edit);
        }
    }

    /// Says whether the entity was alive.
    #[cold]
    pub(super) fn despawn_and_tell(&mut self, entity: Entity) -> bool {
        if self.tally.journal().hides(entity) {
            return false;
        }
        self.announce_despawn(entity);
        self.despawn_or_park(entity)
    }

    pub(super) fn announce_despawn(&mut self, entity: Entity) {
        if self.is_observed() && self.store.contains(entity) {
            self.tell_observers(Edit::Despawning(entity));
        }
        self.record(None, Event::Leaving(entity));
    }

    /// Makes edits of which no observer is told. They must leave the resources alone.
    pub(crate) fn unobserved<T>(&mut self, edit: impl FnOnce(&mut Self) -> T) -> T {
        let demand = std::mem::replace(&mut self.tally.demand, Demand::None);
        let outcome = abort_on_panic(|| edit(self));
        self.tally.demand = demand;
        outcome
    }

    /// Tells the watchers of a type that these values have been overwritten in place.
    pub(crate) fn record_writes(&mut self, ty: TypeId, entities: &[Entity]) {
        tell_of_writes(self.tally, ty, entities);
    }

    #[cold]
    pub(super) fn announce_removal(
        &mut self,
        entity: Entity,
        declared: &Description<S>,
        storage: &Description<S>,
    ) {
        if self.is_observed() && has(self.store, entity, storage) {
            self.tell_observers(Edit::Removing(entity, declared.ty.id));
        }
        self.record(Some(declared.ty.id), Event::Leaving(entity));
    }
}

/// A watcher may clone or drop a value, in the middle of an edit.
#[cold]
fn tell<S: Store>(tally: &mut Tally, store: &S, ty: Option<TypeId>, event: Event<'_>) {
    abort_on_panic(|| tally.watchers(ty).for_each(|watching| watching.watcher.note(store, event)));
}

#[cold]
fn tell_of_writes(tally: &mut Tally, ty: TypeId, entities: &[Entity]) {
    for watching in tally.watchers(Some(ty)).filter(|watching| watching.wants_writes()) {
        watching.watcher.note_writes(entities);
    }
}
