//! What polyecs holds for one world, whoever has that: the memory of its systems, who is to be told of which edits, and
//! the ids that its checkpoints need.

mod memories;
mod overflow;
mod parking;
mod part;
mod slot;
mod start_up;
mod state;
mod watchers;

pub(crate) use self::{
    memories::Memories,
    overflow::{Alarm, MOST_UNREAD},
    parking::{Parking, Roster},
    part::{MailSlot, NewPart, Part, SystemId},
    slot::{AnySlot, Lent, Slot},
    start_up::{EarlyMail, StartUp},
    state::{Carried, Journal, Memory},
    watchers::{Event, Interest, Notes, Recalled, Watcher, Watching},
};
