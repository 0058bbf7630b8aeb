//! Memory that is told of what happens to one component type.

use std::{
    any::{Any, TypeId},
    sync::Arc,
};

use super::slot::{Slot, lock};
use crate::types::Entity;

/// What polyecs does to the watched type.
#[derive(Clone, Copy)]
pub(crate) enum Event<'a> {
    /// Each has just been given a value, in place of another or not.
    Inserted(&'a [Entity]),
    /// Its value is about to be overwritten by an insertion.
    Replacing(Entity),
    /// It is about to lose its value, or has none. It may be dead.
    Leaving(Entity),
    /// Native code is about to get the world for the first time.
    Sharing,
}

pub(crate) trait Watcher: Send + 'static {
    /// `store` is the library's world.
    fn note(&mut self, store: &dyn Any, event: Event<'_>);

    /// Their values have been lent mutably. Some may have none.
    fn note_writes(&mut self, _: &[Entity]) {}
}

/// A watcher, as a journal lists it.
#[derive(Clone)]
pub(crate) struct Watching {
    pub(crate) ty: TypeId,
    pub(crate) wants_writes: bool,
    pub(crate) watcher: Arc<dyn AnyWatcher>,
}

/// A [`Watcher`] in its slot. One that has gone hears nothing.
pub(crate) trait AnyWatcher: Send + Sync {
    fn note(&self, store: &dyn Any, event: Event<'_>);
    fn note_writes(&self, entities: &[Entity]);
}

impl<W: Watcher> AnyWatcher for Slot<W> {
    fn note(&self, store: &dyn Any, event: Event<'_>) {
        if let Some(watcher) = &mut *lock(self) {
            watcher.note(store, event);
        }
    }

    fn note_writes(&self, entities: &[Entity]) {
        if let Some(watcher) = &mut *lock(self) {
            watcher.note_writes(entities);
        }
    }
}
