//! Tells of a world's edits: the watchers in its journal, and the hooks. While there is neither, an edit costs two tests more.

use std::{
    any::{Any, TypeId},
    slice,
    sync::Arc,
};

use super::{
    Editor,
    editor::{has, resource},
    hooks::{self, Edit},
};
use crate::{
    backend::{Description, Listed, Store, Values},
    backends::BackendId,
    journal::{Event, Journal, Watching},
    types::{Component, Entity, Resource, Resources, Serial, is_serial, unwind::abort_on_panic},
};

/// A journal, with a copy of its list of watchers that takes no lock to read.
pub(crate) struct Recorder {
    pub(crate) journal: Arc<Journal>,
    watchers: Vec<Watching>,
    /// That of the copy.
    revision: Option<u64>,
}

impl Recorder {
    #[inline]
    pub(super) fn new(journal: Arc<Journal>) -> Self {
        Self { journal, watchers: Vec::new(), revision: None }
    }

    /// Those of one type, or of all.
    #[inline]
    fn watchers(&mut self, ty: Option<TypeId>) -> impl Iterator<Item = &Watching> {
        let revision = Some(self.journal.revision());
        if self.revision != revision {
            (self.watchers, self.revision) = (self.journal.watchers(), revision);
        }
        self.watchers.iter().filter(move |watching| ty.is_none_or(|ty| ty == watching.ty))
    }
}

impl<S: Store> Editor<'_, S> {
    /// Whether any type is.
    #[inline(always)]
    fn is_watched(&self) -> bool {
        self.tally.recorder.journal.is_watched()
    }

    #[inline]
    pub(super) fn watches(&mut self, ty: TypeId) -> bool {
        self.is_watched() && self.tally.recorder.watchers(Some(ty)).next().is_some()
    }

    /// Tells the watchers of one type, or of all.
    #[inline(always)]
    pub(super) fn record(&mut self, ty: Option<TypeId>, event: Event<'_>) {
        if self.is_watched() {
            tell(&mut self.tally.recorder, self.store, ty, event);
        }
    }

    #[inline(always)]
    pub(super) fn record_write(&mut self, ty: TypeId, entity: Entity) {
        if self.is_watched() {
            tell_of_write(&mut self.tally.recorder, ty, entity);
        }
    }

    /// Whether a hook or a watcher may have to be told of an edit.
    #[inline(always)]
    pub(super) fn has_listeners(&self) -> bool {
        hooks::any_attached() || self.is_watched()
    }

    /// Says whether the entity is alive.
    ///
    /// # Safety
    ///
    /// The caller gives the first value up, and it must be described by its storage.
    #[cold]
    pub(super) unsafe fn put_and_tell(
        &mut self,
        entity: Entity,
        declared: &Description<S>,
        value: Values<S>,
    ) -> bool {
        let id = declared.ty.id;
        let is_added =
            (hooks::any_attached() || self.watches(id)) && !has(self.store, entity, value.description);
        // If it is added, native code may have removed one that the watchers still know of.
        self.record(Some(id), if is_added { Event::Leaving(entity) } else { Event::Replacing(entity) });
        // SAFETY: passed on to the caller.
        let is_alive = unsafe { value.insert(0, self.store, entity) };
        if is_alive {
            self.record(Some(id), Event::Inserted(&[entity]));
        }
        if is_alive && is_added {
            self.call_hooks(Edit::Added(entity, id));
        }
        is_alive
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
        self.call_hooks(Edit::Spawned(entities, types));
    }

    #[cold]
    fn call_hooks(&mut self, edit: Edit<'_>) {
        hooks::call(&mut AnyEditor { backend: S::ID, store: self.store, resources: self.resources }, edit);
    }

    #[cold]
    pub(super) fn announce_despawn(&mut self, entity: Entity) {
        if hooks::any_attached() && self.store.contains(entity) {
            self.call_hooks(Edit::Despawning(entity));
        }
        self.record(None, Event::Leaving(entity));
    }

    #[cold]
    pub(super) fn announce_removal(
        &mut self,
        entity: Entity,
        declared: &Description<S>,
        storage: &Description<S>,
    ) {
        if hooks::any_attached() && has(self.store, entity, storage) {
            self.call_hooks(Edit::Removing(entity, declared.ty.id));
        }
        self.record(Some(declared.ty.id), Event::Leaving(entity));
    }
}

/// A watcher may clone or drop a value, in the middle of an edit.
#[cold]
fn tell<S: Store>(recorder: &mut Recorder, store: &S, ty: Option<TypeId>, event: Event<'_>) {
    abort_on_panic(|| recorder.watchers(ty).for_each(|watching| watching.watcher.note(store, event)));
}

#[cold]
fn tell_of_write(recorder: &mut Recorder, ty: TypeId, entity: Entity) {
    for watching in recorder.watchers(Some(ty)).filter(|watching| watching.wants_writes) {
        watching.watcher.note_writes(slice::from_ref(&entity));
    }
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
        dispatch!(self.backend, S => {
            let store = self.store::<S>();
            S::describe::<T::__Native>().storage(store).is_ok_and(|storage| has(store, entity, storage))
        })
    }

    pub(crate) fn resource<R: Resource>(&self) -> Option<&R> {
        dispatch!(self.backend, S => resource(self.store::<S>(), self.resources).ok())
    }

    fn store<S: Store>(&self) -> &S {
        self.store.downcast_ref().expect("the store of this backend")
    }
}
