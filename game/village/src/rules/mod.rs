//! How a world is made, and the systems, each in the file of its subject. `schedule` has their order.

pub mod behaviour;
pub mod behaviour_tree;
pub mod clock;
pub mod construction;
pub(crate) mod deer;
pub mod generation;
pub mod harvest;
pub mod health;
pub mod hunger;
pub mod movement;
pub mod neighbours;
pub mod numbering;
pub mod orders;
pub mod removal;
pub mod schedule;
pub mod villagers;
pub mod workplaces;
