//! Publish and subscribe by pattern.

mod any;
mod backlog;
pub(crate) mod diagnostics;
pub(crate) mod inbox;
pub(crate) mod keys;
mod lock;
pub(crate) mod mailbox;
mod message;
pub(crate) mod observers;
mod post;
#[cfg(feature = "serde")]
pub(crate) mod saved;
pub(crate) mod subscription;
mod topic;
mod world;

pub use self::{
    any::{AnyMessage, AnyPattern},
    mailbox::Mailbox,
    message::{Message, Pattern},
    observers::EntityPattern,
    post::Post,
};
pub use crate::types::{Added, Despawned, Removed, Spawned};
