//! Runs systems.

mod runner;
mod width;

use std::{
    any::TypeId,
    fmt,
    time::{Duration, Instant},
};

pub(crate) use self::runner::Runner;
use crate::{
    backend::Epoch,
    system::System,
    types::{Error, Resources},
    world::{Backend, Editor, Tally, World},
};

/// Systems that run one after another, each with its kept queries and its `#[state]`.
///
/// A schedule belongs to no world: it can run on several, and outlive them. It is `Send` and not
/// `Sync` on every backend.
///
/// ```
/// # use polyecs::prelude::*;
/// #[derive(Resource)]
/// struct Ticks(u32);
///
/// #[system]
/// fn count(#[resource] ticks: &mut Ticks) {
///     ticks.0 += 1;
/// }
///
/// fn example<B: Backend>() -> Result<u32, polyecs::Error> {
///     let mut world = World::<B>::new();
///     world.insert_resource(Ticks(0));
///     let mut schedule = Schedule::new();
///     schedule.add(CountSystem).add(CountSystem);
///     schedule.run(&mut world)?;
///     Ok(world.resource::<Ticks>()?.0)
/// }
/// polyecs::for_each_backend!(B => assert_eq!(example::<B>(), Ok(2)));
/// ```
pub struct Schedule<B: Backend> {
    systems: Vec<Entry<B>>,
}

struct Entry<B: Backend> {
    is_enabled: bool,
    id: TypeId,
    runner: Runner<B::__Store>,
}

impl<B: Backend> Schedule<B> {
    /// A schedule without systems.
    pub fn new() -> Self {
        Self { systems: Vec::new() }
    }

    /// Appends a system.
    pub fn add<S: System>(&mut self, _system: S) -> &mut Self {
        self.systems.push(Entry { is_enabled: true, id: TypeId::of::<S>(), runner: Runner::new::<S>() });
        self
    }

    /// Switches a system off or on, wherever it stands in the schedule. It keeps its state.
    ///
    /// # Errors
    ///
    /// If the schedule does not have it.
    pub fn set_enabled<S: System>(&mut self, _system: S, enabled: bool) -> Result<(), Error> {
        self.for_each_of::<S>(|entry| entry.is_enabled = enabled)
    }

    /// Puts a system, with fresh state, wherever another stands. It is on if the other was.
    ///
    /// # Errors
    ///
    /// If the schedule does not have the old one.
    pub fn replace<Old: System, New: System>(&mut self, _old: Old, _new: New) -> Result<(), Error> {
        self.for_each_of::<Old>(|entry| {
            (entry.id, entry.runner) = (TypeId::of::<New>(), Runner::new::<New>())
        })
    }

    fn for_each_of<S: System>(&mut self, change: impl FnMut(&mut Entry<B>)) -> Result<(), Error> {
        let mut entries = self.systems.iter_mut().filter(|entry| entry.id == TypeId::of::<S>()).peekable();
        entries.peek().ok_or(Error::NoSuchSystem { system: S::NAME })?;
        entries.for_each(change);
        Ok(())
    }

    #[inline]
    fn enabled(&mut self) -> impl Iterator<Item = &mut Runner<B::__Store>> {
        self.systems.iter_mut().filter(|entry| entry.is_enabled).map(|entry| &mut entry.runner)
    }

    /// Runs each system that is on, once, in the order added, and applies its commands before the next.
    ///
    /// # Errors
    ///
    /// If a system cannot start, as when a resource is missing. The run stops there, and earlier
    /// systems keep their effects.
    ///
    /// # Panics
    ///
    /// If a system does. Its commands are dropped, and the world and the schedule stay usable.
    #[inline]
    pub fn run(&mut self, world: &mut World<B>) -> Result<(), Error> {
        self.run_on(world.epoch, &mut world.editor())?;
        world.tidy();
        Ok(())
    }

    /// As [`run`](Self::run), and reports the name and time of each system that ran, its commands included.
    ///
    /// # Errors
    ///
    /// As [`run`](Self::run).
    pub fn run_timed(
        &mut self,
        world: &mut World<B>,
        mut report: impl FnMut(&'static str, Duration),
    ) -> Result<(), Error> {
        for system in self.enabled() {
            let start = Instant::now();
            system.run(world.epoch, &mut world.editor())?;
            report(system.name(), start.elapsed());
        }
        world.tidy();
        Ok(())
    }

    /// For `run_native`. Native code has had the world since the last run, so an epoch has ended.
    #[allow(dead_code, reason = "a reference design has no native access")]
    pub(crate) fn run_on_host(
        &mut self,
        store: &mut B::__Store,
        resources: &mut Resources,
    ) -> Result<(), Error> {
        self.run_on(Epoch::next(), &mut Editor { store, resources, tally: &mut Tally::default() })
    }

    #[inline]
    fn run_on(&mut self, epoch: Epoch, world: &mut Editor<'_, B::__Store>) -> Result<(), Error> {
        for system in self.enabled() {
            system.run(epoch, world)?;
        }
        Ok(())
    }
}

impl<B: Backend> Default for Schedule<B> {
    fn default() -> Self {
        Self::new()
    }
}

impl<B: Backend> fmt::Debug for Schedule<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let systems: Vec<_> = self.systems.iter().map(|entry| entry.runner.name()).collect();
        f.debug_struct("Schedule").field("backend", &B::NAME).field("systems", &systems).finish()
    }
}
