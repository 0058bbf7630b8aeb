//! Tells the watchers in a world's journal of its edits. While there is none, an edit costs one test more.

use std::{any::TypeId, slice, sync::Arc};

use super::Editor;
use crate::{
    backend::Store,
    journal::{Event, Journal, Watching},
    types::{Entity, unwind::abort_on_panic},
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
    pub(super) fn is_watched(&self) -> bool {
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
