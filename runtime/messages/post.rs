use std::{
    any::{Any, TypeId},
    fmt,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use polyecs_macros::LibraryResource;

use super::{
    Message,
    backlog::Backlog,
    inbox::Inbox,
    lock::{Guard, Lock},
    message::{Edits, Observed},
    topic::Topics,
};
use crate::{
    journal::EarlyMail,
    types::{Entity, Resource},
};

/// Delivers each published message, at once, to every [`Mailbox`](crate::Mailbox) whose pattern matches it.
///
/// Every [`World`](crate::World) starts with one as a resource, so a system takes it as
/// `#[resource] post: &Post`. A clone is the same post, and may go to another thread.
///
/// ```
/// # use polyecs::prelude::*;
/// # #[derive(Component)] struct Health(f32);
/// #[derive(Message, Clone, Debug)]
/// struct Died {
///     #[key]
///     who: Entity,
/// }
///
/// #[system]
/// fn death(who: Entity, health: &Health, #[resource] post: &Post) {
///     if health.0 < 0.0 {
///         post.publish(Died { who });
///     }
/// }
/// ```
#[derive(LibraryResource, Clone, Default)]
pub struct Post(Arc<Office>);

impl Resource for Post {
    type __Native = Self;
    type __Plain = Self;

    const __IS_POST: bool = true;
}

#[derive(Default)]
struct Office {
    /// Spares a publisher the lock while there is no mailbox and no backlog.
    is_wanted: AtomicBool,
    /// Whether a mailbox wants a message that polyecs itself publishes. Its world keeps a clone.
    is_observed: Arc<AtomicBool>,
    routes: Lock<Routes>,
}

#[derive(Default)]
struct Routes {
    topics: Topics,
    /// During the start-up of its world.
    backlog: Option<Backlog>,
    observations: Arc<Vec<Observation>>,
}

/// A type of message that polyecs itself publishes, and that some mailbox wants.
#[derive(Clone)]
pub(super) struct Observation {
    message: TypeId,
    pub(super) edits: Edits,
    pub(super) publish: fn(&Post, Entity),
}

impl Post {
    /// A post without subscriptions.
    pub fn new() -> Self {
        Self::default()
    }

    /// Puts a clone of the message in each mailbox that wants it. After its world's start-up, one that nobody
    /// wants allocates nothing.
    #[inline]
    pub fn publish<M: Message>(&self, message: M) {
        if self.0.is_wanted.load(Ordering::Relaxed) {
            self.routes().deliver(&message);
        }
    }

    pub(super) fn route_to<M: Message>(&self, inbox: Inbox<M>, first: Option<usize>) -> Arc<Inbox<M>> {
        let (inbox, id) = (Arc::new(inbox), TypeId::of::<M>());
        let mut routes = self.routes();
        if let Some((first, backlog)) = first.zip(routes.backlog.as_ref()) {
            let mut alone = Topics::default();
            alone.add(&inbox);
            inbox.note_left_out(backlog.replay(first, id, &alone) as u64);
        }
        if let Some(Observed(edits, _)) = M::__OBSERVES
            && !routes.topics.has(id)
        {
            let publish =
                |post: &Self, entity| post.announce(M::__OBSERVES.expect("it is observed").1(entity));
            Arc::make_mut(&mut routes.observations).push(Observation { message: id, edits, publish });
        }
        routes.topics.add(&inbox);
        self.note_demand(&routes);
        inbox
    }

    pub(super) fn close<M: Message>(&self, inbox: &Arc<Inbox<M>>) {
        let (mut routes, id) = (self.routes(), TypeId::of::<M>());
        routes.topics.remove(inbox);
        if M::__OBSERVES.is_some() && !routes.topics.has(id) {
            Arc::make_mut(&mut routes.observations).retain(|observation| observation.message != id);
        }
        self.note_demand(&routes);
    }

    pub(crate) fn keep_early_mail(&self) -> Keeper {
        let mut routes = self.routes();
        routes.backlog.get_or_insert_default();
        self.note_demand(&routes);
        Keeper(self.clone())
    }

    fn note_demand(&self, routes: &Routes) {
        self.0.is_wanted.store(!routes.topics.is_empty() || routes.backlog.is_some(), Ordering::Relaxed);
        self.0.is_observed.store(!routes.observations.is_empty(), Ordering::Relaxed);
    }

    pub(super) fn is_observed(&self) -> Arc<AtomicBool> {
        self.0.is_observed.clone()
    }

    /// Publishes only while a mailbox of this very type exists.
    pub(super) fn announce<M: Message>(&self, message: M) {
        let mut routes = self.routes();
        if routes.topics.has(TypeId::of::<M>()) {
            routes.deliver(&message);
        }
    }

    pub(super) fn observations(&self) -> Arc<Vec<Observation>> {
        self.routes().observations.clone()
    }

    pub(super) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// A `Clone` or a `Hash` that panics under the lock leaves the routes as they were.
    #[inline]
    fn routes(&self) -> Guard<'_, Routes> {
        self.0.routes.lock()
    }
}

impl Routes {
    #[inline]
    fn deliver<M: Message>(&mut self, message: &M) {
        self.topics.deliver(message);
        if let Some(backlog) = &mut self.backlog {
            backlog.keep(message);
        }
    }
}

/// While it lives, its post keeps what is published.
pub(crate) struct Keeper(Post);

impl EarlyMail for Keeper {
    fn count(&self) -> usize {
        self.0.routes().backlog.as_ref().map_or(0, Backlog::len)
    }

    fn move_to(&mut self, post: &dyn Any) {
        let post: &Post = post.downcast_ref().expect("a post");
        if !self.0.is(post) {
            let backlog = self.0.routes().backlog.take();
            let replaced = std::mem::replace(&mut post.routes().backlog, backlog);
            *self = post.keep_early_mail();
            drop(replaced);
        }
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        let mut routes = self.0.routes();
        let backlog = routes.backlog.take();
        self.0.note_demand(&routes);
        // A message's `Drop` may use the post.
        drop((routes, backlog));
    }
}

impl fmt::Debug for Post {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Post").finish_non_exhaustive()
    }
}
