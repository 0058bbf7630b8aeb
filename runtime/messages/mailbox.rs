use std::{
    any::type_name,
    cell::Cell,
    fmt,
    sync::{Arc, atomic::Ordering},
};

use polyecs_macros::Resource;

use super::{Message, Pattern, Post, inbox::Inbox};

/// The unread messages of one subscription, oldest first. Dropping it ends the subscription.
///
/// It is a resource, and can also be a field of a component or of another resource. A clone is a second subscription to
/// the same pattern, which starts with the same unread messages.
///
/// ```
/// # use polyecs::prelude::*;
/// #[derive(Message, Clone, Debug)]
/// struct Goal { points: u32 }
/// #[derive(Resource)]
/// struct Score(u32);
///
/// #[system]
/// fn keep_score(#[resource] goals: &mut Mailbox<Goal>, #[resource] score: &mut Score) {
///     score.0 += goals.read().map(|goal| goal.points).sum::<u32>();
/// }
///
/// fn example<B: Backend>() -> Result<u32, polyecs::Error> {
///     let mut world = World::<B>::new();
///     let goals = world.subscribe(Goal::pattern());
///     world.insert_resource(goals);
///     world.insert_resource(Score(0));
///
///     world.publish(Goal { points: 3 });
///     Schedule::new().add(KeepScoreSystem).run(&mut world)?;
///     Ok(world.resource::<Score>()?.0)
/// }
/// polyecs::for_each_backend!(B => assert_eq!(example::<B>(), Ok(3)));
/// ```
#[derive(Resource)]
#[must_use = "dropping a mailbox ends its subscription"]
pub struct Mailbox<M: Message> {
    pub(crate) inbox: Arc<Inbox<M>>,
    pub(super) post: Post,
    /// If not, it lies in a checkpoint, and gets no messages.
    is_open: bool,
}

impl Post {
    /// A mailbox for the messages that match the pattern, from now until it is dropped.
    pub fn subscribe<P: Pattern>(&self, pattern: P) -> Mailbox<P::Message> {
        self.open(Inbox::new(pattern.__into_keys()))
    }

    pub(crate) fn open<M: Message>(&self, inbox: Inbox<M>) -> Mailbox<M> {
        self.open_from(inbox, None)
    }

    /// With the number of a message in the backlog, the mailbox first gets those from there on.
    pub(super) fn open_from<M: Message>(&self, inbox: Inbox<M>, first: Option<usize>) -> Mailbox<M> {
        Mailbox { inbox: self.route_to(inbox, first), post: self.clone(), is_open: true }
    }
}

impl<M: Message> Mailbox<M> {
    /// Limits the number of unread messages. One that finds the mailbox full is left out, and
    /// counted by [`overflowed`](Self::overflowed).
    pub fn bounded(self, capacity: usize) -> Self {
        self.inbox.contents().capacity = Some(capacity);
        self
    }

    /// Takes out the messages that are there now, in the order published. Those that the iterator
    /// does not reach stay unread.
    #[inline]
    pub fn read(&mut self) -> impl ExactSizeIterator<Item = M> {
        (0..self.len()).map(|_| self.inbox.take())
    }

    /// The number of unread messages.
    #[inline]
    pub fn len(&self) -> usize {
        self.inbox.len.load(Ordering::Relaxed)
    }

    /// Whether there is nothing to read.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// How many messages have ever been left out because the mailbox was full.
    pub fn overflowed(&self) -> u64 {
        self.inbox.contents().overflowed
    }

    /// Clones of the unread messages, which stay unread.
    pub fn peek(&self) -> Vec<M> {
        self.inbox.contents().unread.iter().cloned().collect()
    }
}

thread_local! {
    /// `Clone` has no other way to be told, and reaches every mailbox, however deep it lies.
    static ARE_CLONES_CLOSED: Cell<bool> = const { Cell::new(false) };
}

/// A mailbox that is cloned meanwhile gets no messages. A later clone of that clone does.
pub(crate) fn with_clones_closed<T>(work: impl FnOnce() -> T) -> T {
    struct Reset(bool);
    impl Drop for Reset {
        fn drop(&mut self) {
            ARE_CLONES_CLOSED.set(self.0);
        }
    }

    let _reset = Reset(ARE_CLONES_CLOSED.replace(true));
    work()
}

impl<M: Message> Clone for Mailbox<M> {
    fn clone(&self) -> Self {
        match ARE_CLONES_CLOSED.get() {
            true => Self { inbox: Arc::new(self.inbox.copy()), post: self.post.clone(), is_open: false },
            false => self.post.open(self.inbox.copy()),
        }
    }
}

impl<M: Message> Drop for Mailbox<M> {
    fn drop(&mut self) {
        if self.is_open {
            self.post.close(&self.inbox);
        }
    }
}

impl<M: Message> fmt::Debug for Mailbox<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct(type_name::<Self>())
            .field("len", &self.len())
            .field("overflowed", &self.overflowed())
            .finish()
    }
}
