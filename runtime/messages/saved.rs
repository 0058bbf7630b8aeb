//! A system's mailbox, as a snapshot has it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{
    Message, Post,
    inbox::{Contents, Inbox, Keeps},
    keys::Keys,
    subscription::{Owned, Wish},
};
use crate::journal::Alarm;

/// All but the messages. `K` is the keys, or a reference to them.
#[derive(Serialize, Deserialize)]
#[serde(default, bound(deserialize = "K: Deserialize<'de>"))]
pub(crate) struct MailNotes<K> {
    /// Only if the system has swapped its mailbox for another. Otherwise the program's pattern holds, even a new one.
    pattern: Option<K>,
    capacity: Option<usize>,
    /// With `recent`, how many of the messages outlast the next run.
    fresh: usize,
    left_out: u64,
    alarm: Alarm,
}

impl<K> Default for MailNotes<K> {
    fn default() -> Self {
        Self { pattern: None, capacity: None, fresh: 0, left_out: 0, alarm: Alarm::default() }
    }
}

/// A copy of a mailbox at one moment.
pub(crate) struct SavedMail<M: Message> {
    keys: Option<Arc<M::__Keys>>,
    contents: Contents<M>,
    alarm: Alarm,
}

impl<M: Message> SavedMail<M> {
    pub(crate) fn of(owned: &Owned<M>) -> Self {
        let (inbox, alarm) = (&owned.inbox, owned.alarm);
        let mut contents = inbox.contents().clone();
        contents.fresh =
            if inbox.keeps == Keeps::Recent { contents.fresh.min(contents.unread.len()) } else { 0 };
        Self { keys: (inbox.keeps == Keeps::All).then(|| inbox.keys.clone()), contents, alarm }
    }

    pub(crate) fn notes(&self) -> MailNotes<&M::__Keys> {
        let Contents { capacity, overflowed: left_out, fresh, .. } = self.contents;
        MailNotes { pattern: self.keys.as_deref(), capacity, fresh, left_out, alarm: self.alarm }
    }

    pub(crate) fn unread(&self) -> impl ExactSizeIterator<Item = &M> {
        self.contents.unread.iter()
    }
}

impl<M: Message> Wish<M> {
    /// Opens a mailbox that holds these messages.
    pub(crate) fn resume(&self, post: &Post, notes: MailNotes<M::__Keys>, unread: Vec<M>) -> Owned<M> {
        let MailNotes { pattern, capacity, fresh, left_out: overflowed, alarm } = notes;
        let Inbox { keys, keeps, .. } = pattern.map_or_else(|| self.inbox(), Inbox::new);
        let inbox = Inbox::holding(keys, Contents { capacity, overflowed, unread: unread.into(), fresh });
        Owned { mailbox: post.open(inbox.keeping(keeps)), post: post.clone(), alarm }
    }

    /// The same for a whole mailbox from a snapshot before format 3.
    pub(crate) fn resume_old(&self, post: &Post, old: &Inbox<M>) -> Owned<M> {
        let unread = Vec::from(std::mem::take(&mut old.contents().unread));
        self.resume(post, MailNotes { fresh: unread.len(), ..MailNotes::default() }, unread)
    }

    pub(crate) fn has_pattern_of(&self, other: &Inbox<M>) -> bool {
        let ours = self.inbox();
        let agrees = |place| match (ours.keys.get(place), other.keys.get(place)) {
            (Some(ours), Some(theirs)) => ours.equals(theirs),
            (ours, theirs) => ours.is_none() && theirs.is_none(),
        };
        (0..M::__Keys::LEN).all(agrees)
    }
}

impl<M: Message> Inbox<M> {
    pub(crate) fn is_empty(&self) -> bool {
        self.counts().1 == 0
    }
}
