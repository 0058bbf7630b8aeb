//! What `#[system]` expands to: parameters, which keep what a system needs, and the row loop.

pub(crate) mod access;
pub(crate) mod body;
pub(crate) mod detour;
pub(crate) mod diagnostics;
pub(crate) mod fields;
pub(crate) mod fuse;
pub(crate) mod loops;
pub(crate) mod outcome;
pub(crate) mod parallel;
pub(crate) mod param;
pub(crate) mod query;
pub(crate) mod removals;
pub(crate) mod resource;
pub(crate) mod rows;
pub(crate) mod source;
pub(crate) mod state;
pub(crate) mod threads;

pub(crate) use self::{
    access::SystemAccess,
    body::{Body, system_id},
};
pub use self::{body::System, fields::SystemParam};
