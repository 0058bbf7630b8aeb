//! Memory that is told of what happens to one component type.

use std::{
    any::{Any, TypeId},
    sync::Arc,
};

use super::{Alarm, AnySlot, Slot};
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

/// In each method, `store` is the library's world.
pub(crate) trait Watcher: Send + 'static {
    type Seed: Send + Sync + 'static;

    fn new(seed: &Self::Seed, is_shared: bool) -> Self;

    fn note(&mut self, store: &dyn Any, event: Event<'_>);

    /// Their values have been lent mutably. Some may have none.
    fn note_writes(&mut self, _: &[Entity]) {}

    /// What it knows, for a save or a checkpoint. `None` if a new watcher would do as well.
    fn recall(&mut self, store: &dyn Any) -> Option<Recalled>;

    /// Goes back to what it knew, in a world that is as it was then.
    fn resume(&mut self, store: &dyn Any, is_shared: bool, recalled: &Recalled);
}

/// What a watcher knows, apart from any library.
pub(crate) struct Recalled {
    pub(crate) notes: Notes,
    /// A `Vec` of the component, or of the type inside that `Foreign`, with a value for each holder.
    pub(crate) values: Option<Box<dyn Any + Send + Sync>>,
}

#[derive(Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub(crate) struct Notes {
    /// The entities that are no news to a filter.
    pub(crate) known: Vec<Entity>,
    /// Those whose value has been removed, or has been written since `Changed` saw it.
    pub(crate) holders: Vec<Entity>,
    /// How many removals have found no room.
    pub(crate) left_out: u64,
    pub(crate) alarm: Alarm,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Interest {
    Added,
    Written,
    Changed,
    Removed,
}

#[cfg(feature = "serde")]
impl Interest {
    /// In a snapshot.
    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Written => "written",
            Self::Changed => "changed",
            Self::Removed => "removed",
        }
    }
}

/// A watcher, as a journal lists it.
#[derive(Clone)]
pub(crate) struct Watching {
    pub(crate) ty: TypeId,
    pub(crate) type_name: fn() -> &'static str,
    pub(crate) interest: Interest,
    pub(crate) watcher: Arc<dyn AnyWatcher>,
}

impl Watching {
    pub(crate) fn wants_writes(&self) -> bool {
        matches!(self.interest, Interest::Written | Interest::Changed)
    }
}

/// A [`Watcher`] in its slot. An empty one hears nothing.
pub(crate) trait AnyWatcher: AnySlot {
    fn note(&self, store: &dyn Any, event: Event<'_>);
    fn note_writes(&self, entities: &[Entity]);
    fn recall(&self, store: &dyn Any) -> Option<Recalled>;
    fn resume(&self, store: &dyn Any, is_shared: bool, recalled: &Recalled);
}

impl<W: Watcher> AnyWatcher for Slot<W, W::Seed> {
    fn note(&self, store: &dyn Any, event: Event<'_>) {
        if let Some(mut watcher) = self.if_any() {
            watcher.note(store, event);
        }
    }

    fn note_writes(&self, entities: &[Entity]) {
        if let Some(mut watcher) = self.if_any() {
            watcher.note_writes(entities);
        }
    }

    fn recall(&self, store: &dyn Any) -> Option<Recalled> {
        self.if_any()?.recall(store)
    }

    fn resume(&self, store: &dyn Any, is_shared: bool, recalled: &Recalled) {
        self.lend(|| W::new(&self.seed, is_shared)).resume(store, is_shared, recalled);
    }
}
