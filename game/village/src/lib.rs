//! The village: the game of Petr Kotáb's thesis, written once for every backend.
//!
//! The library is the inside of the programs `village` and `village-viewer`, and no interface for others.

#![forbid(unsafe_code)]
#![allow(missing_docs, reason = "it is public for this repository's programs only")]

pub mod behaviour;
pub mod behaviour_tree;
pub mod census;
pub mod checksum;
pub mod cli;
pub mod construction;
mod deer;
pub mod events;
pub mod generation;
pub mod harvest;
pub mod health;
pub mod hunger;
pub mod identity;
mod index;
pub mod items;
mod journal;
mod map;
pub mod movement;
pub mod orders;
mod pathfinding;
mod random;
pub mod save;
pub mod scenario;
pub mod systems;
pub mod terrain;
#[cfg(test)]
mod tests;
pub mod time;
pub mod villagers;
mod workload;
pub mod workplaces;
