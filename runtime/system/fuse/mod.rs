//! Systems in the form that `add_fused` takes: a function of a few rows, and a pass that calls each in turn.
//!
//! Every view can number an entity alike. So the systems' stretches can be laid side by side, whatever their filters, and
//! each run of rows is worked through in blocks that stay in the nearest cache.

mod kernel;
mod pass;
mod single;

pub(crate) use self::pass::Fused;
pub use self::{kernel::Kernel, single::kernel};
