use std::{
    any::TypeId,
    cell::UnsafeCell,
    panic::{self, AssertUnwindSafe},
};

use super::{
    Slot,
    param::{Context, Param},
    rows::RowLoop,
    width::Width,
};
use crate::{
    Backend, Error, Resources, System,
    backend::{Epoch, check_alignment},
    query::{Term, find_alias},
    queue::Queue,
};

/// A system's parameters and loop on one backend.
pub(crate) trait Body<B: Backend>: Send {
    fn terms(&self, terms: &mut Vec<Term>);
    fn bind(&mut self, world: &mut B::NativeWorld) -> Result<(), Error>;

    /// # Safety
    ///
    /// As [`Param::fetch`].
    unsafe fn run<'w>(&'w mut self, context: &Context<'w, B>) -> Result<(), Error>;
}

pub(super) struct Closure<P, F> {
    pub(super) params: P,
    pub(super) body: F,
}

impl<B: Backend, P: Param<B>, F: for<'w> FnMut(P::Item<'w>) + Send> Body<B> for Closure<P, F> {
    fn terms(&self, terms: &mut Vec<Term>) {
        self.params.terms(terms);
    }

    fn bind(&mut self, world: &mut B::NativeWorld) -> Result<(), Error> {
        self.params.bind(world)
    }

    unsafe fn run<'w>(&'w mut self, context: &Context<'w, B>) -> Result<(), Error> {
        // SAFETY: passed on to the caller.
        (self.body)(unsafe { self.params.fetch(context) }?);
        Ok(())
    }
}

/// One system in a schedule.
pub(crate) struct Runner<B: Backend> {
    name: &'static str,
    /// The error is that of a system which can run in no world of `B`.
    body: Result<Box<dyn Body<B>>, Error>,
    terms: Vec<Term>,
    bound_to: Option<B::Identity>,
    queue: UnsafeCell<Queue>,
    width: Width,
}

impl<B: Backend> Runner<B> {
    pub(crate) fn new<S: System>() -> Self {
        Self::from_install(S::NAME, S::__install)
    }

    fn from_install(name: &'static str, install: fn(&mut Slot<'_>)) -> Self {
        let mut installed: Option<Box<dyn Body<B>>> = None;
        install(&mut Slot(&mut installed));
        let mut terms = Vec::new();
        let body = installed.ok_or(Error::WrongBackend { backend: B::NAME, system: name }).and_then(|body| {
            body.terms(&mut terms);
            Self::check(name, &terms).map(|()| body)
        });
        Self { name, body, terms, bound_to: None, queue: UnsafeCell::default(), width: Width::new() }
    }

    fn check(system: &'static str, terms: &[Term]) -> Result<(), Error> {
        if let Some(term) = find_alias(terms) {
            return Err(Error::Aliasing { type_name: term.name, system });
        }
        let aligned = terms.iter().try_for_each(|term| check_alignment::<B>(term.align, term.name));
        aligned.map_err(|error| error.in_system(system))
    }

    pub(crate) fn name(&self) -> &'static str {
        self.name
    }

    #[inline]
    pub(crate) fn run(
        &mut self,
        world: &mut B::NativeWorld,
        resources: &mut Resources,
        epoch: Epoch,
    ) -> Result<(), Error> {
        let identity = B::identity(world, epoch);
        if self.bound_to != Some(identity) {
            self.bind(world, identity)?;
        }
        // SAFETY: the system is bound to this world, and has it and the resources to itself.
        let call = AssertUnwindSafe(|| unsafe { self.call(B::exclusive(world), resources) });
        match panic::catch_unwind(call) {
            Ok(result) => {
                self.apply_commands(world, resources);
                result
            }
            Err(payload) => {
                // SAFETY: only `Commands` of `B` push to this queue.
                unsafe { self.queue.get_mut().cancel::<B>(world) };
                panic::resume_unwind(payload)
            }
        }
    }

    #[cold]
    pub(crate) fn bind(&mut self, world: &mut B::NativeWorld, identity: B::Identity) -> Result<(), Error> {
        self.bound_to = None;
        let body = self.body.as_mut().map_err(|error| error.clone())?;
        body.bind(world).map_err(|error| error.in_system(self.name))?;
        self.bound_to = Some(identity);
        Ok(())
    }

    /// Runs the loop, and leaves its commands in the queue.
    ///
    /// # Safety
    ///
    /// The last `bind` must have succeeded, on the world of `cell` as it still is identified.
    /// `cell` and `resources` must grant the access of every term.
    #[inline]
    pub(crate) unsafe fn call<'w>(
        &'w mut self,
        cell: B::Cell<'w>,
        resources: &'w Resources,
    ) -> Result<(), Error> {
        let Self { body, queue, width, .. } = self;
        let result = width.choose(move |is_wide| {
            let context = Context { cell, resources, queue, row_loop: RowLoop { is_wide } };
            // SAFETY: `bind` fails without a body, and there is one only if the terms do not alias.
            unsafe { body.as_mut().unwrap_unchecked().run(&context) }
        });
        result.map_err(|error| error.in_system(self.name))
    }

    #[inline]
    pub(crate) fn apply_commands(&mut self, world: &mut B::NativeWorld, resources: &Resources) {
        let queue = self.queue.get_mut();
        if !queue.is_empty() {
            // SAFETY: only `Commands` of `B` push to this queue.
            unsafe { queue.apply::<B>(world, resources) };
        }
    }
}

/// For a library whose own scheduler runs the system.
#[allow(dead_code, reason = "not every library has a scheduler")]
impl<B: Backend> Runner<B> {
    pub(crate) fn terms(&self) -> &[Term] {
        &self.terms
    }

    pub(crate) fn has_commands(&self) -> bool {
        self.terms.iter().any(|term| term.id == TypeId::of::<Queue>())
    }

    pub(crate) fn drop_commands(&mut self) {
        self.queue.get_mut().clear();
    }
}
