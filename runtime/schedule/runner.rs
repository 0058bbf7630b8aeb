//! One system in a schedule.

use std::{
    cell::UnsafeCell,
    panic::{self, AssertUnwindSafe},
};

use super::width::Width;
use crate::{
    backend::{ComponentType, Epoch, Store, known_types},
    system::{Body, Slot, System, SystemAccess, body_on, param::Context, rows::RowLoop},
    types::{Error, Resources},
    world::{Editor, Queue},
};

pub(crate) struct Runner<S: Store> {
    name: &'static str,
    /// The error is that of a system which can run in no world of this backend.
    body: Result<Box<dyn Body<S>>, Error>,
    pub(crate) access: SystemAccess<S>,
    bound_to: Option<S::Identity>,
    queue: UnsafeCell<Queue<S>>,
    width: Width,
}

impl<S: Store> Runner<S> {
    pub(crate) fn new<T: System>() -> Self {
        Self::from_install(T::NAME, T::__install)
    }

    fn from_install(name: &'static str, install: fn(&mut Slot<'_>)) -> Self {
        let mut access = SystemAccess::new();
        let body = body_on(install).ok_or(Error::WrongBackend { backend: S::NAME, system: name });
        let body = body.and_then(|body| {
            body.declare(&mut access);
            access.components().for_each(known_types::meet);
            Self::check(name, &access).map(|()| body)
        });
        Self { name, body, access, bound_to: None, queue: UnsafeCell::default(), width: Width::new() }
    }

    fn check(system: &'static str, access: &SystemAccess<S>) -> Result<(), Error> {
        if let Some(type_name) = access.alias() {
            return Err(Error::Aliasing { type_name, system });
        }
        access
            .components()
            .try_for_each(ComponentType::check_alignment)
            .map_err(|error| error.in_system(system))
    }

    pub(crate) fn name(&self) -> &'static str {
        self.name
    }

    #[inline]
    pub(crate) fn queue(&mut self) -> &mut Queue<S> {
        self.queue.get_mut()
    }

    #[inline]
    pub(crate) fn run(&mut self, epoch: Epoch, world: &mut Editor<'_, S>) -> Result<(), Error> {
        let identity = world.store.identity(epoch);
        if self.bound_to != Some(identity) {
            self.bind(world.store, identity)?;
        }
        // SAFETY: the system is bound to this world, and has it and the resources to itself.
        let call = AssertUnwindSafe(|| unsafe { self.call(world.store.exclusive(), world.resources) });
        match panic::catch_unwind(call) {
            Ok(result) => {
                self.apply_commands(world);
                result
            }
            Err(payload) => {
                self.queue().cancel();
                self.apply_commands(world);
                panic::resume_unwind(payload)
            }
        }
    }

    #[inline]
    fn apply_commands(&mut self, world: &mut Editor<'_, S>) {
        if !self.queue().is_empty() {
            // A copy, so that a run without commands keeps the original in registers.
            let mut world =
                Editor { store: &mut *world.store, resources: world.resources, tally: world.tally };
            // SAFETY: `run` has just recorded the commands on this world.
            unsafe { self.queue().apply(&mut world) };
        }
    }

    #[cold]
    pub(crate) fn bind(&mut self, store: &mut S, identity: S::Identity) -> Result<(), Error> {
        self.bound_to = None;
        let body = self.body.as_mut().map_err(|error| error.clone())?;
        self.access.components().for_each(|ty| store.register(ty));
        body.bind(store).map_err(|error| error.in_system(self.name))?;
        self.bound_to = Some(identity);
        Ok(())
    }

    /// Runs the loop, and leaves its commands in the queue.
    ///
    /// # Safety
    ///
    /// The last `bind` must have succeeded, on the world of `cell` as it still is identified.
    /// `cell` and `resources` must grant the system's access.
    #[inline]
    pub(crate) unsafe fn call<'w>(
        &'w mut self,
        cell: S::Cell<'w>,
        resources: &'w Resources,
    ) -> Result<(), Error> {
        let Self { body, queue, width, .. } = self;
        let result = width.choose(move |is_wide| {
            let context = Context { cell, resources, queue, row_loop: RowLoop { is_wide } };
            // SAFETY: `bind` fails without a body, and there is one only if the access has no alias.
            unsafe { body.as_mut().unwrap_unchecked().run(&context) }
        });
        result.map_err(|error| error.in_system(self.name))
    }
}
