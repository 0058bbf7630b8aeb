//! One system in a schedule.

use std::{
    cell::UnsafeCell,
    panic::{self, AssertUnwindSafe},
    sync::Arc,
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
        let mut access = SystemAccess::new();
        let (body, is_ordered) = body_on(install);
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
            is_ordered,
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
        let order = self.order(world.tally.serials)?;
        let is_bound = self.bound_to == Some((world.store.identity(place.epoch), place.birth));
        if !is_bound && !self.recognises(place, world.store)
            || S::WRAPS_FOREIGN && !self.storages.still_hold(world.store)
        {
            self.bind(Reach::Exclusive(world.store), place)?;
            if place.birth.is_none() {
                self.witness = world.store.witness(&self.located_selections());
            }
        }
        // SAFETY: the system is bound to this world, and has it and the resources to itself.
        let call = AssertUnwindSafe(|| unsafe { self.call(world.store.exclusive(), world.resources, order) });
        match panic::catch_unwind(call) {
            Ok(Ok(())) if self.queue().is_empty() => Ok(()),
            Ok(Ok(())) => self.apply_commands(world),
            failure => {
                self.queue().cancel();
                _ = self.apply_commands(world);
                failure.unwrap_or_else(|payload| panic::resume_unwind(payload))
            }
        }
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
    #[inline]
    pub(crate) unsafe fn call<'w>(
        &'w mut self,
        cell: S::Cell<'w>,
        resources: &'w Resources,
        order: Option<Order>,
    ) -> Result<(), Error> {
        let Self { body, queue, width, failure, name, .. } = self;
        let failure = &*failure;
        let ended = width.choose(move |is_wide| {
            let context = Context { cell, resources, queue, row_loop: RowLoop { is_wide }, order, failure };
            // SAFETY: `bind` fails without a body, and there is one only if the access has no alias.
            unsafe { body.as_mut().unwrap_unchecked().run(&context) }
        });
        ended.map_or_else(|| failure.take().map_err(|error| error.in_system(name)), Ok)
    }
}
