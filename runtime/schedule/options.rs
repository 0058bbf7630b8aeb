//! What can be chosen for one run of a schedule.

use std::{
    fmt,
    time::{Duration, Instant},
};

use super::Schedule;
use crate::{
    query::Order,
    types::Error,
    world::{Backend, World},
};

/// The options of [`Schedule::run_with`]. The default is a plain [`run`](Schedule::run).
#[allow(clippy::type_complexity, reason = "an alias would hide the signature from the reader")]
pub struct Run<'a, B: Backend> {
    /// With a number, neighbouring systems can run at once, as in [`run_parallel`](Schedule::run_parallel), and no work
    /// is shared by more threads than that. Without one, systems take turns, and a `parallel` loop can use all of rayon's.
    pub threads: Option<usize>,
    /// Is given the name of each system that is about to run, and chooses the order in which that visits its entities,
    /// unless it is `ordered`. The world needs serials for that, which it gets as by [`World::set_order`].
    pub order: Option<&'a mut dyn FnMut(&'static str) -> Order>,
    /// Is told of each system that has run without an error, and shown the world after its commands.
    pub observer: Option<&'a mut dyn FnMut(Timing, &World<B>)>,
}

/// One system's run, as an [observer](Run::observer) hears of it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Timing {
    /// That of its function.
    pub name: &'static str,
    /// With its commands.
    pub time: Duration,
    /// Whether it was added with [`add_exclusive`](Schedule::add_exclusive).
    pub is_exclusive: bool,
}

impl<B: Backend> Schedule<B> {
    /// As [`run`](Self::run), with a number of threads, an order or an observer. With either of the last two, the systems
    /// take turns.
    ///
    /// # Errors
    ///
    /// As [`run`](Self::run), and with an order as [`World::set_order`].
    ///
    /// ```
    /// # use polyecs::{Run, prelude::*};
    /// # #[system] fn think() {}
    /// # #[system] fn walk() {}
    /// # polyecs::for_each_backend!(B => {
    /// let (mut world, mut schedule) = (World::<B>::new(), Schedule::new());
    /// schedule.add((ThinkSystem, WalkSystem));
    ///
    /// let mut times = Vec::new();
    /// let observer = &mut |timing: polyecs::Timing, _: &World<B>| times.push((timing.name, timing.time));
    /// schedule.run_with(&mut world, Run { observer: Some(observer), ..Run::default() }).unwrap();
    /// assert!(matches!(times[..], [("think", _), ("walk", _)]));
    /// # });
    /// ```
    pub fn run_with(&mut self, world: &mut World<B>, run: Run<'_, B>) -> Result<(), Error> {
        let Run { threads, mut order, mut observer } = run;
        if let (Some(threads), None, None) = (threads, &order, &observer) {
            return self.run_in_stages(world, threads);
        }
        self.run_on(world, threads.unwrap_or(usize::MAX), |name, is_exclusive, world, system| {
            let mut time = Duration::ZERO;
            let mut timed = |world: &mut World<B>| {
                let start = observer.is_some().then(Instant::now);
                system(world).map(|()| time = start.map_or(time, |start| start.elapsed()))
            };
            match &mut order {
                Some(order) => world.in_order(order(name), &mut timed)?,
                None => timed(world)?,
            }
            if let Some(observer) = &mut observer {
                observer(Timing { name, time, is_exclusive }, world);
            }
            Ok(())
        })
    }
}

impl<B: Backend> Default for Run<'_, B> {
    fn default() -> Self {
        Self { threads: None, order: None, observer: None }
    }
}

impl<B: Backend> fmt::Debug for Run<'_, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Run").field("threads", &self.threads).finish_non_exhaustive()
    }
}
