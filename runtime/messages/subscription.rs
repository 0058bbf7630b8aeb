//! `#[subscribe]`: mailboxes that belong to one system.
//!
//! The system keeps them, so that they end with it. Each post lists those on it by the name of their
//! system, through which a snapshot reaches them and hands their messages to the next run's system.

use std::{any::Any, sync::Arc};

use super::{Mailbox, Message, Post, mailbox::Inbox};
use crate::{
    backend::Store,
    system::{
        SystemAccess,
        param::{Binding, Context, Param},
        resource::{ResourceParam, resource},
    },
    types::Resources,
    world,
};

/// A post's list, in the order opened.
#[derive(Default)]
pub(super) struct Register(Vec<Listed>);

struct Listed {
    system: String,
    inbox: Arc<dyn Any + Send + Sync>,
    /// If not, it came from a snapshot, and collects messages until its system comes.
    is_owned: bool,
}

/// A mailbox that is on its post's list for as long as it lives.
struct Owned<M: Message> {
    mailbox: Mailbox<M>,
    /// These two are kept apart, as the system is free to swap the mailbox for another.
    post: Post,
    inbox: Arc<Inbox<M>>,
}

impl<M: Message> Owned<M> {
    fn open(post: &Post, system: &'static str, pattern: M::Pattern) -> Self {
        let mailbox = post.subscribe(pattern);
        let inbox = mailbox.inbox.clone();
        let mut register = post.register();
        let is_saved =
            |listed: &Listed| !listed.is_owned && listed.system == system && listed.inbox.is::<Inbox<M>>();
        let saved = register.0.iter().position(is_saved).map(|place| register.0.remove(place).inbox);
        register.0.push(Listed { system: system.to_owned(), inbox: inbox.clone(), is_owned: true });
        drop(register);

        // The messages move over, as the program's pattern may no longer be the saved one.
        if let Some(saved) = saved.and_then(|saved| saved.downcast::<Inbox<M>>().ok()) {
            let mut saved = Mailbox { inbox: saved, post: post.clone() };
            saved.read().for_each(|message| inbox.receive(|| message));
        }
        Self { mailbox, post: post.clone(), inbox }
    }

    /// Whether only such mailboxes hold the post, so that nothing can publish on it or run with it again.
    fn is_abandoned(&self) -> bool {
        const HOLDERS_EACH: usize = 2;
        self.post.holders()
            == HOLDERS_EACH * self.post.register().0.iter().filter(|listed| listed.is_owned).count()
    }
}

impl<M: Message> Drop for Owned<M> {
    fn drop(&mut self) {
        self.post
            .register()
            .0
            .retain(|listed| !std::ptr::addr_eq(Arc::as_ptr(&listed.inbox), Arc::as_ptr(&self.inbox)));
    }
}

pub struct Subscription<M: Message> {
    system: &'static str,
    pattern: fn() -> M::Pattern,
    post: ResourceParam<Post, false>,
    /// One for each world that the system has met.
    mailboxes: Vec<Owned<M>>,
}

/// `#[subscribe(PATTERN)] &mut Mailbox<M>`.
pub fn subscription<M: Message>(system: &'static str, pattern: fn() -> M::Pattern) -> Subscription<M> {
    Subscription { system, pattern, post: resource(), mailboxes: Vec::new() }
}

/// The mailbox on this post, which is opened if need be.
fn mailbox_on<'a, M: Message>(
    mailboxes: &'a mut Vec<Owned<M>>,
    post: &Post,
    open: impl FnOnce() -> Owned<M>,
) -> &'a mut Mailbox<M> {
    let place = mailboxes.iter().position(|owned| owned.post.is(post)).unwrap_or_else(|| {
        mailboxes.retain(|owned| !owned.is_abandoned());
        mailboxes.push(open());
        mailboxes.len() - 1
    });
    &mut mailboxes[place].mailbox
}

// SAFETY: it reads the post, which it declares. The item reaches nothing else in the context.
unsafe impl<S: Store, M: Message> Param<S> for Subscription<M> {
    type Item<'w> = &'w mut Mailbox<M>;

    const HAS_STAGES: bool = true;

    fn declare(&self, access: &mut SystemAccess<S>) {
        let publishes = access.publishes;
        self.post.declare(access);
        (access.prepares, access.publishes) = (true, publishes);
    }

    fn bind(&mut self, binding: &mut Binding<'_, S>) {
        self.post.bind(binding)
    }

    /// Without a post there is nothing to open, and the system's run says so.
    fn prepare(&mut self, store: &S, resources: &Resources) {
        if let Ok(post) = world::resource(store, resources) {
            mailbox_on(&mut self.mailboxes, post, || Owned::open(post, self.system, (self.pattern)()));
        }
    }

    #[inline]
    unsafe fn fetch<'w>(&'w mut self, context: &Context<'w, S>) -> Option<Self::Item<'w>> {
        // SAFETY: passed on to the caller.
        let post = unsafe { self.post.fetch(context) }?;
        Some(mailbox_on(&mut self.mailboxes, post, || Owned::open(post, self.system, (self.pattern)())))
    }
}

/// The mailboxes of `#[subscribe]` for one message type, each with the name of its system, as a snapshot has them.
#[cfg(feature = "serde")]
pub(crate) type Saved<M> = Vec<(String, Arc<Inbox<M>>)>;

#[cfg(feature = "serde")]
impl Post {
    pub(crate) fn subscriptions<M: Message>(&self) -> Saved<M> {
        let of_type = |listed: &Listed| Some((listed.system.clone(), listed.inbox.clone().downcast().ok()?));
        self.register().0.iter().filter_map(of_type).collect()
    }

    /// Keeps a loaded mailbox open until its system takes the messages over.
    pub(crate) fn keep_for<M: Message>(&self, system: String, inbox: Inbox<M>) {
        let inbox = self.route_to(inbox);
        self.register().0.push(Listed { system, inbox, is_owned: false });
    }
}
