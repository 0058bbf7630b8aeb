//! One system's memory of each world that it has met.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Journal, Memory, NewPart, SystemId};

/// A memory that ends with its system.
struct Owned(Arc<Memory>);

impl Owned {
    #[inline]
    fn address(&self) -> usize {
        self.0.journal.as_ptr().addr()
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        self.0.end();
    }
}

pub(crate) struct Memories {
    system: SystemId,
    parts: Vec<NewPart>,
    latest: Option<Owned>,
    /// By the address of their journal.
    others: FxHashMap<usize, Owned>,
}

impl Memories {
    /// `None` for a system that remembers nothing.
    pub(crate) fn new(system: SystemId, parts: &[NewPart]) -> Option<Box<Self>> {
        let new = || Self { system, parts: parts.to_vec(), latest: None, others: FxHashMap::default() };
        (!parts.is_empty()).then(new).map(Box::new)
    }

    /// The system meets the world, unless it has.
    #[inline]
    pub(crate) fn of(&mut self, journal: &Arc<Journal>) -> &Memory {
        if self.latest.as_ref().is_none_or(|latest| latest.address() != Arc::as_ptr(journal).addr()) {
            self.turn_to(journal);
        }
        &self.latest.as_ref().expect("it has just been set").0
    }

    #[cold]
    fn turn_to(&mut self, journal: &Arc<Journal>) {
        let known = self.others.remove(&Arc::as_ptr(journal).addr());
        let found = known.unwrap_or_else(|| Owned(journal.claim(self.system, &self.parts)));
        // The memories of worlds that are gone make room before the map grows.
        if self.others.len() == self.others.capacity() {
            self.others.retain(|_, memory| memory.0.journal.strong_count() > 0);
            self.others.reserve(self.others.len());
        }
        self.others.extend(self.latest.replace(found).map(|last| (last.address(), last)));
    }
}
