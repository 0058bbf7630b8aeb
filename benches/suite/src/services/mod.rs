//! Cases that are no loop on a library. Each is a few forms, compared with each other.

mod bundles;
mod catching_up;
mod changes;
mod frame;
mod fusion;
mod hierarchy;
mod hosted;
mod messages;
mod objects;
mod order;
#[cfg(feature = "hecs")]
mod peer;
mod rollback;
mod snapshots;

use std::time::Duration;

use crate::subject::{Step, Subject, time};

pub struct Form {
    pub case: &'static str,
    pub name: String,
    /// The forms whose fastest this is compared with, and the most that the ratio should be.
    pub against: (&'static [&'static str], Option<f64>),
    pub make: Box<dyn Fn() -> Box<dyn Subject>>,
}

pub fn forms() -> Vec<Form> {
    [
        messages::forms(),
        snapshots::forms(),
        rollback::forms(),
        objects::forms(),
        changes::forms(),
        hierarchy::forms(),
        order::forms(),
        hosted::forms(),
        catching_up::forms(),
        bundles::forms(),
        fusion::forms(),
        frame::forms(),
        #[cfg(feature = "hecs")]
        peer::forms(),
    ]
    .into_iter()
    .flatten()
    .collect()
}

/// A state, a step on it, and whether so many steps did their work.
struct Checked<S> {
    state: S,
    step: Step<S>,
    is_done: fn(&S, u64) -> bool,
    runs: u64,
}

fn subject<S: 'static>(
    state: S,
    step: impl FnMut(&mut S) + 'static,
    is_done: fn(&S, u64) -> bool,
) -> Box<dyn Subject> {
    assert!(!is_done(&state, 1), "a check that cannot fail");
    Box::new(Checked { state, step: Box::new(step), is_done, runs: 0 })
}

impl<S> Subject for Checked<S> {
    fn run(&mut self, runs: u64) -> Duration {
        self.runs += runs;
        time(&mut self.step, &mut self.state, runs)
    }

    fn check(&self) {
        assert!((self.is_done)(&self.state, self.runs));
    }
}
