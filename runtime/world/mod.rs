//! The world, and every way to change it.

mod backend;
mod bundles;
mod census;
mod commands;
mod editor;
mod hierarchy;
mod hook;
mod listeners;
mod lookup;
mod luggage;
mod parking;
mod public;
mod queries;
mod queue;
mod resources;
mod serials;
mod sharing;
mod spawns;
mod tally;

pub use self::{backend::Backend, commands::Commands, public::World};
#[allow(unused_imports, reason = "each service needs some")]
pub(crate) use self::{
    backend::Seal,
    commands::Branch,
    hook::{Edit, Edited, Hook},
    lookup::{find, or_panic, resource},
    parking::layouts,
    queue::Queue,
    tally::{Editor, Serials, Tally},
};
