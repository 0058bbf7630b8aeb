//! Runs systems.

mod entry;
mod fusion;
mod groups;
mod options;
mod parallel;
mod plan;
mod public;
mod run;
mod runner;
mod team;

#[allow(unused_imports, reason = "only a library's own scheduler needs them all")]
pub(crate) use self::runner::{Beside, Occasion, Runner};
pub use self::{
    fusion::{Fusable, obstacles},
    groups::{Condition, Systems},
    options::{Run, Timing},
    plan::Plan,
    public::Schedule,
};
