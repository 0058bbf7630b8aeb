//! One system in a schedule.

use std::{
    cell::UnsafeCell,
    panic::{self, AssertUnwindSafe},
    ptr::NonNull,
    sync::Arc,
    thread,
};

use super::width::Width;
use crate::{
    backend::{ComponentType, Epoch, Selection, Storages, Store, Witness, known_types},
    query::Order,
    system::{
        Body, Slot, System, SystemAccess, body_on,
        param::{Binding, Context, Failure, Reach},
        rows::RowLoop,
    },
    types::{Error, Resources, wrapped_name},
    world::{Editor, Queue, Serials},
};

/// Which world a run is on, and when.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    /// That of the `World`. All native worlds count as one, as some libraries cannot tell them apart.
    pub(crate) birth: Option<Epoch>,
    pub(crate) epoch: Epoch,
}

/// How a system's loop has ended. With `None`, its error is in the runner.
pub(super) type Ended = thread::Result<Option<()>>;

pub(crate) struct Runner<S: Store> {
    name: &'static str,
    /// The error is that of a system which can run in no world of this backend.
    body: Result<Box<dyn Body<S>>, Error>,
    pub(crate) access: SystemAccess<S>,
    /// Of the foreign components, as they were when it was bound.
    pub(crate) storages: Storages<S>,
    pub(super) is_ordered: bool,
    /// Whether a run has had an order other than the library's, so that each binding has to allow for one.
    may_be_ordered: bool,
    bound_to: Option<(S::Identity, Option<Epoch>)>,
    /// Of the native world that it is bound to.
    witness: Option<Witness<S>>,
    /// The birth of the world that it was last bound to.
    last_world: Option<Epoch>,
    queue: UnsafeCell<Queue<S>>,
    width: Width,
    failure: Failure,
}

impl<S: Store> Runner<S> {
    pub(crate) fn new<T: System>() -> Self {
        Self::from_install(T::NAME, T::__install)
    }

