//! Turns a game written with [polyecs] into a program that compares ECS libraries on it.
//!
//! Implement [`Workload`], and call [`main`] from your own. The program then has these commands:
//!
//! - `run` plays the game once on one backend.
//! - `compare` plays it on every compiled backend, checks that all end in the same state, and ranks
//!   them.
//! - `report` makes one HTML page from saved results.
//!
//! With the feature `app`, a game that is written for bevy implements `AppWorkload` instead.
//!
//! ```no_run
#![doc = include_str!("../examples/particles.rs")]
//! ```

#[cfg(feature = "app")]
mod app;
mod checksum;
mod cli;
mod compare;
mod design;
mod divergence;
mod failure;
pub mod files;
mod game;
mod machine;
mod measure;
mod order;
mod profile;
mod ranking;
#[allow(missing_docs, reason = "it is public through `__private` only")]
mod rates;
mod report;
mod results;
mod run;
mod statistics;
mod systems;
mod table;
mod threads;
mod verdict;
mod worker;
mod workload;

#[cfg(feature = "app")]
pub use app::{AppWorkload, AsWorkload, Engine};
pub use checksum::Checksum;
pub use clap;
pub use cli::{command, execute, main};
pub use failure::Failure;
pub use systems::Systems;
pub use workload::{Baseline, Setup, Stats, Workload};

/// For this repository's programs, and no part of the interface.
#[doc(hidden)]
pub mod __private {
    pub use crate::rates::{CpuMeter, Rates};
}
