//! The unread messages of a mailbox, where its post can reach them.

use std::{
    collections::VecDeque,
    mem,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicUsize, Ordering},
    },
};

use super::{
    Message,
    keys::{Keys, Shape},
};
use crate::journal::MOST_UNREAD;

/// What a mailbox keeps, unless it is `bounded`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Keeps {
    All,
    /// Of a system's own: it leaves later messages out at the limit.
    Oldest,
    /// With `#[subscribe(recent)]`: it drops its oldest at the limit, and those that have expired.
    Recent,
}

/// What a mailbox shares with its post.
pub(crate) struct Inbox<M: Message> {
    /// A clone of the mailbox shares them, as keys need not be `Clone`.
    pub(super) keys: Arc<M::__Keys>,
    pub(super) shape: Shape,
    pub(super) address: u64,
    pub(super) keeps: Keeps,
    /// Of the unread messages, so that reading an empty mailbox takes no lock.
    pub(super) len: AtomicUsize,
    pub(super) contents: Mutex<Contents<M>>,
}

#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Contents<M> {
    pub(super) capacity: Option<usize>,
    pub(super) overflowed: u64,
    pub(super) unread: VecDeque<M>,
    /// How many have come since the last `expire`.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(super) fresh: usize,
}

impl<M: Message> Inbox<M> {
    pub(super) fn new(keys: M::__Keys) -> Self {
        Self::holding(
            Arc::new(keys),
            Contents { capacity: None, overflowed: 0, unread: VecDeque::new(), fresh: 0 },
        )
    }

    pub(super) fn holding(keys: Arc<M::__Keys>, contents: Contents<M>) -> Self {
        let shape = keys.shape();
        let address = shape.address(M::__Keys::LEN, |place| keys.get(place));
        let len = contents.unread.len().into();
        Self { keys, shape, address, keeps: Keeps::All, len, contents: Mutex::new(contents) }
    }

    pub(super) fn copy(&self) -> Self {
        Self::holding(self.keys.clone(), self.contents().clone()).keeping(self.keeps)
    }

    pub(super) fn keeping(self, keeps: Keeps) -> Self {
        Self { keeps, ..self }
    }

    #[inline]
    pub(super) fn receive(&self, make: impl FnOnce() -> M) {
        let mut contents = self.contents();
        let limit = contents.capacity.or((self.keeps != Keeps::All).then_some(MOST_UNREAD));
        let is_full = limit.is_some_and(|limit| contents.unread.len() >= limit);
        if is_full && self.keeps != Keeps::Recent {
            contents.overflowed = contents.overflowed.saturating_add(1);
            return;
        }
        let message = make();
        if is_full {
            contents.unread.pop_front();
        }
        contents.unread.push_back(message);
        contents.fresh = contents.fresh.saturating_add(1);
        self.len.store(contents.unread.len(), Ordering::Relaxed);
    }

    pub(super) fn note_left_out(&self, count: u64) {
        let mut contents = self.contents();
        contents.overflowed = contents.overflowed.saturating_add(count);
    }

    /// How many have been left out, and how many are unread.
    pub(super) fn counts(&self) -> (u64, usize) {
        let contents = self.contents();
        (contents.overflowed, contents.unread.len())
    }

    /// Puts all the unread messages of another before its own, whatever the limit.
    pub(super) fn take_over(&self, earlier: &Self) {
        let mut unread = mem::take(&mut earlier.contents().unread);
        earlier.len.store(0, Ordering::Relaxed);
        let mut contents = self.contents();
        unread.append(&mut contents.unread);
        (contents.fresh, contents.unread) = (unread.len(), unread);
        self.len.store(contents.unread.len(), Ordering::Relaxed);
    }

    /// Drops the messages that were there at the last call already. Nobody may be reading.
    pub(super) fn expire(&self) {
        let mut contents = self.contents();
        let expired = contents.unread.len().saturating_sub(mem::take(&mut contents.fresh));
        self.len.store(contents.unread.len() - expired, Ordering::Relaxed);
        contents.unread.drain(..expired);
    }

    pub(super) fn take(&self) -> M {
        let mut contents = self.contents();
        let message = contents.unread.pop_front().expect("only the mailbox takes messages out");
        self.len.store(contents.unread.len(), Ordering::Relaxed);
        message
    }

    #[inline]
    pub(super) fn contents(&self) -> MutexGuard<'_, Contents<M>> {
        self.contents.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The pattern, the bound and the unread messages.
#[cfg(feature = "serde")]
impl<M: Message<__Keys: serde::Serialize> + serde::Serialize> serde::Serialize for Inbox<M> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (&*self.keys, &*self.contents()).serialize(serializer)
    }
}

#[cfg(feature = "serde")]
impl<'de, M: Message<__Keys: serde::Deserialize<'de>> + serde::Deserialize<'de>> serde::Deserialize<'de>
    for Inbox<M>
{
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (keys, contents) = serde::Deserialize::deserialize(deserializer)?;
        Ok(Self::holding(Arc::new(keys), contents))
    }
}
