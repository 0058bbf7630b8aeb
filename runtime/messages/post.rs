use std::{
    any::TypeId,
    fmt,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
};

use polyecs_macros::LibraryResource;
use rustc_hash::FxHashMap;

use super::{
    AnyMessage, Mailbox, Message, Pattern,
    keys::Shape,
    mailbox::Inbox,
    observers::{HOOK, Subject},
    subscription::Register,
    topic::Topic,
};
use crate::types::Resource;

/// Delivers each published message, at once, to every [`Mailbox`] whose pattern matches it.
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
    /// Spares a publisher the lock while there is no mailbox.
    has_topics: AtomicBool,
    routes: Mutex<Routes>,
    register: Mutex<Register>,
}

#[derive(Default)]
struct Routes {
    /// By message type. None is empty.
    topics: FxHashMap<TypeId, Topic>,
    /// Of those that polyecs itself publishes, by message type.
    subjects: Arc<Vec<(TypeId, Subject)>>,
}

impl Post {
    /// A post without subscriptions.
    pub fn new() -> Self {
        Self::default()
    }

    /// Puts a clone of the message in each mailbox that wants it. If none does, nothing is allocated.
    #[inline]
    pub fn publish<M: Message>(&self, message: M) {
        if self.0.has_topics.load(Ordering::Relaxed) {
            self.routes().deliver(&message);
        }
    }

    /// A mailbox for the messages that match the pattern, from now until it is dropped.
    pub fn subscribe<P: Pattern>(&self, pattern: P) -> Mailbox<P::Message> {
        self.open(Inbox::new(pattern.__into_keys()))
    }

    pub(crate) fn open<M: Message>(&self, inbox: Inbox<M>) -> Mailbox<M> {
        Mailbox { inbox: self.route_to(inbox), post: self.clone() }
    }

    pub(super) fn route_to<M: Message>(&self, inbox: Inbox<M>) -> Arc<Inbox<M>> {
        let (inbox, id) = (Arc::new(inbox), TypeId::of::<M>());
        let mut routes = self.routes();
        if let Some(subject) = M::__WATCH.0
            && !routes.topics.contains_key(&id)
        {
            HOOK.attach();
            Arc::make_mut(&mut routes.subjects).push((id, subject));
        }
        routes.topics.entry(id).or_default().add(&inbox);
        self.0.has_topics.store(true, Ordering::Relaxed);
        inbox
    }

    pub(super) fn close<M: Message>(&self, inbox: &Arc<Inbox<M>>) {
        let (mut routes, id) = (self.routes(), TypeId::of::<M>());
        let Some(topic) = routes.topics.get_mut(&id) else { return };
        topic.remove(inbox);
        if topic.is_empty() {
            routes.topics.remove(&id);
            if M::__WATCH.0.is_some() {
                Arc::make_mut(&mut routes.subjects).retain(|(watched, _)| *watched != id);
                HOOK.detach();
            }
        }
        self.0.has_topics.store(!routes.topics.is_empty(), Ordering::Relaxed);
    }

    /// Publishes only while a mailbox of this very type exists.
    pub(super) fn announce<M: Message>(&self, message: M) {
        let routes = self.routes();
        if routes.topics.contains_key(&TypeId::of::<M>()) {
            routes.deliver(&message);
        }
    }

    pub(super) fn subjects(&self) -> Arc<Vec<(TypeId, Subject)>> {
        self.routes().subjects.clone()
    }

    pub(super) fn register(&self) -> MutexGuard<'_, Register> {
        self.0.register.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// The number of clones, that of each mailbox included.
    pub(super) fn holders(&self) -> usize {
        Arc::strong_count(&self.0)
    }

    /// A `Clone` or a `Hash` that panics under the lock leaves the routes as they were.
    #[inline]
    fn routes(&self) -> MutexGuard<'_, Routes> {
        self.0.routes.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Routes {
    fn deliver<M: Message>(&self, message: &M) {
        if let Some(topic) = self.topics.get(&TypeId::of::<M>()) {
            topic.deliver(message);
        }
        if TypeId::of::<M>() != TypeId::of::<AnyMessage>()
            && let Some(logs) = self.topics.get(&TypeId::of::<AnyMessage>())
        {
            deliver_to_logs(logs, message);
        }
    }
}

#[inline(never)]
fn deliver_to_logs<M: Message>(logs: &Topic, message: &M) {
    let mut erased = None;
    let mut make = || erased.get_or_insert_with(|| AnyMessage::new(message.clone())).clone();
    logs.deliver_to(Shape(0), |_| None, &mut make);

    message.__with_keys(|keys| {
        for (place, &key) in keys.iter().enumerate() {
            // A message that names its subject twice is still one message.
            if !keys[..place].iter().any(|earlier| earlier.equals(key)) {
                logs.deliver_to(Shape(1), |_| Some(key), &mut make);
            }
        }
    });
}

impl fmt::Debug for Post {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Post").finish_non_exhaustive()
    }
}
