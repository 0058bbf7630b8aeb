//! The inside of the program `shooter-viewer`, and no interface for others.

#![forbid(unsafe_code)]
#![allow(missing_docs, reason = "it is public for the program and its benchmark only")]

mod camera;
pub mod cli;
mod explosions;
pub mod gpu;
mod models;
pub mod round;
pub mod scene;
mod sky;
#[cfg(test)]
mod tests;
mod ui;
