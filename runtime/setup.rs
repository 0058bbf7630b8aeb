//! A new world, with what the services expect to find in it.

use crate::{
    backend::Store,
    journal::Journal,
    messages::observers::HOOK,
    types::Resources,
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
        let (mut resources, mut is_new) = (Resources::new(), false);
        let journal = store.journal(&mut resources, || {
            is_new = true;
            Journal::new(true)
        });
        let mut world = Self::bare(store, resources, journal, HOOK);
        if is_new {
            world.start_up()
        } else {
            _ = world.post()
        }
        world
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
