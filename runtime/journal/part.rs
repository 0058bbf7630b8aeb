//! What one parameter, or one filter for changes, adds to its system's memory.

use std::{
    any::{Any, TypeId},
    sync::{Arc, atomic::AtomicBool},
};

use super::{AnySlot, Watching};

/// One type of system.
#[derive(Clone, Copy)]
pub(crate) struct SystemId {
    pub(crate) ty: TypeId,
    /// That of its function.
    pub(crate) name: &'static str,
    pub(crate) type_name: &'static str,
}

pub(crate) enum Part {
    Scratch(Box<dyn AnySlot>),
    State(Box<dyn AnySlot>),
    Mail(Box<dyn MailSlot>),
    /// With whether the journal lists it yet. Until its first use, nobody pays for it.
    Watcher(Watching, AtomicBool),
}

/// Makes an empty part, for one more world.
pub(crate) type NewPart = Arc<dyn Fn() -> Part + Send + Sync>;

/// The slot of a `#[subscribe]`.
pub(crate) trait MailSlot: AnySlot {
    /// Opens the mailbox on a `Post`, unless it is open. `first` is the number of the first start-up message that it gets.
    fn open(&self, post: &dyn Any, first: Option<usize>);

    /// Has an open mailbox go on with this `Post`, with its unread messages.
    fn move_to(&self, post: &dyn Any);
}

impl Part {
    pub(crate) fn watcher(watching: Watching) -> Self {
        Self::Watcher(watching, AtomicBool::new(false))
    }

    #[inline]
    pub(crate) fn slot(&self) -> &dyn AnySlot {
        match self {
            Self::Scratch(slot) | Self::State(slot) => &**slot,
            Self::Mail(slot) => &**slot,
            Self::Watcher(watching, _) => &*watching.watcher,
        }
    }
}
