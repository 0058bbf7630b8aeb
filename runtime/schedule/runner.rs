//! One system in a schedule.

use std::{
    cell::UnsafeCell,
    panic::{self, AssertUnwindSafe},
    sync::Arc,
    thread,
};

use crate::{
    backend::{ComponentType, Epoch, Selection, Storages, Store, WorldCheck, known_types},
    journal::{Journal, Memories, SystemId},
    query::{Ending, Order},
    system::{
        Body, System, SystemAccess,
        param::{Binding, Context, Failure, Idle, Phase, Reach},
        system_id,
    },
    types::{Error, Resources, wrapped_name},
    world::{Backend, Editor, Queue},
};

/// When a run is, and on what kind of world.
#[derive(Clone, Copy)]
pub(crate) struct Occasion {
    pub(crate) epoch: Epoch,
    /// Whether native code has had the world, and may again before the next run.
    pub(crate) is_shared: bool,
    /// The most threads that may share work.
    pub(crate) threads: usize,
}

/// What a run of a system is lent beside the library's world.
#[derive(Clone, Copy)]
pub(crate) struct Beside<'w> {
    pub(crate) resources: &'w Resources,
    pub(crate) journal: &'w Arc<Journal>,
    pub(crate) threads: usize,
}

impl<S: Store> Editor<'_, S> {
    #[inline(always)]
    pub(super) fn for_run(&mut self, Occasion { threads, .. }: Occasion) -> (S::Cell<'_>, Beside<'_>) {
        (self.store.exclusive(), Beside { resources: self.resources, journal: self.tally.journal(), threads })
    }
}

/// How a system's loop has ended. With `None`, its error is in the runner.
pub(super) type Ended = thread::Result<Option<()>>;

pub(crate) struct Runner<S: Store> {
    name: &'static str,
    /// The error is that of a system which can run in no world of this backend.
    body: Result<Box<dyn Body<S>>, Error>,
    pub(crate) access: SystemAccess<S>,
    memories: Option<Box<Memories>>,
    /// Of the foreign components, as they were when it was bound.
    pub(crate) storages: Storages<S>,
    pub(super) is_ordered: bool,
    /// Whether a run has had an order other than the library's, so that each binding has to allow for one.
    may_be_ordered: bool,
    /// The identity of the world, and the revision of its journal.
    bound_to: Option<(S::Identity, u64)>,
    /// Of the native world that it is bound to.
    world_check: Option<WorldCheck<S>>,
    queue: UnsafeCell<Queue<S>>,
    failure: Failure,
}

impl<S: Store> Runner<S> {
    pub(crate) fn new<B: Backend<__Store = S>, T: System>() -> Self {
        Self::with_body(system_id::<T>(), T::__IS_ORDERED, T::__on::<B>().map(|system| system.0))
    }

