//! The mailboxes of `#[subscribe]` on one post, through which a snapshot reaches them.

use std::{any::Any, sync::Arc};

/// In the order opened.
#[derive(Default)]
pub(super) struct Register(pub(super) Vec<Registered>);

pub(super) struct Registered {
    pub(super) system: String,
    pub(super) inbox: Arc<dyn Any + Send + Sync>,
    /// If not, it came from a snapshot, and collects messages until its system comes.
    pub(super) is_owned: bool,
}
