//! The vocabulary that every other layer shares.

#[macro_use]
mod tuples;

mod bundle;
mod change;
mod component;
mod entity;
mod error;
mod resources;
pub(crate) mod unwind;

pub(crate) use self::error::QueryName;
pub use self::{
    bundle::Bundle,
    change::Mut,
    component::{Component, Resource, Same},
    entity::Entity,
    error::Error,
    resources::Resources,
};
