use std::{any::TypeId, fmt::Debug};

use super::keys::{Keys, MessageKey};
use crate::{
    types::{Component, Entity, id_of},
    world::Edited,
};

/// A value that can be published. Implement it with `#[derive(Message)]`.
///
/// ```
/// # use polyecs::prelude::*;
/// #[derive(Message, Clone, Debug, PartialEq)]
/// struct Click {
///     #[key]
///     button: u8,
///     x: f32,
/// }
///
/// let post = Post::new();
/// let mut right_clicks = post.subscribe(Click::pattern().button(2));
/// post.publish(Click { button: 1, x: 4.0 });
/// post.publish(Click { button: 2, x: 9.0 });
/// assert!(right_clicks.read().eq([Click { button: 2, x: 9.0 }]));
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a message",
    label = "not a message",
    note = "add `#[derive(polyecs::Message, Clone, Debug)]` to `{Self}`"
)]
pub trait Message: Clone + Debug + Send + Sync + 'static {
    /// Says which messages of this type a mailbox wants. It has a method per key.
    type Pattern: Pattern<Message = Self>;

    /// The pattern that fixes no key, and so matches every message of this type.
    fn pattern() -> Self::Pattern;

    #[doc(hidden)]
    type __Keys: Keys;

    #[doc(hidden)]
    const __OBSERVES: Option<Observed<Self>> = None;

    /// The keys are lent, as those of a packed struct have to be copied out.
    #[doc(hidden)]
    fn __with_keys<R>(&self, visit: impl FnOnce(&[&dyn MessageKey]) -> R) -> R;
}

/// What [`Message::pattern`] gives. Only `#[derive(Message)]` implements it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a pattern",
    label = "not a pattern",
    note = "start from the message's type, as in `Click::pattern().button(2)`"
)]
pub trait Pattern {
    /// The type of the messages that it can match.
    type Message: Message;

    #[doc(hidden)]
    fn __into_keys(self) -> <Self::Message as Message>::__Keys;
}

/// The edits of which polyecs publishes the message `M`, and the message for an entity.
pub struct Observed<M>(pub(super) Edits, pub(super) fn(Entity) -> M);

#[derive(Clone, Copy)]
pub(super) enum Edits {
    SpawnsOrDespawns,
    Additions(ObservedType),
    Removals(ObservedType),
}

#[derive(Clone, Copy)]
pub(super) struct ObservedType {
    pub(super) id: TypeId,
    pub(super) has: fn(&Edited<'_>, Entity) -> bool,
    pub(super) meet: fn(&Edited<'_>),
}

impl ObservedType {
    pub(super) const fn of<T: Component>() -> Self {
        Self {
            id: id_of::<T>(),
            has: |world, entity| world.has::<T>(entity),
            meet: |world| world.meet::<T>(),
        }
    }
}
