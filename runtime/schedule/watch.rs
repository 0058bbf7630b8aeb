//! For `polyecs-bench`, which times, orders and checks a game system by system.

use super::{Schedule, Step};
use crate::{
    types::Error,
    world::{Backend, World},
};

/// A system that is about to run.
#[derive(Clone, Copy, Debug)]
pub struct Call {
    /// That of its function.
    pub name: &'static str,
    /// Whether it was added with `add_exclusive`.
    pub is_exclusive: bool,
}

/// As [`Schedule::run`]. `around` is given each system, the world, and a function that runs the one on the other.
pub fn run_watched<B: Backend>(
    schedule: &mut Schedule<B>,
    world: &mut World<B>,
    around: impl FnMut(
        Call,
        &mut World<B>,
        &mut dyn FnMut(&mut World<B>) -> Result<(), Error>,
    ) -> Result<(), Error>,
) -> Result<(), Error> {
    schedule.run_on(world, around)
}

/// Of the schedule's systems, in order.
pub fn names<B: Backend>(schedule: &Schedule<B>) -> Vec<&'static str> {
    let name = |step: &Step<B>| match step {
        Step::System(entry) => Some(entry.runner.name()),
        Step::Exclusive { name, .. } => Some(*name),
        Step::Fused(fusion) => Some(fusion.name),
        Step::If { .. } => None,
    };
    schedule.steps.iter().filter_map(name).collect()
}
