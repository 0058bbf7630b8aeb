//! Runs the systems of a stage at once.

use std::{
    panic,
    sync::Mutex,
    time::{Duration, Instant},
};

use super::{Occasion, Schedule, plan::Stage, public::Step, runner::Ended, team::Team};
use crate::{
    system::threads,
    types::Error,
    world::{Backend, Editor, World},
};

/// What the systems of a stage are given.
struct AcrossThreads<T>(T);

// SAFETY: it is used only for a store that suits threads, and for systems whose accesses do not conflict.
unsafe impl<T> Sync for AcrossThreads<T> {}

impl<T: Copy> AcrossThreads<T> {
    fn get(&self) -> T {
        self.0
    }
}

impl<B: Backend> Schedule<B> {
    /// As [`run`](Self::run), but neighbouring systems that do not conflict run at once, on rayon's threads. That needs
    /// the feature `parallel`, and systems that took long enough on an earlier run. [`plan`](Self::plan) shows which can.
    ///
    /// The state, the order of messages and the first error are those of `run`. polyecs cannot see what a system
    /// changes through a shared reference, as to a `Mutex` or to its own clone of the `Post`.
    ///
    /// # Errors
    ///
    /// As [`run`](Self::run).
    ///
    /// # Panics
    ///
    /// As [`run`](Self::run), but the later systems of that stage may have run, each to its end and with its commands.
    pub fn run_parallel(&mut self, world: &mut World<B>) -> Result<(), Error> {
        self.run_in_stages(world, usize::MAX)
    }

    pub(super) fn run_in_stages(&mut self, world: &mut World<B>, threads: usize) -> Result<(), Error> {
        if !cfg!(feature = "parallel") || threads <= 1 {
            return self.run_on(world, 1, |_, _, world, run| run(world));
        }
        let mut teams = self.teams.take().unwrap_or_else(|| self.form_teams());
        let outcome = self.run_teams(&mut teams, world, threads);
        self.teams = Some(teams);
        self.conclude(world, outcome)
    }

    #[cold]
    fn form_teams(&self) -> Vec<Team> {
        let has_several =
            |stage: &Stage| self.steps[stage.steps.clone()].iter().filter_map(Step::enabled).count() > 1;
        let team = |stage: Stage| Team { steps: stage.steps, is_worth_threads: false, until_timed: 0 };
        self.stages().into_iter().filter(has_several).map(team).collect()
    }

    fn run_teams(&mut self, teams: &mut [Team], world: &mut World<B>, threads: usize) -> Result<(), Error> {
        self.prepare_if_needed(world);
        let mut next = 0;
        for team in teams {
            if team.until_timed > 0 {
                team.until_timed -= 1;
                continue;
            }
            next = self.run_steps(next..team.steps.start, world, threads, |_, _, world, run| run(world))?;
            // A condition may have skipped it.
            if next == team.steps.start {
                let steps = &mut self.steps[team.steps.clone()];
                let (occasion, world) = &mut world.lend(threads);
                let is_shared = team.is_worth_threads
                    && threads::count(threads) > 1
                    && can_start(steps, *occasion, world);
                let times = if is_shared {
                    at_once(steps, *occasion, world)?
                } else {
                    in_turn(steps, *occasion, world)?
                };
                team.judge(times.into_iter());
                next = team.steps.end;
            }
        }
        self.run_steps(next..self.steps.len(), world, threads, |_, _, world, run| run(world)).map(drop)
    }
}

fn in_turn<B: Backend>(
    steps: &mut [Step<B>],
    occasion: Occasion,
    world: &mut Editor<'_, B::__Store>,
) -> Result<Vec<Duration>, Error> {
    let entries = steps.iter_mut().filter_map(Step::enabled_mut);
    entries
        .map(|entry| {
            let began = Instant::now();
            entry.run(occasion, world).map(|()| began.elapsed())
        })
        .collect()
}

/// Binds each system. If one would fail before its loop, those after it must not start.
fn can_start<B: Backend>(
    steps: &mut [Step<B>],
    occasion: Occasion,
    world: &mut Editor<'_, B::__Store>,
) -> bool {
    // A binding that adds a watcher outdates the earlier ones, which `at_once` therefore makes again.
    steps.iter_mut().filter_map(Step::enabled_mut).all(|entry| {
        entry.runner.ready(occasion, world).is_ok()
            && entry.runner.access.needs.iter().all(|is_met| is_met(world.store, world.resources))
    })
}

fn at_once<B: Backend>(
    steps: &mut [Step<B>],
    occasion: Occasion,
    world: &mut Editor<'_, B::__Store>,
) -> Result<Vec<Duration>, Error> {
    let mut jobs = Vec::new();
    for entry in steps.iter_mut().filter_map(Step::enabled_mut) {
        let order = entry.runner.ready(occasion, world)?;
        world.tally.journal().start_up.note_run(entry.id);
        jobs.push(Mutex::new((&mut entry.runner, order, None::<(Ended, Duration)>)));
    }

    let lent = AcrossThreads(world.for_run(occasion));
    threads::spread(jobs.len(), occasion.threads, &|number| {
        let (runner, order, result) = &mut *jobs[number].lock().expect("a job is locked once");
        let ((cell, beside), began) = (lent.get(), Instant::now());
        // SAFETY: it is bound to this world. The plan gives it no conflict with another system of the stage, and only
        // the last has commands.
        *result = Some((unsafe { runner.attempt(cell, beside, *order) }, began.elapsed()));
    });

    let jobs = jobs.into_iter().map(|job| job.into_inner().expect("`attempt` catches panics"));
    let (mut times, mut outcome, mut first_panic) = (Vec::new(), Ok(()), None);
    for (runner, _, result) in jobs {
        let (ended, time) = result.expect("every job has run");
        times.push(time);
        // A system that has ended beside one that panics has written and read as usual, so its commands apply too.
        match ended {
            Ok(_) => outcome = outcome.and(runner.finish(ended, world)),
            Err(payload) => {
                runner.abandon(world);
                first_panic.get_or_insert(payload);
            }
        }
    }
    first_panic.map_or(outcome.map(|()| times), |payload| panic::resume_unwind(payload))
}
