//! Subscriptions, filed by their type of message and then by the keys that they fix.
//!
//! A message is looked up once per shape in use, so its cost does not follow the number of mailboxes.

use std::{
    any::{Any, TypeId},
    collections::{BTreeMap, hash_map::Entry},
    sync::Arc,
};

use rustc_hash::FxHashMap;

use super::{
    AnyMessage, Message,
    inbox::Inbox,
    keys::{Keys, MessageKey, Shape},
};

/// Inboxes by their place in memory, so that one of many is quick to remove.
type Bucket = BTreeMap<usize, Arc<dyn Any + Send + Sync>>;

/// By message type. None is empty.
#[derive(Default)]
pub(super) struct Topics(FxHashMap<TypeId, Topic>);

impl Topics {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn has(&self, message: TypeId) -> bool {
        self.0.contains_key(&message)
    }

    pub(super) fn add<M: Message>(&mut self, inbox: &Arc<Inbox<M>>) {
        self.0.entry(TypeId::of::<M>()).or_default().add(inbox);
    }

    pub(super) fn remove<M: Message>(&mut self, inbox: &Arc<Inbox<M>>) {
        if let Entry::Occupied(mut topic) = self.0.entry(TypeId::of::<M>()) {
            topic.get_mut().remove(inbox);
            if topic.get().shapes.is_empty() {
                topic.remove();
            }
        }
    }

    pub(super) fn deliver<M: Message>(&self, message: &M) {
        if let Some(topic) = self.0.get(&TypeId::of::<M>()) {
            topic.deliver(message);
        }
        if TypeId::of::<M>() != TypeId::of::<AnyMessage>()
            && let Some(logs) = self.0.get(&TypeId::of::<AnyMessage>())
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

#[derive(Default)]
struct Topic {
    /// Each with the number of its subscriptions.
    shapes: Vec<(Shape, usize)>,
    buckets: FxHashMap<u64, Bucket>,
}

impl Topic {
    fn add<M: Message>(&mut self, inbox: &Arc<Inbox<M>>) {
        match self.shapes.iter_mut().find(|(shape, _)| *shape == inbox.shape) {
            Some((_, count)) => *count += 1,
            None => self.shapes.push((inbox.shape, 1)),
        }
        self.buckets.entry(inbox.address).or_default().insert(Arc::as_ptr(inbox).addr(), inbox.clone());
    }

    fn remove<M: Message>(&mut self, inbox: &Arc<Inbox<M>>) {
        self.shapes.retain_mut(|(shape, count)| {
            *count -= usize::from(*shape == inbox.shape);
            *count > 0
        });
        if let Entry::Occupied(mut bucket) = self.buckets.entry(inbox.address) {
            bucket.get_mut().remove(&Arc::as_ptr(inbox).addr());
            if bucket.get().is_empty() {
                bucket.remove();
            }
        }
    }

    #[inline]
    fn deliver<M: Message>(&self, message: &M) {
        message.__with_keys(|keys| {
            for (shape, _) in &self.shapes {
                self.deliver_to(*shape, |place| keys.get(place).copied(), || message.clone());
            }
        });
    }

    /// Gives a message from `make` to each inbox of this shape that wants these keys.
    #[inline]
    fn deliver_to<'a, M: Message>(
        &self,
        shape: Shape,
        key: impl Fn(usize) -> Option<&'a dyn MessageKey>,
        mut make: impl FnMut() -> M,
    ) {
        let Some(bucket) = self.buckets.get(&shape.address(M::__Keys::LEN, &key)) else { return };
        for inbox in bucket.values().filter_map(|inbox| inbox.downcast_ref::<Inbox<M>>()) {
            let agrees = |place| {
                inbox.keys.get(place).is_none_or(|wanted| key(place).is_some_and(|key| wanted.equals(key)))
            };
            // Addresses are hashes, which other patterns may share.
            if inbox.shape == shape && (0..M::__Keys::LEN).all(agrees) {
                inbox.receive(&mut make);
            }
        }
    }
}