    pub(super) fn from_install(name: &'static str, install: fn(&mut Slot<'_>)) -> Self {
        let (body, is_ordered) = body_on(install);
        Self { is_ordered, ..Self::with_body(name, body) }
    }

    pub(super) fn with_body(name: &'static str, body: Option<Box<dyn Body<S>>>) -> Self {
        let mut access = SystemAccess::new();
        let body = body.ok_or(Error::WrongBackend { backend: S::NAME, system: name });
        let body = body.and_then(|body| {
            body.declare(&mut access);
            access.components().for_each(known_types::meet);
            Self::check(name, &access).map(|()| body).map_err(|error| error.in_system(name))
        });
        let (storages, queue, width) = (Storages::NONE, UnsafeCell::default(), Width::new());
        Self {
            name,
            body,
            access,
            storages,
            is_ordered: false,
            may_be_ordered: false,
            bound_to: None,
            witness: None,
            last_world: None,
            queue,
            width,
            failure: Failure::default(),
        }
    }

    fn check(system: &'static str, access: &SystemAccess<S>) -> Result<(), Error> {
        // Whether a foreign resource is also a component depends on the world, so `bind` decides that.
        if let Some(type_name) = access.alias(|resource, ty| !resource.is_foreign && !ty.is_foreign()) {
            return Err(Error::Aliasing { type_name, system });
        }
        if let Some(ty) = access.components().find(|ty| wrapped_name((ty.name)()).is_some()) {
            return Err(ty.unsupported("a library's own query does not see through `Foreign`; take the type plainly, and list it in `foreign(..)`"));
        }
        access.written().try_for_each(ComponentType::check_writable)?;
        access.components().try_for_each(ComponentType::check_alignment)
    }

    pub(crate) fn prepare(&mut self, store: &S, resources: &Resources) {
        if let (Ok(body), true) = (&mut self.body, self.access.prepares) {
            body.prepare(store, resources);
        }
    }

    pub(crate) fn name(&self) -> &'static str {
        self.name
    }

    #[inline]
    pub(crate) fn queue(&mut self) -> &mut Queue<S> {
        self.queue.get_mut()
    }

    /// That of the next run, on a world with these serials. The system may have to be bound again for it.
    #[inline]
    pub(crate) fn order(&mut self, serials: Option<Serials>) -> Result<Option<Order>, Error> {
        if !self.is_ordered && serials.is_none() {
            return Ok(None);
        }
        let serials = serials.ok_or(Error::NoSerials { system: Some(self.name) })?;
        let order = if self.is_ordered { Order::BySerial } else { serials.order() };
        if order != Order::Native && !self.may_be_ordered {
            (self.may_be_ordered, self.bound_to) = (true, None);
        }
        Ok(Some(order))
    }

    #[inline]
    pub(crate) fn run(&mut self, place: Place, world: &mut Editor<'_, S>) -> Result<(), Error> {
        let order = self.ready(place, world)?;
        // SAFETY: the system is bound to this world, and has it and the resources to itself.
        let ended = unsafe { self.attempt(world.store.exclusive(), world.resources, order) };
        self.finish(ended, world)
    }

    /// For a body without commands. It is false if that has not started, for whatever reason.
    pub(super) fn try_run(&mut self, place: Place, world: &mut Editor<'_, S>) -> bool {
        let Ok(order @ (None | Some(Order::Native))) = self.ready(place, world) else { return false };
        // SAFETY: as in `run`.
        let ended = unsafe { self.call_body(world.store.exclusive(), world.resources, order) };
        ended.or_else(|| self.failure.take().ok().and(None)).is_some()
    }

    /// Binds the system to the world if need be, and gives the order of its next run.
    #[inline(always)]
    pub(super) fn ready(&mut self, place: Place, world: &mut Editor<'_, S>) -> Result<Option<Order>, Error> {
        let is_plain = !self.is_ordered && world.tally.serials.is_none();
        if is_plain && self.is_bound(place, world.store) && (!S::WRAPS_FOREIGN || self.storages.is_empty()) {
            return Ok(None);
        }
        self.make_ready(place, world.store, world.tally.serials)
    }

    #[inline(always)]
    fn is_bound(&self, place: Place, store: &S) -> bool {
        self.bound_to == Some((store.identity(place.epoch), place.birth))
    }

    #[inline(never)]
    fn make_ready(
        &mut self,
        place: Place,
        store: &mut S,
        serials: Option<Serials>,
    ) -> Result<Option<Order>, Error> {
        let order = self.order(serials)?;
        if !self.is_bound(place, store) && !self.recognises(place, store)
            || S::WRAPS_FOREIGN && !self.storages.still_hold(store)
        {
            self.bind(Reach::Exclusive(store), place)?;
            if place.birth.is_none() {
                self.witness = store.witness(&self.located_selections());
            }
        }
        Ok(order)
    }

    /// [`call`](Self::call), for `finish`.
    #[inline(always)]
    pub(super) unsafe fn attempt<'w>(
        &mut self,
        cell: S::Cell<'w>,
        resources: &'w Resources,
        order: Option<Order>,
    ) -> Ended {
        // SAFETY: passed on to the caller.
        panic::catch_unwind(AssertUnwindSafe(move || unsafe { self.call_body(cell, resources, order) }))
    }

    /// Applies the commands of an attempt on this world and gives its error, or passes its panic on.
    #[inline(always)]
    pub(super) fn finish(&mut self, ended: Ended, world: &mut Editor<'_, S>) -> Result<(), Error> {
        match ended {
            Ok(Some(())) if self.queue().is_empty() => Ok(()),
            Ok(Some(())) => self.apply_commands(world),
            Ok(None) => {
                let applied = self.apply_commands(world);
                self.failure.take().map_err(|error| error.in_system(self.name)).and(applied)
            }
            Err(payload) => {
                self.abandon(world);
                panic::resume_unwind(payload)
            }
        }
    }

    /// Drops the commands and the error of an attempt on this world.
    #[inline(always)]
    pub(super) fn abandon(&mut self, world: &mut Editor<'_, S>) {
        self.queue().cancel();
        _ = (self.apply_commands(world), self.failure.take());
    }

    /// Whether it is a native world on which the last binding still holds.
    #[inline]
    fn recognises(&mut self, place: Place, store: &mut S) -> bool {
        let has_one_storage = |ty: &ComponentType<S>, store: &S| ty.is_foreign() || ty.meet(store).is_ok();
        place.birth.is_none()
            && self.witness.as_mut().is_some_and(|witness| witness(store))
            && (!S::WRAPS_FOREIGN || self.access.components().all(|ty| has_one_storage(ty, store)))
    }

    #[cold]
    fn located_selections(&self) -> Vec<Arc<Selection<S>>> {
        let all = self.access.selections.iter().chain(&self.access.watched);
        all.map(|selection| self.storages.apply(selection)).collect()
    }

    #[inline]
    fn apply_commands(&mut self, world: &mut Editor<'_, S>) -> Result<(), Error> {
        // A copy, so that a run without commands keeps the original in registers.
        let mut world = Editor { store: &mut *world.store, resources: world.resources, tally: world.tally };
        // SAFETY: `run` has just recorded the commands on this world.
        unsafe { self.queue().apply(&mut world) }.map_err(|error| error.in_system(self.name))
    }

    /// With [`Reach::Shared`], it must be the world of an earlier, exclusive binding that succeeded.
    #[cold]
    pub(crate) fn bind(&mut self, store: Reach<'_, S>, place: Place) -> Result<(), Error> {
        (self.bound_to, self.witness) = (None, None);
        self.try_bind(store, place).map_err(|error| error.in_system(self.name))
    }

    fn try_bind(&mut self, store: Reach<'_, S>, place: Place) -> Result<(), Error> {
        let (access, name) = (&self.access, self.name);
        let body = self.body.as_mut().map_err(|error| error.clone())?;
        let is_another_world = self.last_world != place.birth;
        let (storages, may_be_ordered, failure) = (&Storages::NONE, self.may_be_ordered, &self.failure);
        let mut binding = Binding { store, storages, access, is_another_world, may_be_ordered, failure };
        self.storages = Storages::of(binding.store(), access.components())?;
        binding.storages = &self.storages;
        if let Some(store) = binding.store_mut() {
            access.components().for_each(|ty| store.register(&self.storages.storage(ty)));
        }
        body.bind(&mut binding);
        self.failure.take()?;

        let store = binding.store();
        if access.has_foreign()
            && let Some(type_name) = access.located(&self.storages).alias(|_, ty| store.is_resource(ty.id))
        {
            return Err(Error::Aliasing { type_name, system: name });
        }
        (self.bound_to, self.last_world) = (Some((store.identity(place.epoch), place.birth)), place.birth);
        Ok(())
    }

    /// Runs the loop, and leaves its commands in the queue.
    ///
    /// # Safety
    ///
    /// The last `bind` must have succeeded, on the world of `cell` as it still is identified.
    /// `cell` and `resources` must grant the system's access. `order` must have been given before that binding, or
    /// have needed none.
    #[allow(dead_code, reason = "only a library's own scheduler runs a system without a world")]
    pub(crate) unsafe fn call<'w>(
        &mut self,
        cell: S::Cell<'w>,
        resources: &'w Resources,
        order: Option<Order>,
    ) -> Result<(), Error> {
        // SAFETY: passed on to the caller.
        let ended = unsafe { self.call_body(cell, resources, order) };
        ended.map_or_else(|| self.failure.take().map_err(|error| error.in_system(self.name)), Ok)
    }

    #[inline(always)]
    unsafe fn call_body<'w>(
        &mut self,
        cell: S::Cell<'w>,
        resources: &'w Resources,
        order: Option<Order>,
    ) -> Option<()> {
        // SAFETY: a cell's lifetime cannot be shortened to this borrow, but a body keeps nothing that it is lent.
        let Self { body, queue, width, failure, .. } = unsafe { NonNull::from(self).as_mut() };
        let failure = &*failure;
        width.choose(move |is_wide| {
            let context = Context { cell, resources, queue, row_loop: RowLoop { is_wide }, order, failure };
            // SAFETY: `bind` fails without a body, and there is one only if the access has no alias.
            unsafe { body.as_mut().unwrap_unchecked().run(&context) }
        })
    }
}
