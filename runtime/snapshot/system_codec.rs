//! Writes and reads the `#[state]` and the mail of a listed system, whose types only its listing knows.

use std::{any::TypeId, panic::AssertUnwindSafe, sync::Arc};

use serde::{Serialize, de::DeserializeOwned};

use super::{
    SnapshotError,
    decode::{self, Input, Misread, UnknownFields},
    encode::{self, Demands, Output, Written},
};
use crate::{
    journal::{AnySlot, Memory},
    listing::{Kept, ListedSystem, TakesMail, TakesState},
    messages::{
        Message, Post,
        saved::{MailNotes, SavedMail},
        subscription::{Owned, Wish},
    },
};

pub(super) type Write = Box<dyn Fn(Output<'_>) -> Written>;

/// A part has a list of the game's values, and unless it is a `#[state]` one of notes, which has a single item.
pub(super) struct Lists<T> {
    pub(super) values: Option<T>,
    pub(super) notes: Option<T>,
}

/// Reads one list, with the upgrades for a type.
pub(super) type ReadList<'a> = &'a dyn Fn(
    TypeId,
    &mut dyn FnMut(Input<'_>, UnknownFields) -> Result<(), Misread>,
) -> Result<(), SnapshotError>;

type WriteSlot = fn(&Arc<Memory>, usize, Demands) -> Lists<(usize, Write)>;
type ReadSlot = fn(&dyn AnySlot, Lists<ReadList<'_>>, &dyn Fn() -> Post) -> Result<Kept, SnapshotError>;

/// For one `#[state]` or `#[subscribe]`.
pub(super) struct SlotCodec {
    /// Of the state or of the message.
    ty: TypeId,
    pub(super) write: WriteSlot,
    pub(super) read: ReadSlot,
}

/// One for each `#[state]` and `#[subscribe]` of a system, in order.
#[derive(Default)]
pub struct SlotCodecs(pub(super) Vec<SlotCodec>);

impl<T: Serialize + DeserializeOwned + Send + 'static> TakesState<T> for SlotCodecs {
    fn take(&mut self) {
        self.0.push(SlotCodec {
            ty: TypeId::of::<T>(),
            write: |memory, part, demands| {
                let (has_value, memory) = (memory.slot::<T, ()>(part).if_any().is_some(), memory.clone());
                let write: Write = Box::new(move |output| {
                    encode::values::<T, T>(
                        &mut memory.slot::<T, ()>(part).if_any().as_deref().into_iter(),
                        output,
                        demands,
                    )
                });
                Lists { values: has_value.then_some((1, write)), notes: None }
            },
            read: |_, lists, _| {
                Ok(one::<T>(lists.values)?.map_or(Kept::Nothing, |state| Kept::Value(Box::new(state))))
            },
        });
    }
}

impl<M: Message<__Keys: Serialize + DeserializeOwned> + Serialize + DeserializeOwned> TakesMail<M>
    for SlotCodecs
{
    fn take(&mut self) {
        self.0.push(SlotCodec {
            ty: TypeId::of::<M>(),
            write: |memory, part, demands| {
                let mail = memory
                    .slot::<Owned<M>, Wish<M>>(part)
                    .if_any()
                    .map(|owned| Arc::new(SavedMail::of(&owned)));
                let notes = mail.clone().map(|mail| -> (_, Write) {
                    (
                        1,
                        Box::new(move |output| {
                            encode::values::<_, MailNotes<M::__Keys>>(
                                &mut [&mail.notes()].into_iter(),
                                output,
                                demands,
                            )
                        }),
                    )
                });
                let values = mail.map(|mail| -> (_, Write) {
                    let len = mail.unread().len();
                    (len, Box::new(move |output| encode::values::<M, M>(&mut mail.unread(), output, demands)))
                });
                Lists { values, notes }
            },
            read: |slot, Lists { values, notes }, post| {
                if values.is_none() && notes.is_none() {
                    return Ok(Kept::Nothing);
                }
                let (unread, notes) = (all::<M>(values)?, one(notes)?.unwrap_or_default());
                let wish = &slot.downcast::<Owned<M>, Wish<M>>().expect("the parts are in order").seed;
                Ok(Kept::Value(Box::new(wish.resume(&post(), notes, unread))))
            },
        });
    }
}

fn all<T: Serialize + DeserializeOwned + 'static>(
    list: Option<ReadList<'_>>,
) -> Result<Vec<T>, SnapshotError> {
    let mut values = Vec::new();
    if let Some(read) = list {
        read(TypeId::of::<T>(), &mut |input, unknown| {
            decode::values(input, unknown).map(|read| values = read)
        })?;
    }
    Ok(values)
}

pub(super) fn one<T: Serialize + DeserializeOwned + 'static>(
    list: Option<ReadList<'_>>,
) -> Result<Option<T>, SnapshotError> {
    let mut value = None;
    if let Some(read) = list {
        read(TypeId::of::<T>(), &mut |input, unknown| {
            let [read] = decode::values(input, unknown)?
                .try_into()
                .map_err(|_| Misread::at(1, "expected a list of one value"))?;
            value = Some(read);
            Ok(())
        })?;
    }
    Ok(value)
}

pub(super) struct SystemCodec {
    pub(super) name: &'static str,
    /// It only makes empty parts, so no panic can leave it changed.
    pub(super) listed: AssertUnwindSafe<ListedSystem>,
    pub(super) slots: SlotCodecs,
}

impl SystemCodec {
    /// Those that an upgrade under its name can lead to.
    pub(super) fn types(&self) -> impl Iterator<Item = TypeId> {
        self.slots.0.iter().map(|slot| slot.ty)
    }
}
