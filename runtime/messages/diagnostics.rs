//! Checks for `derive(Message)`, each of which gives one message at the user's token.

use super::keys::MessageKey;

/// `Message`'s supertraits, with advice for the derive.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a message",
    label = "not `Clone + Debug + Send + Sync`",
    note = "each mailbox gets a clone, and a log prints it; add `#[derive(Clone, Debug)]` to `{Self}`"
)]
pub trait CanBeMessage {}
#[diagnostic::do_not_recommend]
impl<M: Clone + std::fmt::Debug + Send + Sync> CanBeMessage for M {}

/// Checks the type of `derive(Message)`.
pub const fn assert_message<M: CanBeMessage>() {}

/// Checks a `#[key]`.
pub const fn assert_key<K: MessageKey>() {}