    pub(super) fn with_body(system: SystemId, is_ordered: bool, body: Option<Box<dyn Body<S>>>) -> Self {
        let (name, mut access) = (system.name, SystemAccess::new());
        let body = body.ok_or(Error::WrongBackend { backend: S::NAME, system: name });
        let body = body.and_then(|mut body| {
            body.handle(&mut Phase::Declare(&mut access));
            access.components().for_each(known_types::meet);
            Self::check(name, &access).map(|()| body).map_err(|error| error.in_system(name))
        });
        let (storages, queue) = (Storages::NONE, UnsafeCell::default());
        Self {
            name,
            body,
            memories: Memories::new(system, &access.memory),
            access,
            storages,
            is_ordered,
            may_be_ordered: false,
            bound_to: None,
            world_check: None,
            queue,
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

    pub(super) fn remembers(&self) -> bool {
        self.memories.is_some()
    }

    /// Before a run of its schedule. From the first on, the system has met the world, even if it never runs there.
    pub(crate) fn prepare(&mut self, store: &S, resources: &Resources, journal: &Arc<Journal>) {
        let (Ok(body), Some(memories)) = (&mut self.body, &mut self.memories) else { return };
        let memory = memories.of(journal);
        if self.access.prepares {
            body.handle(&mut Phase::Prepare { store, resources, journal, memory });
        }
    }

    /// After a run of its schedule. If that has failed, an error of its own waits for a later one.
    pub(crate) fn conclude(&mut self, journal: &Arc<Journal>, has_failed: bool) -> Result<(), Error> {
        let (Ok(body), Some(memories), true) = (&mut self.body, &mut self.memories, self.access.prepares)
        else {
            return Ok(());
        };
        let (memory, failure) = (memories.of(journal), (!has_failed).then_some(&self.failure));
        body.handle(&mut Phase::Conclude { memory, failure });
        self.failure.take().map_err(|error| error.in_system(self.name))
    }

    pub(crate) fn name(&self) -> &'static str {
        self.name
    }

    #[inline]
    pub(crate) fn queue(&mut self) -> &mut Queue<S> {
        self.queue.get_mut()
    }

    /// That of the next run, given that of the world if it has serials. The system may have to be bound again for it.
    #[inline]
    pub(crate) fn order(&mut self, of_world: Option<Order>) -> Result<Option<Order>, Error> {
        if !self.is_ordered && of_world.is_none() {
            return Ok(None);
        }
        let of_world = of_world.ok_or(Error::NoSerials { system: Some(self.name) })?;
        let order = if self.is_ordered { Order::BySerial } else { of_world };
        if order != Order::Library && !self.may_be_ordered {
            (self.may_be_ordered, self.bound_to) = (true, None);
        }
        Ok(Some(order))
    }

    #[inline]
    pub(crate) fn run(&mut self, occasion: Occasion, world: &mut Editor<'_, S>) -> Result<(), Error> {
        let order = self.ready(occasion, world)?;
        let (cell, beside) = world.for_run(occasion);
        // SAFETY: the system is bound to this world, and has it and the resources to itself.
        let ended = unsafe { self.attempt(cell, beside, order) };
        self.finish(ended, world)
    }

    /// For a body without commands. It is false if that has not started, for whatever reason.
    pub(super) fn try_run(&mut self, occasion: Occasion, world: &mut Editor<'_, S>) -> bool {
        let Ok(order @ (None | Some(Order::Library))) = self.ready(occasion, world) else { return false };
        let (cell, beside) = world.for_run(occasion);
        // SAFETY: as in `run`.
        let ended = unsafe { self.call_body(cell, beside, order) };
        ended.or_else(|| self.failure.take().ok().and(None)).is_some()
    }

    /// Binds the system to the world if need be, and gives the order of its next run.
    #[inline(always)]
    pub(super) fn ready(
        &mut self,
        occasion: Occasion,
        world: &mut Editor<'_, S>,
    ) -> Result<Option<Order>, Error> {
        let is_plain = !self.is_ordered && world.tally.serials.is_none();
        let (store, journal) = (&mut *world.store, world.tally.journal());
        if is_plain
            && self.is_bound(occasion, store, journal)
            && (!S::WRAPS_FOREIGN || self.storages.is_empty())
        {
            return Ok(None);
        }
        self.make_ready(occasion, store, journal, world.tally.order())
    }

    #[inline(always)]
    fn is_bound(&self, occasion: Occasion, store: &S, journal: &Journal) -> bool {
        self.bound_to == Some((store.identity(occasion.epoch), journal.revision()))
    }

    #[inline(never)]
    fn make_ready(
        &mut self,
        occasion: Occasion,
        store: &mut S,
        journal: &Arc<Journal>,
        of_world: Option<Order>,
    ) -> Result<Option<Order>, Error> {
        let order = self.order(of_world)?;
        if !self.is_bound(occasion, store, journal) && !self.recognises(occasion, store, journal)
            || S::WRAPS_FOREIGN && !self.storages.still_hold(store)
        {
            self.bind(Reach::Exclusive(store), journal, occasion.epoch)?;
            if occasion.is_shared {
                self.world_check = store.world_check(&self.located_selections());
            }
        }
        Ok(order)
    }

    /// [`call`](Self::call), for `finish`.
    #[inline(always)]
    pub(super) unsafe fn attempt<'w>(
        &mut self,
        cell: S::Cell<'w>,
        beside: Beside<'w>,
        order: Option<Order>,
    ) -> Ended {
        // SAFETY: passed on to the caller.
        panic::catch_unwind(AssertUnwindSafe(move || unsafe { self.call_body(cell, beside, order) }))
    }

    /// Applies the commands of an attempt on this world and gives its error, or passes its panic on.
    #[inline(always)]
    pub(super) fn finish(&mut self, ended: Ended, world: &mut Editor<'_, S>) -> Result<(), Error> {
        if self.access.replaces_post {
            world.welcome_post();
        }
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
        world.tally.forget_post();
        _ = (self.apply_commands(world), self.failure.take());
    }

