//! A new world, with the resources that the services expect to find in it.

use crate::{
    backend::Store,
    world::{Backend, World},
};

impl<B: Backend> World<B> {
    /// A world without entities. Its one resource is its [`Post`](crate::Post).
    pub fn new() -> Self {
        Self::bare(B::__Store::empty(), false).with_services()
    }

    /// Takes over a world that native code has had.
    #[allow(dead_code, reason = "a reference design has no native access")]
    pub(crate) fn adopt(store: B::__Store) -> Self {
        Self::bare(store, true).with_services()
    }

    fn with_services(mut self) -> Self {
        self.post();
        self
    }
}

impl<B: Backend> Default for World<B> {
    fn default() -> Self {
        Self::new()
    }
}
