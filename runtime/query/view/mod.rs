//! A view answers one selection on one world: by lookup, or stretch by stretch.

#![allow(dead_code, unused_imports, reason = "a backend needs one of the two views")]

mod matches;
mod open;
mod sets;
mod tables;

pub(crate) use self::{
    matches::{Match, Matches},
    open::{IdsOf, Open, OpenView, Queryable, Stretches, View, pointers_at, view_of, with_data},
    sets::SetView,
    tables::TableView,
};
