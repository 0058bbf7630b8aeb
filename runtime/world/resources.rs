//! A world's singletons.

use std::panic::{self, AssertUnwindSafe};

use super::{Backend, World, lookup};
use crate::{
    backend::{Access, Store},
    types::{Error, Resource},
};

impl<B: Backend> World<B> {
    /// Adds a resource, dropping any other of its type.
    pub fn insert_resource<R: Resource>(&mut self, resource: R) {
        self.edit(|world| world.insert_resource(resource));
    }

    /// Takes a resource out of the world.
    pub fn remove_resource<R: Resource>(&mut self) -> Option<R> {
        self.edit(|world| world.remove_resource())
    }

    /// Borrows a resource.
    ///
    /// # Errors
    ///
    /// If the world has none of this type.
    pub fn resource<R: Resource>(&self) -> Result<&R, Error> {
        lookup::resource(&self.store, &self.resources)
    }

    /// Borrows a resource mutably.
    ///
    /// # Errors
    ///
    /// If the world has none of this type, or bevy holds it immutable.
    pub fn resource_mut<R: Resource>(&mut self) -> Result<&mut R, Error> {
        self.editor().lend_resource::<R>();
        let cell = self.store.exclusive();
        // SAFETY: the world is borrowed exclusively.
        unsafe { Ok(B::__Store::find_resource(cell, &self.resources, Access::Write, &mut 0)?.as_mut()) }
    }

    /// Lends a resource beside the rest of the world, which lacks it meanwhile. It is put back afterwards,
    /// also after a panic, in place of any other of its type.
    ///
    /// # Errors
    ///
    /// As [`resource_mut`](Self::resource_mut).
    ///
    /// ```
    /// # use polyecs::prelude::*;
    /// # #[derive(Component)] struct Wolf;
    /// #[derive(Resource)]
    /// struct Pack(Vec<Entity>);
    ///
    /// # polyecs::for_each_backend!(B => {
    /// let mut world = World::<B>::new();
    /// world.insert_resource(Pack(Vec::new()));
    /// world.resource_scope(|world, pack: &mut Pack| pack.0.push(world.spawn(Wolf))).unwrap();
    /// # });
    /// ```
    pub fn resource_scope<R: Resource, T>(
        &mut self,
        scope: impl FnOnce(&mut Self, &mut R) -> T,
    ) -> Result<T, Error> {
        self.resource_mut::<R>()?;
        let mut resource = self.remove_resource::<R>().ok_or_else(Error::missing_resource::<R>)?;
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| scope(self, &mut resource)));
        self.insert_resource(resource);
        Ok(outcome.unwrap_or_else(|payload| panic::resume_unwind(payload)))
    }
}
