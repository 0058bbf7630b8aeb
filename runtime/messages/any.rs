//! The one pattern that spans message types.

use std::{
    any::Any,
    fmt::{self, Debug},
    hash::Hash,
    sync::Arc,
};

use super::{
    Message, Pattern,
    keys::{Keys, MessageKey},
};

/// A message of any type, for a log. It prints as the message does.
///
/// ```
/// # use polyecs::{prelude::*, messages::AnyMessage};
/// #[derive(Message, Clone, Debug)]
/// struct Greeted { #[key] name: &'static str }
/// #[derive(Message, Clone, Debug)]
/// struct Paid { #[key] from: &'static str, #[key] to: &'static str }
///
/// let post = Post::new();
/// let mut log = post.subscribe(AnyMessage::pattern().about("Ada"));
/// post.publish(Greeted { name: "Ada" });
/// post.publish(Greeted { name: "Bo" });
/// post.publish(Paid { from: "Bo", to: "Ada" });
/// assert!(log.read().map(|message| message.downcast_ref::<Paid>().is_some()).eq([false, true]));
/// ```
#[derive(Clone)]
pub struct AnyMessage(Arc<dyn Erased>);

trait Erased: Any + Debug + Send + Sync {}
impl<M: Message> Erased for M {}

impl AnyMessage {
    pub(super) fn new(message: impl Message) -> Self {
        Self(Arc::new(message))
    }

    /// The message, if it is an `M`.
    pub fn downcast_ref<M: Message>(&self) -> Option<&M> {
        (&*self.0 as &dyn Any).downcast_ref()
    }
}

impl Debug for AnyMessage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Message for AnyMessage {
    type Pattern = AnyPattern;
    type __Keys = Subject;

    fn pattern() -> AnyPattern {
        AnyPattern(Subject(None))
    }

    fn __with_keys<R>(&self, visit: impl FnOnce(&[&dyn MessageKey]) -> R) -> R {
        visit(&[])
    }
}

/// The pattern of [`AnyMessage`]. As it comes, it matches every message of every type.
#[must_use = "a pattern does nothing until it is subscribed to"]
pub struct AnyPattern(Subject);

impl AnyPattern {
    /// Only messages in which some key has this type and this value, such as an `Entity`.
    pub fn about(self, subject: impl Eq + Hash + Send + Sync + 'static) -> Self {
        Self(Subject(Some(Box::new(subject))))
    }
}

impl Pattern for AnyPattern {
    type Message = AnyMessage;

    fn __into_keys(self) -> Subject {
        self.0
    }
}

impl Debug for AnyPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AnyPattern").finish_non_exhaustive()
    }
}

pub struct Subject(Option<Box<dyn MessageKey>>);

impl Keys for Subject {
    const LEN: usize = 1;

    fn get(&self, _: usize) -> Option<&dyn MessageKey> {
        self.0.as_deref()
    }
}
