//! The one rule of saves and checkpoints: all that a world holds is listed, or is transient, or is refused by name.

mod systems;
mod transients;

pub use self::systems::{Remembers, TakesMail, TakesState};
pub(crate) use self::{
    systems::{Kept, ListedSystem, forget_scratch},
    transients::{Omission, Transients},
};
