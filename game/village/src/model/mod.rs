//! The data that the rules share: components, resources, messages and the scenario.

pub mod buildings;
pub mod events;
pub mod health;
pub mod identity;
pub mod items;
pub mod neighbours;
pub(crate) mod random;
pub mod scenario;
pub mod sources;
pub mod space;
pub mod time;
pub mod villagers;
