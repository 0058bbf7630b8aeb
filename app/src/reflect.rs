//! The one part that is accepted and means nothing, so that a game's types can keep their derives.

pub use polyecs_app_macros::Reflect;

/// Every type has it, and it has no methods.
pub trait Reflect {}

impl<T: ?Sized> Reflect for T {}

pub mod prelude {
    pub use super::Reflect;
}
