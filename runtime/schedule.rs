use std::{
    fmt,
    time::{Duration, Instant},
};

use crate::{Backend, Error, Resources, System, World, backend::Epoch, system::Runner};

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
    systems: Vec<Runner<B>>,
}

impl<B: Backend> Schedule<B> {
    /// A schedule without systems.
    pub fn new() -> Self {
        Self { systems: Vec::new() }
    }

    /// Appends a system.
    pub fn add<S: System>(&mut self, _system: S) -> &mut Self {
        self.systems.push(Runner::new::<S>());
        self
    }

    /// Runs each system once, in the order added, and applies its commands before the next.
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
        self.run_on(&mut world.native, &mut world.resources, world.epoch)?;
        world.end_frame();
        Ok(())
    }

    /// As [`run`](Self::run), and reports each system's name and time, its commands included.
    ///
    /// # Errors
    ///
    /// As [`run`](Self::run).
    pub fn run_timed(
        &mut self,
        world: &mut World<B>,
        mut report: impl FnMut(&'static str, Duration),
    ) -> Result<(), Error> {
        for system in &mut self.systems {
            let start = Instant::now();
            system.run(&mut world.native, &mut world.resources, world.epoch)?;
            report(system.name(), start.elapsed());
        }
        world.end_frame();
        Ok(())
    }

    #[inline]
    pub(crate) fn run_on(
        &mut self,
        world: &mut B::NativeWorld,
        resources: &mut Resources,
        epoch: Epoch,
    ) -> Result<(), Error> {
        for system in &mut self.systems {
            system.run(world, resources, epoch)?;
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
        let systems: Vec<_> = self.systems.iter().map(Runner::name).collect();
        f.debug_struct("Schedule").field("backend", &B::NAME).field("systems", &systems).finish()
    }
}
