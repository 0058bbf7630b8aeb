//! `Added`, `Written` and `Changed`. [`Changes`] picks a filter's entities before each run, and a [`Scribe`] records
//! what a loop or a query writes.

mod copies;
mod ledger;
mod picked;
mod picker;
mod scribe;
mod seen;

pub(crate) use self::{
    picked::Picked,
    picker::{Changes, Ending, Leaf},
    scribe::Scribe,
    seen::Watch,
};
