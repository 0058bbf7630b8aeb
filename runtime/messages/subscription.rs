//! `#[subscribe]`: a mailbox that is part of its system's memory of one world.

use std::{
    any::Any,
    ops::{Deref, DerefMut},
    sync::Arc,
};

use super::{
    Mailbox, Message, Pattern, Post,
    inbox::{Inbox, Keeps},
};
use crate::{
    backend::{Access, Store},
    journal::{Alarm, Lent, MailSlot, Memory, Part, Slot},
    system::{
        fields::Lends,
        param::{Context, Param, Phase},
        resource::{ResourceParam, resource},
    },
    world,
};

/// A system's own mailbox.
#[derive(Clone)]
pub struct Owned<M: Message> {
    pub(super) mailbox: Mailbox<M>,
    /// The world's. The system is free to swap the mailbox for one on another post.
    pub(super) post: Post,
    pub(super) alarm: Alarm,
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

/// What a system asks for.
pub(crate) struct Wish<M: Message> {
    pattern: fn() -> M::Pattern,
    keeps: Keeps,
}

impl<M: Message> Clone for Wish<M> {
    fn clone(&self) -> Self {
        Self { ..*self }
    }
}

impl<M: Message> Wish<M> {
    pub(super) fn inbox(&self) -> Inbox<M> {
        Inbox::new((self.pattern)().__into_keys()).keeping(self.keeps)
    }

    /// `first` is the number of the first start-up message that the mailbox is to get.
    fn open(&self, post: &Post, first: Option<usize>) -> Owned<M> {
        Owned { mailbox: post.open_from(self.inbox(), first), post: post.clone(), alarm: Alarm::default() }
    }
}

pub(crate) type OwnedSlot<M> = Slot<Owned<M>, Wish<M>>;

impl<M: Message> MailSlot for OwnedSlot<M> {
    fn open(&self, post: &dyn Any, first: Option<usize>) {
        self.lend(|| self.seed.open(post.downcast_ref().expect("a post"), first));
    }

    fn move_to(&self, post: &dyn Any) {
        if self.if_any().is_some() {
            mailbox(self, post.downcast_ref().expect("a post"), || None);
        }
    }
}

pub struct Subscription<M: Message> {
    wish: Wish<M>,
    post: ResourceParam<Post, false>,
    part: usize,
}

/// `#[subscribe(PATTERN)] &mut Mailbox<M>`, with `recent` or without.
pub fn subscription<M: Message>(pattern: fn() -> M::Pattern, is_recent: bool) -> Subscription<M> {
    let keeps = if is_recent { Keeps::Recent } else { Keeps::Oldest };
    Subscription { wish: Wish { pattern, keeps }, post: resource(), part: 0 }
}

/// It is opened if need be. If the world has got another post, it moves there.
fn mailbox<'a, M: Message>(
    slot: &'a OwnedSlot<M>,
    post: &Post,
    first: impl FnOnce() -> Option<usize>,
) -> Lent<'a, Owned<M>> {
    let mut owned = slot.lend(|| slot.seed.open(post, first()));
    if !owned.post.is(post) {
        let moved = slot.seed.open(post, None);
        moved.inbox.take_over(&owned.inbox);
        *owned = moved;
    }
    owned
}

impl<M: Message> Subscription<M> {
    fn slot<'a>(&self, memory: &'a Memory) -> &'a OwnedSlot<M> {
        memory.slot(self.part)
    }
}

// SAFETY: it reads the post, which it declares. The item is its own part of the memory.
unsafe impl<S: Store, M: Message> Param<S> for Subscription<M> {
    type Item<'w> = Lent<'w, Owned<M>>;

    fn handle(&mut self, phase: &mut Phase<'_, S>) {
        match *phase {
            Phase::Declare(ref mut access) => {
                // It only opens a mailbox there.
                let (publishes, wish) = (access.publishes, self.wish.clone());
                access.add_resource::<Post>(Access::Read);
                (access.prepares, access.publishes) = (true, publishes);
                self.part =
                    access.remember(Arc::new(move || Part::Mail(Box::new(OwnedSlot::new(wish.clone())))));
            }
            // Without a post there is nothing to open, and the system's run says so.
            Phase::Prepare { store, resources, journal, memory } => {
                if let Ok(post) = world::resource(store, resources) {
                    mailbox(self.slot(memory), post, || journal.start_up.first_missed(memory.system.ty));
                }
            }
            Phase::Conclude { memory, failure } => {
                let Some(mut owned) = self.slot(memory).if_any() else { return };
                match (owned.inbox.keeps, failure) {
                    (Keeps::Recent, _) => owned.inbox.expire(),
                    (Keeps::Oldest, Some(failure)) => {
                        let remedy = "have the system read them, or write `#[subscribe(recent)]` to let old ones expire";
                        let (left_out, unread) = owned.inbox.counts();
                        failure
                            .report_overflow::<Mailbox<M>>(remedy, || owned.alarm.goes_off(left_out, unread));
                    }
                    _ => {}
                }
            }
            _ => self.post.handle(phase),
        }
    }

    #[inline]
    unsafe fn fetch<'w>(&'w mut self, context: &'w Context<'w, S>) -> Option<Self::Item<'w>> {
        let slot = self.slot(context.memory());
        // SAFETY: passed on to the caller.
        Some(mailbox(slot, unsafe { self.post.fetch(context) }?, || None))
    }
}

impl<S: Store, M: Message> Lends<S, &'static mut Mailbox<M>> for Subscription<M> {
    type Room<'a> = ();

    #[inline(always)]
    fn lend<'a>(item: &'a mut Self::Item<'_>, (): &mut ()) -> &'a mut Mailbox<M> {
        item
    }
}
