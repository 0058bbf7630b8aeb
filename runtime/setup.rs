//! A new world or a borrowed one, with what the services expect to find in it.

use std::{
    mem::{self, ManuallyDrop},
    ptr,
    sync::Arc,
};

use crate::{
    backend::Store,
    journal::Journal,
    messages::observers::HOOK,
    types::{Resources, unwind::abort_on_panic},
    world::{Backend, World},
};

impl<B: Backend> World<B> {
    /// A world without entities. Its one resource is its [`Post`](crate::Post).
    pub fn new() -> Self {
        let mut world = Self::bare(B::__Store::empty(), Resources::new(), Journal::new(false), HOOK);
        world.start_up();
        world
    }

    /// Takes over a world that native code has had.
    #[allow(dead_code, reason = "a reference design has no native access")]
    pub(crate) fn adopt(mut store: B::__Store) -> Self {
        let mut resources = Resources::new();
        let (journal, is_new) = journal_of(&mut store, &mut resources);
        let mut world = Self::bare(store, resources, journal, HOOK);
        world.settle(is_new);
        world.post();
        world
    }

    /// A `World` over a host's store and resources, for the length of `scope`.
    ///
    /// Both are moved in and out again, as `scope` is free to put another world in this one's place.
    #[allow(dead_code, reason = "a reference design has no native access")]
    #[inline]
    pub(crate) fn over<T>(
        store: &mut B::__Store,
        resources: &mut Resources,
        scope: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let (journal, is_new) = journal_of(store, resources);
        // SAFETY: nothing can unwind before the guard exists, which writes a store back.
        let world = Self::bare(unsafe { ptr::read(store) }, mem::take(resources), journal, HOOK);
        let mut borrowed = Borrowed { world: ManuallyDrop::new(world), store, resources };
        borrowed.world.settle(is_new);
        scope(&mut borrowed.world)
    }

    #[inline]
    fn settle(&mut self, is_new: bool) {
        self.keep_up();
        if is_new {
            self.start_up();
        } else if !B::__Store::KEEPS_RESOURCES {
            // The host may have brought other resources this time.
            self.post();
        }
    }

    fn start_up(&mut self) {
        let mail = self.post().keep_early_mail();
        self.tally.journal().start_up.begin(Box::new(mail));
    }
}

impl<B: Backend> Default for World<B> {
    fn default() -> Self {
        Self::new()
    }
}

/// With whether polyecs meets this world for the first time.
#[inline]
fn journal_of<S: Store>(store: &mut S, resources: &mut Resources) -> (Arc<Journal>, bool) {
    let mut is_new = false;
    let journal = store.journal(resources, || {
        is_new = true;
        Journal::new(true)
    });
    (journal, is_new)
}

/// Gives the host its store and its resources back, also in a panic.
struct Borrowed<'a, B: Backend> {
    world: ManuallyDrop<World<B>>,
    /// It has been moved out of.
    store: &'a mut B::__Store,
    resources: &'a mut Resources,
}

impl<B: Backend> Drop for Borrowed<'_, B> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the world is not used again, and the host's place holds no store that would have to be dropped.
        abort_on_panic(|| unsafe {
            self.world.leave();
            let World { store, resources, .. } = ManuallyDrop::take(&mut self.world);
            ptr::write(self.store, store);
            *self.resources = resources;
        });
    }
}
