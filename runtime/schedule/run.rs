//! One pass through a schedule's steps.

use std::{ops::Range, sync::Arc};

use super::{Occasion, Schedule, public::Step};
use crate::{
    journal::Journal,
    types::Error,
    world::{Backend, Editor, World},
};

/// Is given a system's name, whether it is exclusive, the world, and a function that runs the one on the other.
pub(super) trait Around<T>:
    FnMut(&'static str, bool, &mut T, &mut dyn FnMut(&mut T) -> Result<(), Error>) -> Result<(), Error>
{
}
impl<T, F> Around<T> for F where
    F: FnMut(&'static str, bool, &mut T, &mut dyn FnMut(&mut T) -> Result<(), Error>) -> Result<(), Error>
{
}

impl<B: Backend> World<B> {
    #[inline]
    pub(super) fn lend(&mut self, threads: usize) -> (Occasion, Editor<'_, B::__Store>) {
        (Occasion { epoch: self.epoch, is_shared: self.is_shared, threads }, self.editor())
    }
}

impl<B: Backend> Schedule<B> {
    /// Has the systems meet this world, as the first run would, which opens each `#[subscribe]` and `#[removed]`.
    /// A schedule that starts after the world's start-up hears of nothing before that.
    pub fn prepare(&mut self, world: &mut World<B>) {
        self.prepare_if_needed(world);
    }

    #[inline]
    pub(super) fn prepare_if_needed(&mut self, world: &mut World<B>) {
        if self.remembers {
            let world = world.editor();
            if self.prepares || self.met != Some(world.tally.journal().revision()) {
                self.prepare_all(world);
            }
        }
    }

    /// Ends a run, whether or not it has failed.
    #[inline]
    pub(super) fn conclude(
        &mut self,
        world: &mut World<B>,
        mut outcome: Result<(), Error>,
    ) -> Result<(), Error> {
        if self.prepares {
            outcome = self.conclude_all(world.tally.journal(), outcome);
        }
        if world.is_shared && outcome.is_ok() {
            outcome = world.catch_up();
        }
        world.tidy();
        outcome
    }

    #[inline(never)]
    fn prepare_all(&mut self, world: Editor<'_, B::__Store>) {
        for entry in self.entries() {
            entry.runner.prepare(world.store, world.resources, world.tally.journal());
        }
        self.met = Some(world.tally.journal().revision());
    }

    #[inline(never)]
    fn conclude_all(&mut self, journal: &Arc<Journal>, outcome: Result<(), Error>) -> Result<(), Error> {
        self.entries().fold(outcome, |outcome, entry| {
            let concluded = entry.runner.conclude(journal, outcome.is_err());
            outcome.and(concluded)
        })
    }

    /// Runs each system that is on, once, in the order added, and applies its commands before the next.
    ///
    /// # Errors
    ///
    /// If a system cannot start, as when a resource is missing, or returns an error. The run stops there:
    /// what that system has done stands, its commands included, and later systems do not run. After a run that has gone
    /// to its end, an [`Error::Overflow`] says that a system has missed messages or removals.
    ///
    /// # Panics
    ///
    /// If a system does. Its commands are dropped, and the world and the schedule stay usable.
    #[inline]
    pub fn run(&mut self, world: &mut World<B>) -> Result<(), Error> {
        self.run_on(world, usize::MAX, |_, _, world, run| run(world))
    }

    #[inline]
    pub(super) fn run_on(
        &mut self,
        world: &mut World<B>,
        threads: usize,
        around: impl Around<World<B>>,
    ) -> Result<(), Error> {
        self.prepare_if_needed(world);
        let outcome = self.run_steps(0..self.steps.len(), world, threads, around).map(drop);
        self.conclude(world, outcome)
    }

    /// Gives the step that comes next, which a condition may have put beyond these.
    #[inline]
    pub(super) fn run_steps(
        &mut self,
        Range { start: mut next, end }: Range<usize>,
        world: &mut World<B>,
        threads: usize,
        mut around: impl Around<World<B>>,
    ) -> Result<usize, Error> {
        while let Some(step) = self.steps[..end].get_mut(next) {
            next += 1;
            match step {
                Step::System(entry) if entry.is_enabled => {
                    around(entry.runner.name(), false, world, &mut |world| {
                        let (occasion, mut world) = world.lend(threads);
                        entry.run(occasion, &mut world)
                    })?;
                }
                Step::System(_) => {}
                Step::Fused(fusion) => {
                    around(fusion.name, false, world, &mut |world| {
                        let (occasion, mut world) = world.lend(threads);
                        fusion.run(occasion, &mut world)
                    })?;
                }
                Step::If { condition, len } => {
                    let world = world.editor();
                    next += if condition(world.store, world.resources)? { 0 } else { *len };
                }
                Step::Exclusive { id, name, call } => {
                    around(name, true, world, &mut |world| {
                        world.keep_up();
                        world.tally.journal().start_up.note_run(*id);
                        call(world).map_err(|error| error.in_system(name))
                    })?;
                    // It may have put another world in this one's place.
                    self.prepare_if_needed(world);
                }
            }
        }
        Ok(next)
    }
}
