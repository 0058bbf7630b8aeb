//! How handles cross from one world to another.
//!
//! A snapshot numbers its entities, and `Entity` serialises as that number. serde has no way to pass
//! the numbering down, so it is the thread's while a snapshot is at work. In return, serde's derive
//! reaches every handle, however deep it lies, and none can be forgotten.

use std::{cell::RefCell, mem, rc::Rc};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use super::{
    form::FIRST_WITH_SYSTEMS,
    labels::{Label, Labels},
};
use crate::{
    messages::{Mailbox, Message, Post, inbox::Inbox},
    types::Entity,
};

const OUTSIDE: &str = "an `Entity` has a meaning only in a snapshot of its world";

/// The number of `Entity::PLACEHOLDER`, which no count of dead handles reaches.
const PLACEHOLDER: i64 = i64::MIN;

thread_local! {
    static CURRENT: RefCell<Option<Purpose>> = const { RefCell::new(None) };
}

enum Purpose {
    Saving(Rc<RefCell<Numbering>>),
    /// It lives only as long as [`Links::loading`] lasts.
    Loading(&'static dyn Handles),
    Hashing(Rc<Labels>),
    Describing(Rc<Labels>),
}

/// Live entities are numbered in the order saved, and dead ones from -1 down as they are met. So no line that someone adds
/// to a file can have the number of a dead one.
pub(super) struct Numbering {
    live: Vec<Entity>,
    dead: Vec<Entity>,
    /// Filed only when the first handle is met, as many worlds hold none.
    numbers: FxHashMap<Entity, i64>,
    /// For the mailboxes of values that are loaded on trial.
    post: Option<Post>,
}

impl Numbering {
    pub(super) fn shared(live: Vec<Entity>) -> Rc<RefCell<Self>> {
        Rc::new(RefCell::new(Self { live, dead: Vec::new(), numbers: FxHashMap::default(), post: None }))
    }

    /// The handles that have been met, and are not among the live.
    pub(super) fn met(&self) -> impl Iterator<Item = Entity> {
        self.dead.iter().copied()
    }

    fn number(&mut self, entity: Entity) -> i64 {
        if self.numbers.is_empty() {
            self.numbers.extend(self.live.iter().copied().zip(0..));
        }
        *self.numbers.entry(entity).or_insert_with(|| {
            self.dead.push(entity);
            -(self.dead.len() as i64)
        })
    }

    fn entity(&self, number: i128) -> Option<Entity> {
        let (list, place) = if number < 0 { (&self.dead, -1 - number) } else { (&self.live, number) };
        list.get(usize::try_from(place).ok()?).copied()
    }
}

pub(super) trait Handles {
    fn format(&self) -> u32;
    fn entity(&self, number: i128) -> Entity;
    fn post(&self) -> Post;
}

pub(super) struct Links(Purpose);

impl Links {
    pub(super) fn saving(numbering: Rc<RefCell<Numbering>>) -> Self {
        Self(Purpose::Saving(numbering))
    }

    pub(super) fn hashing(labels: Rc<Labels>) -> Self {
        Self(Purpose::Hashing(labels))
    }

    pub(super) fn describing(labels: Rc<Labels>) -> Self {
        Self(Purpose::Describing(labels))
    }

    pub(super) fn loading<T>(handles: &dyn Handles, work: impl FnOnce() -> T) -> T {
        // SAFETY: `during` takes the reference back before it ends, also in a panic, and no copy leaves this file.
        Self(Purpose::Loading(unsafe { mem::transmute::<&dyn Handles, &'static dyn Handles>(handles) }))
            .during(work)
    }

    /// A value may itself hold a snapshot, so the outer links come back afterwards.
    pub(super) fn during<T>(self, work: impl FnOnce() -> T) -> T {
        struct Restore(Option<Purpose>);
        impl Drop for Restore {
            fn drop(&mut self) {
                drop(CURRENT.replace(self.0.take()));
            }
        }

        let _outer = Restore(CURRENT.replace(Some(self.0)));
        work()
    }
}

/// What a handle is written as.
enum Written {
    Number(i64),
    Hash(u64),
    Words(String),
}

fn written(entity: Entity) -> Option<Written> {
    CURRENT.with_borrow(|links| {
        Some(match links.as_ref()? {
            Purpose::Saving(_) if entity == Entity::PLACEHOLDER => Written::Number(PLACEHOLDER),
            Purpose::Hashing(_) if entity == Entity::PLACEHOLDER => Written::Hash(u64::MAX - 1),
            Purpose::Describing(_) if entity == Entity::PLACEHOLDER => {
                Written::Words("the placeholder".to_owned())
            }
            Purpose::Saving(numbering) => Written::Number(numbering.borrow_mut().number(entity)),
            Purpose::Loading(_) => return None,
            Purpose::Hashing(labels) => Written::Hash(match labels.of(entity) {
                Label::Serial(serial) => serial.get(),
                Label::Likeness(hash) => hash,
                Label::Dead => u64::MAX,
            }),
            Purpose::Describing(labels) => Written::Words(match labels.of(entity) {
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
            Written::Number(number) => serializer.serialize_i64(number),
            Written::Hash(hash) => serializer.serialize_u64(hash),
            Written::Words(words) => serializer.serialize_str(&words),
        }
    }
}

/// Works only while a [`Schema`](crate::snapshot::Schema) loads a world.
impl<'de> Deserialize<'de> for Entity {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let is_old = |links: &Purpose| matches!(links, Purpose::Loading(handles) if handles.format() < FIRST_WITH_SYSTEMS);
        let number: i128 = match CURRENT.with_borrow(|links| links.as_ref().is_some_and(is_old)) {
            true => u64::deserialize(deserializer)?.into(),
            false => i64::deserialize(deserializer)?.into(),
        };
        let entity = CURRENT.with_borrow(|links| match links.as_ref()? {
            Purpose::Loading(_) | Purpose::Saving(_) if number == PLACEHOLDER.into() => {
                Some(Self::PLACEHOLDER)
            }
            Purpose::Loading(handles) => Some(handles.entity(number)),
            // A save reads back what it has written.
            Purpose::Saving(numbering) => numbering.borrow().entity(number),
            Purpose::Hashing(_) | Purpose::Describing(_) => None,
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
            Purpose::Loading(handles) => Some(handles.post()),
            Purpose::Saving(numbering) => Some(numbering.borrow_mut().post.get_or_insert_default().clone()),
            Purpose::Hashing(_) | Purpose::Describing(_) => None,
        });
        let post = post.ok_or_else(|| de::Error::custom("only a snapshot can hold a mailbox"))?;
        Ok(post.open(Inbox::deserialize(deserializer)?))
    }
}
