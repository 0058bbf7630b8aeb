//! The vocabulary that every other layer shares.

#[macro_use]
mod tuples;

mod bundle;
mod component;
mod entity;
mod error;
mod foreign;
mod links;
mod notices;
mod resources;
mod serial;
pub(crate) mod unwind;

pub use self::{
    bundle::Bundle,
    component::{Component, Plain, Require, Resource, Same},
    entity::Entity,
    error::Error,
    foreign::{Foreign, ForeignResource},
    links::{ChildOf, Children},
    notices::{Added, Despawned, Removed, Spawned},
    resources::Resources,
    serial::Serial,
};
pub(crate) use self::{
    bundle::{Flat, flatten},
    component::id_of,
    error::{Chain, QueryName},
    foreign::wrapped_name,
    links::is_link,
    serial::is_serial,
};
#[cfg(feature = "serde")]
pub(crate) use error::write_left_out;
