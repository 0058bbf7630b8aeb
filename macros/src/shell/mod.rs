//! Each macro from start to end.

mod bounds;
pub mod bundle;
mod cfg;
pub mod deprecated;
pub mod derive;
pub mod fields;
mod function;
pub mod message;
mod remembers;
mod surround;
pub mod system;
#[cfg(test)]
mod tests;
