//! What one world holds for the systems that have met it: their memory, and who is to be told of which edits.

mod memory;
mod overflow;
mod slot;
mod start_up;
mod state;
mod watchers;

pub(crate) use self::{
    memory::{Lent, Memory},
    overflow::{Alarm, MOST_UNREAD},
    start_up::{EarlyMail, StartUp},
    state::{Carried, Journal},
    watchers::{Event, Watcher, Watching},
};
