//! The journals of native worlds that can be told apart, but have no place to keep one.

use std::{
    hash::Hash,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::journal::Journal;

/// By the id of the world.
pub(super) struct Journals<K>(Mutex<FxHashMap<K, Arc<Journal>>>);

impl<K: Copy + Eq + Hash> Journals<K> {
    pub(super) const fn new() -> Self {
        Self(Mutex::new(FxHashMap::with_hasher(FxBuildHasher)))
    }

    /// `make` has to see to it that `end` is called when the world goes.
    pub(super) fn of(&self, world: K, make: impl FnOnce() -> Arc<Journal>) -> Arc<Journal> {
        self.all().entry(world).or_insert_with(make).clone()
    }

    pub(super) fn end(&self, world: K) {
        // What the systems remember may own another world, so it is dropped after the lock.
        let journal = self.all().remove(&world);
        drop(journal);
    }

    fn all(&self) -> MutexGuard<'_, FxHashMap<K, Arc<Journal>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