    /// Whether the last binding still holds after native code has had the world.
    #[inline]
    fn recognises(&mut self, occasion: Occasion, store: &mut S, journal: &Journal) -> bool {
        let has_one_storage = |ty: &ComponentType<S>, store: &S| ty.is_foreign() || ty.meet(store).is_ok();
        let holds = self.bound_to.is_some_and(|(_, revision)| revision == journal.revision())
            && self.world_check.as_mut().is_some_and(|check| check(store))
            && (!S::WRAPS_FOREIGN || self.access.components().all(|ty| has_one_storage(ty, store)));
        if holds {
            self.bound_to = Some((store.identity(occasion.epoch), journal.revision()));
        }
        holds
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
    pub(crate) fn bind(
        &mut self,
        store: Reach<'_, S>,
        journal: &Arc<Journal>,
        epoch: Epoch,
    ) -> Result<(), Error> {
        (self.bound_to, self.world_check) = (None, None);
        self.try_bind(store, journal, epoch).map_err(|error| error.in_system(self.name))
    }

    fn try_bind(
        &mut self,
        mut store: Reach<'_, S>,
        journal: &Arc<Journal>,
        epoch: Epoch,
    ) -> Result<(), Error> {
        let (access, name) = (&self.access, self.name);
        let body = self.body.as_mut().map_err(|error| error.clone())?;
        self.storages = Storages::of(store.shared(), access.components())?;
        let (storages, may_be_ordered, failure) = (&self.storages, self.may_be_ordered, &self.failure);
        if let Reach::Exclusive(store) = &mut store {
            access.components().for_each(|ty| store.register(&storages.storage(ty)));
        }
        let memory = self.memories.as_mut().map(|memories| memories.of(journal));
        // A binding that adds a watcher is made again, so that the system's own writes are recorded for it.
        let mut revision = None;
        while revision.replace(journal.revision()) != revision {
            let store = store.reborrow();
            body.handle(&mut Phase::Bind(Binding {
                store,
                storages,
                access,
                journal,
                memory,
                may_be_ordered,
                failure,
            }));
            failure.take()?;
        }

        let store = store.shared();
        if access.has_foreign()
            && let Some(type_name) = access.located(&self.storages).alias(|_, ty| store.is_resource(ty.id))
        {
            return Err(Error::Aliasing { type_name, system: name });
        }
        self.bound_to = revision.map(|revision| (store.identity(epoch), revision));
        Ok(())
    }

    /// Runs the loop, and leaves its commands in the queue.
    ///
    /// # Safety
    ///
    /// The last `bind` must have succeeded, on the world of `cell` as it still is identified.
    /// `cell` and `beside` must grant the system's access. `order` must have been given before that binding, or
    /// have needed none.
    #[allow(dead_code, reason = "only a library's own scheduler runs a system without a world")]
    pub(crate) unsafe fn call<'w>(
        &mut self,
        cell: S::Cell<'w>,
        beside: Beside<'w>,
        order: Option<Order>,
    ) -> Result<(), Error> {
        // SAFETY: passed on to the caller.
        let ended = unsafe { self.call_body(cell, beside, order) };
        ended.map_or_else(|| self.failure.take().map_err(|error| error.in_system(self.name)), Ok)
    }

    #[inline(always)]
    unsafe fn call_body<'w>(
        &mut self,
        cell: S::Cell<'w>,
        beside: Beside<'w>,
        order: Option<Order>,
    ) -> Option<()> {
        let (
            Self { body: Ok(body), access, memories, queue, failure, .. },
            Beside { resources, journal, threads },
        ) = (self, beside)
        else {
            unreachable!("`bind` fails without a body")
        };
        let context =
            Context { cell: S::shorten(cell), resources, memory: None, queue, order, threads, failure };
        // SAFETY: as the caller promises, and there is a body only if the access has no alias.
        unsafe {
            match memories {
                None => body.run(&context)?,
                Some(memories) => {
                    let context = Context { memory: Some(memories.of(journal)), ..context };
                    if access.watched.is_empty() {
                        body.run(&context)?
                    } else {
                        run_watching(&mut **body, &context)?
                    }
                }
            }
        };
        (!access.can_fail || !failure.is_set()).then_some(())
    }
}

/// As `Body::run`, for a system that looks at the world before and after its loop.
///
/// # Safety
///
/// The context must meet the conditions of `Param::fetch`, for all the parameters.
#[inline(never)]
unsafe fn run_watching<S: Store>(body: &mut dyn Body<S>, context: &Context<'_, S>) -> Option<()> {
    // SAFETY: as the caller promises, and no item outlives `run`.
    unsafe {
        body.handle(&mut Phase::Begin(Idle::new(context)));
        let ended = panic::catch_unwind(AssertUnwindSafe(|| body.run(context)));
        let ending = match ended {
            Ok(None) => return None,
            Ok(Some(())) if context.failure.is_set() => Ending::Failed,
            Ok(Some(())) => Ending::Done,
            Err(_) => Ending::Panicked,
        };
        body.handle(&mut Phase::End(Idle::new(context), ending));
        ended.unwrap_or_else(|payload| panic::resume_unwind(payload))
    }
}
