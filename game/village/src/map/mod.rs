//! The ground, ways across it, and indexes of what stands on it.

pub(crate) mod index;
pub(crate) mod pathfinding;
pub mod terrain;
