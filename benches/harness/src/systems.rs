//! A workload's schedule, as the harness watches it.

use std::{any::Any, time::Duration};

use polyecs::{Backend, Run, Schedule, Timing, World};
use scoped_tls_hkt::scoped_thread_local;

use crate::order::{Imposer, OUTSIDE};

/// Is shown a `World`, with the name of what has just run on it.
pub type Probe<'a> = dyn FnMut(&'static str, &dyn Any) + 'a;

// A probe borrows the workload, and `Systems` has no lifetime for that.
scoped_thread_local!(static mut PROBE: for<'a> &'a mut Probe<'a>);

/// While `play` lasts, the probe sees the world before each run of the schedule and after each system.
pub fn probing<T>(probe: &mut Probe<'_>, play: impl FnOnce() -> T) -> T {
    PROBE.set(probe, play)
}

/// A workload's schedule, through which the harness times, orders and checks each system.
#[derive(Debug)]
pub struct Systems<B: Backend> {
    pub(crate) schedule: Schedule<B>,
    pub(crate) threads: usize,
    pub(crate) profile: Option<Vec<(&'static str, Duration)>>,
    pub(crate) imposer: Option<Imposer>,
    /// Each system that has run, once, if there is an imposer.
    pub(crate) calls: Vec<Timing>,
}

impl<B: Backend> Systems<B> {
    /// Runs the schedule once, on as many threads as `--threads` allows.
    ///
    /// # Errors
    ///
    /// As [`Schedule::run`].
    pub fn run(&mut self, world: &mut World<B>) -> Result<(), polyecs::Error> {
        let threads = Some(self.threads);
        if self.profile.is_none() && self.imposer.is_none() && !PROBE.is_set() {
            return self.schedule.run_with(world, Run { threads, ..Run::default() });
        }
        self.order_outside(world)?;
        let Self { schedule, profile, imposer, calls, .. } = self;
        let (mut place, is_ordered) = (0, imposer.is_some());
        let mut order = imposer.as_mut().map(|imposer| |system: &'static str| imposer.order_of(system));
        let observer = &mut |timing: Timing, world: &World<B>| {
            if is_ordered && calls.iter().all(|known| known.name != timing.name) {
                calls.push(timing);
            }
            if let Some(profile) = profile {
                add_time(profile, &mut place, timing.name, timing.time);
            }
            probe(timing.name, world);
        };
        probe(OUTSIDE, world);
        schedule.run_with(
            world,
            Run { threads, order: order.as_mut().map(|order| order as _), observer: Some(observer) },
        )
    }

    /// Gives the world the order for the workload's code outside its systems.
    pub(crate) fn order_outside(&mut self, world: &mut World<B>) -> Result<(), polyecs::Error> {
        self.imposer.as_mut().map_or(Ok(()), |imposer| world.set_order(imposer.order_of(OUTSIDE)))
    }

    /// The schedule, to switch or replace systems as the game goes on.
    pub fn schedule_mut(&mut self) -> &mut Schedule<B> {
        &mut self.schedule
    }
}

fn probe(name: &'static str, world: &dyn Any) {
    if PROBE.is_set() {
        PROBE.with(|probe| probe(name, world));
    }
}

/// `place` is how far this run has come in the profile.
fn add_time(
    profile: &mut Vec<(&'static str, Duration)>,
    place: &mut usize,
    name: &'static str,
    time: Duration,
) {
    // Systems may have been switched off, on or replaced since the last run.
    match profile[*place..].iter().position(|(known, _)| *known == name) {
        Some(skipped) => *place += skipped,
        None => profile.insert(*place, (name, Duration::ZERO)),
    }
    profile[*place].1 += time;
    *place += 1;
}
