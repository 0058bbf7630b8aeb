//! A value that belongs to one parameter of one system, and to one world. It goes when either of the two does.

use std::{
    any::TypeId,
    ops::{Deref, DerefMut},
    ptr,
    sync::{Arc, MutexGuard, Weak},
};

use rustc_hash::FxHashMap;

use super::{
    Journal, Watcher, Watching,
    slot::{Forget, Slot, lock},
};

/// A slot's entry in its journal.
struct JournalEntry {
    journal: Weak<Journal>,
    slot: Arc<dyn Forget>,
}

impl JournalEntry {
    fn new(journal: &Arc<Journal>, slot: Arc<dyn Forget>, watching: Option<Watching>) -> Self {
        journal.edit_lists(|lists| {
            lists.memories.push(slot.clone());
            lists.watchers.extend(watching);
        });
        Self { journal: Arc::downgrade(journal), slot }
    }

    /// The weak pointer keeps the address from being used again.
    #[inline]
    fn address(&self) -> usize {
        self.journal.as_ptr().addr()
    }
}

impl Drop for JournalEntry {
    fn drop(&mut self) {
        let slot = Arc::as_ptr(&self.slot);
        if let Some(journal) = self.journal.upgrade() {
            journal.edit_lists(|lists| {
                lists.memories.retain(|other| !ptr::addr_eq(Arc::as_ptr(other), slot));
                lists.watchers.retain(|other| !ptr::addr_eq(Arc::as_ptr(&other.watcher), slot));
            });
        }
        self.slot.forget();
    }
}

/// A parameter's value for each world that it has met.
pub(crate) struct Memory<T> {
    latest: Option<(JournalEntry, Arc<Slot<T>>)>,
    /// By the address of their journal.
    others: FxHashMap<usize, (JournalEntry, Arc<Slot<T>>)>,
}

impl<T: Send + 'static> Memory<T> {
    pub(crate) fn new() -> Self {
        Self { latest: None, others: FxHashMap::default() }
    }

    /// The value for this world, which starts as `first` gives it.
    #[inline]
    pub(crate) fn on(&mut self, journal: &Arc<Journal>, first: impl FnOnce() -> T) -> Lent<'_, T> {
        Lent::of(self.slot(journal, |_| None), first)
    }

    /// The value for this world, if it has one.
    pub(crate) fn if_any(&mut self, journal: &Arc<Journal>) -> Option<Lent<'_, T>> {
        Some(Lent(lock(self.slot(journal, |_| None)))).filter(|lent| lent.0.is_some())
    }

    /// As `on`. From then on the value is told of the world's edits to a component type, and maybe of writes too.
    pub(crate) fn watching(
        &mut self,
        journal: &Arc<Journal>,
        ty: TypeId,
        wants_writes: bool,
        first: impl FnOnce() -> T,
    ) -> Lent<'_, T>
    where
        T: Watcher,
    {
        Lent::of(self.slot(journal, |slot| Some(Watching { ty, wants_writes, watcher: slot.clone() })), first)
    }

    #[inline]
    fn slot(
        &mut self,
        journal: &Arc<Journal>,
        watching: impl Fn(&Arc<Slot<T>>) -> Option<Watching>,
    ) -> &Slot<T> {
        if self.latest.as_ref().is_none_or(|(listed, _)| listed.address() != Arc::as_ptr(journal).addr()) {
            self.turn_to(journal, &watching);
        }
        &self.latest.as_ref().expect("it has just been set").1
    }

    #[cold]
    fn turn_to(&mut self, journal: &Arc<Journal>, watching: &dyn Fn(&Arc<Slot<T>>) -> Option<Watching>) {
        let found = self.others.remove(&Arc::as_ptr(journal).addr()).unwrap_or_else(|| {
            let slot = Arc::new(Slot::new(None));
            (JournalEntry::new(journal, slot.clone(), watching(&slot)), slot)
        });
        // The entries of worlds that are gone make room before the map grows.
        if self.others.len() == self.others.capacity() {
            self.others.retain(|_, (listed, _)| listed.journal.strong_count() > 0);
            self.others.reserve(self.others.len());
        }
        self.others.extend(self.latest.replace(found).map(|last| (last.0.address(), last)));
    }
}

/// The value of a memory, for one run.
pub struct Lent<'a, T>(MutexGuard<'a, Option<T>>);

impl<'a, T> Lent<'a, T> {
    #[inline]
    fn of(slot: &'a Slot<T>, first: impl FnOnce() -> T) -> Self {
        let mut value = lock(slot);
        value.get_or_insert_with(first);
        Self(value)
    }
}

impl<T> Deref for Lent<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.0.as_ref().expect("it was filled under this lock")
    }
}

impl<T> DerefMut for Lent<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        self.0.as_mut().expect("it was filled under this lock")
    }
}
