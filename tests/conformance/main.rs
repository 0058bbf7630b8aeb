//! What polyecs means, checked on every enabled backend. The rules are numbered as in
//! `docs/architecture.md`. Nothing here names a library.

#![allow(clippy::type_complexity, reason = "filtered queries are what is tested")]

#[macro_use]
mod support;

mod allocations;
mod any;
mod bulk_edits;
mod bundles;
mod changes;
#[cfg(feature = "serde")]
mod checksums;
mod commands;
mod components;
mod drops;
#[cfg(feature = "serde")]
mod edited_saves;
mod failures;
mod filters;
mod foreign;
mod fusion;
mod handles;
mod hierarchy;
mod loops;
mod memory;
mod messages;
mod model;
mod order;
mod params;
mod queries;
mod query_forms;
mod requirements;
mod rollback;
mod runs;
#[cfg(feature = "serde")]
mod saved_memory;
#[cfg(feature = "serde")]
mod scenarios;
mod schedules;
mod serials;
#[cfg(feature = "serde")]
mod snapshot_values;
#[cfg(feature = "serde")]
mod snapshot_versions;
#[cfg(feature = "serde")]
mod snapshots;
mod stretches;
mod subscriptions;
#[cfg(feature = "parallel")]
mod threads;
#[cfg(feature = "serde")]
mod unbroken;
mod worlds;
