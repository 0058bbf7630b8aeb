//! Visits the matches of a view in an order that is the same on every backend.

mod kind;
mod route;
mod sorter;

pub use self::kind::Order;
pub(crate) use self::{
    kind::sort_key,
    route::{Route, Sorting},
};
