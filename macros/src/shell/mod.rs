//! Each macro from start to end.

mod bounds;
mod cfg;
pub mod derive;
pub mod message;
mod surround;
pub mod system;
#[cfg(test)]
mod tests;
