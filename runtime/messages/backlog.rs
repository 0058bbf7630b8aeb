//! What is published during a world's start-up, for the systems whose mailboxes open later in it.

use std::any::TypeId;

use rustc_hash::FxHashMap;

use super::{AnyMessage, Message, topic::Topics};
use crate::journal::MOST_UNREAD;

type Delivery = Box<dyn Fn(&Topics) + Send>;

#[derive(Default)]
pub(super) struct Backlog {
    /// In the order published, each with its type.
    messages: Vec<(TypeId, Delivery)>,
    /// How many of each type have been published. Only as many are kept as a system's mailbox holds.
    counts: FxHashMap<TypeId, usize>,
}

impl Backlog {
    pub(super) fn len(&self) -> usize {
        self.messages.len()
    }

    #[cold]
    pub(super) fn keep<M: Message>(&mut self, message: &M) {
        let count = self.counts.entry(TypeId::of::<M>()).or_default();
        *count = count.saturating_add(1);
        if *count <= MOST_UNREAD {
            let message = message.clone();
            self.messages.push((TypeId::of::<M>(), Box::new(move |topics| topics.deliver(&message))));
        }
    }

    /// Delivers those from the number `first` on, to topics that are for one type of message. It gives how many of that
    /// type have not been kept.
    pub(super) fn replay(&self, first: usize, wanted: TypeId, topics: &Topics) -> usize {
        let is_wanted = |ty: &TypeId| [*ty, TypeId::of::<AnyMessage>()].contains(&wanted);
        self.messages
            .iter()
            .skip(first)
            .filter(|(ty, _)| is_wanted(ty))
            .for_each(|(_, deliver)| deliver(topics));
        self.counts
            .iter()
            .filter(|(ty, _)| is_wanted(ty))
            .map(|(_, count)| count.saturating_sub(MOST_UNREAD))
            .sum()
    }
}
