//! The inside of the program `village-viewer`, and no interface for others.

#![forbid(unsafe_code)]
#![allow(missing_docs, reason = "it is public for the program and its benchmark only")]

mod art;
pub mod camera;
pub mod cli;
pub mod game;
pub mod gpu;
mod inspect;
pub mod sprites;
#[cfg(test)]
mod tests;
mod ui;
