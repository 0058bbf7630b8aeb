//! `#[subscribe]`: mailboxes that belong to one system.
//!
//! Each is part of its system's memory of one world. Each post lists those on it by the name of their
//! system, through which a snapshot reaches them and hands their messages to the next run's system.

use std::{
    ops::{Deref, DerefMut},
    sync::Arc,
};

use super::{
    Mailbox, Message, Pattern, Post,
    inbox::{Inbox, Keeps},
    register::Registered,
};
use crate::{
    backend::{Access, Store},
    journal::{Alarm, Journal, Lent, Memory},
    system::{
        param::{Context, Param, Phase},
        resource::{ResourceParam, resource},
    },
    world,
};

/// A mailbox that is on its post's list for as long as it lives.
pub struct Owned<M: Message> {
    mailbox: Mailbox<M>,
    /// These two are kept apart, as the system is free to swap the mailbox for another.
    post: Post,
    inbox: Arc<Inbox<M>>,
    alarm: Alarm,
}

impl<M: Message> Owned<M> {
    /// `first` is the number of the first start-up message that it is to get.
    fn open(post: &Post, wish: &Wish<M>, first: Option<usize>) -> Self {
        let mailbox = post.open_from(Inbox::new((wish.pattern)().__into_keys()).keeping(wish.keeps), first);
        let inbox = mailbox.inbox.clone();
        let mut register = post.register();
        let is_saved = |listed: &Registered| {
            !listed.is_owned && listed.system == wish.system && listed.inbox.is::<Inbox<M>>()
        };
        let saved = register.0.iter().position(is_saved).map(|place| register.0.remove(place).inbox);
        register.0.push(Registered { system: wish.system.to_owned(), inbox: inbox.clone(), is_owned: true });
        drop(register);

        // The messages move over, as the program's pattern may no longer be the saved one.
        if let Some(saved) = saved.and_then(|saved| saved.downcast::<Inbox<M>>().ok()) {
            post.close(&saved);
            inbox.take_over(&saved);
            inbox.note_left_out(saved.counts().0);
        }
        Self { mailbox, post: post.clone(), inbox, alarm: Alarm::default() }
    }
}

impl<M: Message> Deref for Owned<M> {
    type Target = Mailbox<M>;

    fn deref(&self) -> &Mailbox<M> {
        &self.mailbox
    }
}

impl<M: Message> DerefMut for Owned<M> {
    fn deref_mut(&mut self) -> &mut Mailbox<M> {
        &mut self.mailbox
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

/// What a system asks for.
struct Wish<M: Message> {
    system: &'static str,
    pattern: fn() -> M::Pattern,
    keeps: Keeps,
}

pub struct Subscription<M: Message> {
    wish: Wish<M>,
    post: ResourceParam<Post, false>,
    memory: Memory<Owned<M>>,
}

/// `#[subscribe(PATTERN)] &mut Mailbox<M>`, with `recent` or without.
pub fn subscription<M: Message>(
    system: &'static str,
    pattern: fn() -> M::Pattern,
    is_recent: bool,
) -> Subscription<M> {
    let keeps = if is_recent { Keeps::Recent } else { Keeps::Oldest };
    Subscription { wish: Wish { system, pattern, keeps }, post: resource(), memory: Memory::new() }
}

impl<M: Message> Wish<M> {
    /// The mailbox for this world, which is opened if need be. If the world has got another post, it moves there.
    fn mailbox<'a>(
        &self,
        memory: &'a mut Memory<Owned<M>>,
        journal: &Arc<Journal>,
        post: &Post,
        first: impl FnOnce() -> Option<usize>,
    ) -> Lent<'a, Owned<M>> {
        let mut owned = memory.on(journal, || Owned::open(post, self, first()));
        if !owned.post.is(post) {
            let moved = Owned::open(post, self, None);
            moved.inbox.take_over(&owned.inbox);
            *owned = moved;
        }
        owned
    }
}

// SAFETY: it reads the post, which it declares. The item reaches nothing else in the context.
unsafe impl<S: Store, M: Message> Param<S> for Subscription<M> {
    type Item<'w> = Lent<'w, Owned<M>>;

    fn handle(&mut self, phase: &mut Phase<'_, S>) {
        match *phase {
            Phase::Declare(ref mut access) => {
                // It only opens a mailbox there.
                let publishes = access.publishes;
                access.add_resource::<Post>(Access::Read);
                (access.prepares, access.publishes) = (true, publishes);
            }
            // Without a post there is nothing to open, and the system's run says so.
            Phase::Prepare { system, store, resources, journal } => {
                if let Ok(post) = world::resource(store, resources) {
                    self.wish
                        .mailbox(&mut self.memory, journal, post, || journal.start_up.first_missed(system));
                }
            }
            Phase::Conclude { journal, failure } => {
                let Some(mut owned) = self.memory.if_any(journal) else { return };
                if self.wish.keeps == Keeps::Recent {
                    owned.inbox.expire();
                } else if let Some(failure) = failure {
                    let remedy =
                        "have the system read them, or write `#[subscribe(recent)]` to let old ones expire";
                    let (left_out, unread) = owned.inbox.counts();
                    failure.report_overflow::<Mailbox<M>>(remedy, || owned.alarm.goes_off(left_out, unread));
                }
            }
            _ => self.post.handle(phase),
        }
    }

    #[inline]
    unsafe fn fetch<'w>(&'w mut self, context: &'w Context<'w, S>) -> Option<Self::Item<'w>> {
        // SAFETY: passed on to the caller.
        let post = unsafe { self.post.fetch(context) }?;
        Some(self.wish.mailbox(&mut self.memory, context.journal, post, || None))
    }
}

/// The mailboxes of `#[subscribe]` for one message type, each with the name of its system, as a snapshot has them.
#[cfg(feature = "serde")]
pub(crate) type Saved<M> = Vec<(String, Arc<Inbox<M>>)>;

#[cfg(feature = "serde")]
impl Post {
    pub(crate) fn subscriptions<M: Message>(&self) -> Saved<M> {
        let of_type =
            |listed: &Registered| Some((listed.system.clone(), listed.inbox.clone().downcast().ok()?));
        self.register().0.iter().filter_map(of_type).collect()
    }

    /// Keeps a loaded mailbox open until its system takes the messages over.
    pub(crate) fn keep_for<M: Message>(&self, system: String, inbox: Inbox<M>) {
        let inbox = self.route_to(inbox.keeping(Keeps::Oldest), None);
        self.register().0.push(Registered { system, inbox, is_owned: false });
    }
}
