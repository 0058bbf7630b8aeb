//! What `village-viewer` and `shooter-viewer` share. It is no interface for others.

#![forbid(unsafe_code)]
#![allow(missing_docs, reason = "it is public for this repository's programs only")]

pub mod chart;
pub mod gpu;
pub mod history;
pub mod pace;
pub mod screenshot;
pub mod window;

pub use eframe::{self, egui, egui_wgpu, wgpu};
