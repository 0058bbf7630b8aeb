//! What the macros work on, as plain data.

mod derive;
pub mod generics;
mod krate;
pub mod lints;
pub mod names;
mod system;
pub mod types;

pub use self::{
    derive::{Derive, Derived, Requirement},
    krate::Crate,
    system::*,
};
