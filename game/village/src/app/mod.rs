//! The program around the game: its command line, saves, statistics and pictures.

pub mod census;
pub mod checksum;
pub mod cli;
mod journal;
mod lineage;
mod picture;
pub mod save;
mod state;
pub(crate) mod workload;
