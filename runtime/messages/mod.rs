//! Publish and subscribe by pattern.

mod any;
mod backlog;
pub(crate) mod diagnostics;
pub(crate) mod keys;
pub(crate) mod mailbox;
pub(crate) mod observers;
mod post;
pub(crate) mod subscription;
mod topic;
mod world;

use std::fmt::Debug;

pub use self::{
    any::{AnyMessage, AnyPattern},
    mailbox::Mailbox,
    observers::EntityPattern,
    post::Post,
};
use self::{
    keys::{Key, Keys},
    observers::Watch,
};
pub use crate::types::{Added, Despawned, Removed, Spawned};

/// A value that can be published. Implement it with `#[derive(Message)]`.
///
/// ```
/// # use polyecs::prelude::*;
/// #[derive(Message, Clone, Debug, PartialEq)]
/// struct Click {
///     #[key]
///     button: u8,
///     x: f32,
/// }
///
/// let post = Post::new();
/// let mut right_clicks = post.subscribe(Click::pattern().button(2));
/// post.publish(Click { button: 1, x: 4.0 });
/// post.publish(Click { button: 2, x: 9.0 });
/// assert!(right_clicks.read().eq([Click { button: 2, x: 9.0 }]));
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a message",
    label = "not a message",
    note = "add `#[derive(polyecs::Message, Clone, Debug)]` to `{Self}`"
)]
pub trait Message: Clone + Debug + Send + Sync + 'static {
    /// Says which messages of this type a mailbox wants. It has a method per key.
    type Pattern: Pattern<Message = Self>;

    /// The pattern that fixes no key, and so matches every message of this type.
    fn pattern() -> Self::Pattern;

    #[doc(hidden)]
    type __Keys: Keys;

    #[doc(hidden)]
    const __WATCH: Watch = Watch(None);

    /// The keys are lent, as those of a packed struct have to be copied out.
    #[doc(hidden)]
    fn __with_keys<R>(&self, visit: impl FnOnce(&[&dyn Key]) -> R) -> R;
}

/// What [`Message::pattern`] gives. Only `#[derive(Message)]` implements it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a pattern",
    label = "not a pattern",
    note = "start from the message's type, as in `Click::pattern().button(2)`"
)]
pub trait Pattern {
    /// The type of the messages that it can match.
    type Message: Message;

    #[doc(hidden)]
    fn __into_keys(self) -> <Self::Message as Message>::__Keys;
}
