//! The village: the game of Petr Kotáb's thesis, written once for every backend.
//!
//! The library is the inside of the programs `village` and `village-viewer`, and no interface for others.

#![forbid(unsafe_code)]
#![allow(missing_docs, reason = "it is public for this repository's programs only")]

// `model` uses none of the others, `map` only `model`, and `rules` those two.
pub mod app;
pub mod map;
pub mod model;
pub mod rules;
#[cfg(test)]
mod tests;
