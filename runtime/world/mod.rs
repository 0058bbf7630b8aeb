//! The world, and every way to change it.

mod backend;
mod commands;
mod editor;
mod hierarchy;
mod hook;
mod listeners;
mod lookup;
mod parking;
mod public;
mod queries;
mod queue;
mod resources;
mod serials;
mod tally;

pub use self::{backend::Backend, commands::Commands, public::World};
#[allow(unused_imports, reason = "each service needs some")]
pub(crate) use self::{
    backend::Seal,
    commands::Branch,
    hook::{AnyWorld, Edit, Hook},
    lookup::{find, or_panic, resource},
    parking::layouts,
    queue::Queue,
    tally::{Editor, Serials, Tally},
};
