//! How handles cross from one world to another.
//!
//! A snapshot numbers its entities, and `Entity` serialises as that number. serde has no way to pass
//! the numbering down, so it is the thread's while a snapshot is at work. In return, serde's derive
//! reaches every handle, however deep it lies, and none can be forgotten.

use std::{cell::RefCell, rc::Rc};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use super::labels::{Label, Labels};
use crate::{
    messages::{Mailbox, Message, Post, inbox::Inbox},
    types::Entity,
};

const OUTSIDE: &str = "an `Entity` has a meaning only in a snapshot of its world";

thread_local! {
    static CURRENT: RefCell<Option<Links>> = const { RefCell::new(None) };
}

#[derive(Clone)]
pub(super) enum Links {
    Saving(Rc<RefCell<Numbering>>),
    Loading(Rc<dyn Handles>),
    Hashing(Rc<Labels>),
    Describing(Rc<Labels>),
}

/// Live entities are numbered in the order saved, and dead ones after them as they are met.
pub(super) struct Numbering {
    entities: Vec<Entity>,
    /// Filed only when the first handle is met, as many worlds hold none.
    numbers: FxHashMap<Entity, u64>,
    /// For the mailboxes of values that are loaded on trial.
    post: Option<Post>,
}

impl Numbering {
    pub(super) fn new(live: Vec<Entity>) -> Self {
        Self { entities: live, numbers: FxHashMap::default(), post: None }
    }

    fn number(&mut self, entity: Entity) -> u64 {
        if self.numbers.is_empty() {
            self.numbers.extend(self.entities.iter().copied().zip(0..));
        }
        *self.numbers.entry(entity).or_insert_with(|| {
            self.entities.push(entity);
            self.entities.len() as u64 - 1
        })
    }
}

pub(super) trait Handles {
    fn entity(&self, number: u64) -> Entity;
    fn post(&self) -> Post;
}

impl Links {
    /// A value may itself hold a snapshot, so the outer links come back afterwards.
    pub(super) fn during<T>(self, work: impl FnOnce() -> T) -> T {
        struct Restore(Option<Links>);
        impl Drop for Restore {
            fn drop(&mut self) {
                CURRENT.set(self.0.take());
            }
        }

        let _outer = Restore(CURRENT.replace(Some(self)));
        work()
    }
}

/// What a handle is written as.
enum Written {
    Number(u64),
    Words(String),
}

fn written(entity: Entity) -> Option<Written> {
    CURRENT.with_borrow(|links| {
        Some(match links.as_ref()? {
            Links::Saving(numbering) => Written::Number(numbering.borrow_mut().number(entity)),
            Links::Loading(_) => return None,
            Links::Hashing(labels) => Written::Number(match labels.of(entity) {
                Label::Serial(serial) => serial.get(),
                Label::Likeness(hash) => hash,
                Label::Dead => u64::MAX,
            }),
            Links::Describing(labels) => Written::Words(match labels.of(entity) {
                Label::Serial(serial) => format!("entity {serial}"),
                Label::Likeness(hash) => format!("an entity with the hash {:06x}", hash >> 40),
                Label::Dead => "a dead entity".to_owned(),
            }),
        })
    })
}

/// Works only while a [`Schema`](crate::snapshot::Schema) saves or compares a world.
impl Serialize for Entity {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match written(*self).ok_or_else(|| ser::Error::custom(OUTSIDE))? {
            Written::Number(number) => serializer.serialize_u64(number),
            Written::Words(words) => serializer.serialize_str(&words),
        }
    }
}

/// Works within [`Schema::load`](crate::snapshot::Schema::load) only.
impl<'de> Deserialize<'de> for Entity {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number = u64::deserialize(deserializer)?;
        let entity = CURRENT.with_borrow(|links| match links.as_ref()? {
            Links::Loading(handles) => Some(handles.entity(number)),
            // A save reads back what it has written.
            Links::Saving(numbering) => {
                numbering.borrow().entities.get(usize::try_from(number).ok()?).copied()
            }
            Links::Hashing(_) | Links::Describing(_) => None,
        });
        entity.ok_or_else(|| de::Error::custom(OUTSIDE))
    }
}

/// Saves the pattern, the bound and the unread messages.
impl<M: Message<__Keys: Serialize> + Serialize> Serialize for Mailbox<M> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.inbox.serialize(serializer)
    }
}

/// Subscribes to the post of the world that a snapshot is being loaded into.
impl<'de, M: Message<__Keys: Deserialize<'de>> + Deserialize<'de>> Deserialize<'de> for Mailbox<M> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let post = CURRENT.with_borrow(|links| match links.as_ref()? {
            Links::Loading(handles) => Some(handles.post()),
            Links::Saving(numbering) => Some(numbering.borrow_mut().post.get_or_insert_default().clone()),
            Links::Hashing(_) | Links::Describing(_) => None,
        });
        let post = post.ok_or_else(|| de::Error::custom("only a snapshot can hold a mailbox"))?;
        Ok(post.open(Inbox::deserialize(deserializer)?))
    }
}
