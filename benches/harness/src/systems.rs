//! A workload's schedule, as the harness watches it.

use std::{
    any::Any,
    time::{Duration, Instant},
};

use polyecs::{
    __private::{Call, run_watched},
    Backend, Schedule, World,
};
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
    pub(crate) profile: Option<Vec<(&'static str, Duration)>>,
    pub(crate) imposer: Option<Imposer>,
    /// Each system that has run, once, if there is an imposer.
    pub(crate) calls: Vec<Call>,
}

impl<B: Backend> Systems<B> {
    /// Runs the schedule once, on as many threads as `--threads` allows.
    ///
    /// # Errors
    ///
    /// As [`Schedule::run`].
    pub fn run(&mut self, world: &mut World<B>) -> Result<(), polyecs::Error> {
        let Self { schedule, profile, imposer, calls } = self;
        if profile.is_none() && imposer.is_none() && !PROBE.is_set() {
            return schedule.run_parallel(world);
        }
        let mut place = 0;
        probe(OUTSIDE, world);
        run_watched(schedule, world, |call, world, run| {
            if let Some(imposer) = imposer {
                imposer.impose(call.name);
                if calls.iter().all(|known| known.name != call.name) {
                    calls.push(call);
                }
            }
            let start = profile.is_some().then(Instant::now);
            let outcome = run(world);
            if let Some((profile, start)) = profile.as_mut().zip(start) {
                add_time(profile, &mut place, call.name, start.elapsed());
            }
            imposer.iter_mut().for_each(|imposer| imposer.impose(OUTSIDE));
            outcome.map(|()| probe(call.name, world))
        })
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
