//! The unread mail that snapshots before format 3 have, by the name of its system's function.

use std::any::{Any, TypeId};

use serde::{Serialize, de::DeserializeOwned};

use super::{Schema, SnapshotError, codec::ResourceCodec, decode, reading::Reading};
use crate::{
    journal::AnySlot,
    listing::Kept,
    messages::{
        Message, Post,
        inbox::Inbox,
        subscription::{Owned, Wish},
    },
    world::Backend,
};

pub(super) struct OldMailbox {
    function: String,
    inbox: Box<dyn OldInbox>,
}

trait OldInbox {
    fn is_empty(&self) -> bool;

    /// Whether the slot has its pattern. `None` unless that is for its type of message.
    fn suits(&self, slot: &dyn AnySlot) -> Option<bool>;

    /// A value for a slot that it suits, which has its messages.
    fn open_for(&self, slot: &dyn AnySlot, post: &Post) -> Box<dyn Any>;
}

fn wish<M: Message>(slot: &dyn AnySlot) -> Option<&Wish<M>> {
    Some(&slot.downcast::<Owned<M>, Wish<M>>()?.seed)
}

impl<M: Message> OldInbox for Inbox<M> {
    fn is_empty(&self) -> bool {
        Inbox::is_empty(self)
    }

    fn suits(&self, slot: &dyn AnySlot) -> Option<bool> {
        Some(wish(slot)?.has_pattern_of(self))
    }

    fn open_for(&self, slot: &dyn AnySlot, post: &Post) -> Box<dyn Any> {
        Box::new(wish(slot).expect("it suits").resume_old(post, self))
    }
}

impl<B: Backend> Schema<B> {
    /// Opens the unread mail that `subscriptions::<M>(name)` wrote into snapshots of format 2. Each mailbox goes to the
    /// listed [`system`](Self::system) whose function has the name that it had then.
    ///
    /// # Panics
    ///
    /// If the schema has the type already, or the name is among its resources.
    #[must_use]
    pub fn old_mail<M>(self, name: &'static str) -> Self
    where
        M: Message<__Keys: Serialize + DeserializeOwned> + Serialize + DeserializeOwned,
    {
        self.with_resource(codec::<B, M>(name))
    }
}

/// It is read as a resource, and never written.
fn codec<B: Backend, M>(name: &'static str) -> ResourceCodec<B>
where
    M: Message<__Keys: Serialize + DeserializeOwned> + Serialize + DeserializeOwned,
{
    ResourceCodec {
        name,
        id: TypeId::of::<Inbox<M>>(),
        listed: TypeId::of::<Vec<(String, Inbox<M>)>>(),
        is_in: |_| false,
        write: |_, _, _| Ok(()),
        read: |input, unknown| {
            let all = decode::values::<Vec<(String, Inbox<M>)>>(input, unknown)?.into_iter().flatten();
            Ok(Box::new(Vec::from_iter(
                all.map(|(function, inbox)| OldMailbox { function, inbox: Box::new(inbox) }),
            )))
        },
        set: |_, _| {},
    }
}

/// Gives each mailbox to a listed system of its name, first to those that also have its pattern. `memories` has an item
/// for each of the schema's systems.
pub(super) fn deliver<B: Backend>(
    reading: &Reading<'_, B>,
    mailboxes: &[OldMailbox],
    post: &Post,
    memories: &mut [Vec<Kept>],
) -> Result<(), SnapshotError> {
    let systems = &reading.schema.systems;
    let (blanks, mut left) =
        (Vec::from_iter(systems.iter().map(|codec| codec.listed.blank())), Vec::from_iter(mailboxes));
    for needs_pattern in [true, false] {
        for (blank, kept) in blanks.iter().zip(&mut *memories) {
            for (number, slot) in blank.parts.iter().map(|part| part.slot()).enumerate() {
                let is_for_it = |OldMailbox { function, inbox }: &&OldMailbox| {
                    function == blank.system.name
                        && inbox.suits(slot).is_some_and(|has_pattern| has_pattern || !needs_pattern)
                };
                if matches!(kept.get(number), None | Some(Kept::Nothing))
                    && let Some(place) = left.iter().position(is_for_it)
                {
                    kept.resize_with(blank.parts.len(), || Kept::Nothing);
                    kept[number] = Kept::Value(left.remove(place).inbox.open_for(slot, post));
                }
            }
        }
    }
    let is_lost = |OldMailbox { function, inbox }: &&OldMailbox| {
        !inbox.is_empty()
            && !reading.is_discarded(function)
            && !reading.schema.transients.has_function(function)
    };
    left.into_iter()
        .find(is_lost)
        .map_or(Ok(()), |lost| Err(reading.document.unknown("system with unread mail", &lost.function, "")))
}
