//! Everything that talks to the graphics device.

pub mod grid;
mod relief;
mod renderer;
pub mod screenshot;

pub use game_window::gpu::Gpu;
use polyecs_bench::Failure;

pub use self::renderer::{Layer, Renderer, Scene};

macro_rules! shader {
    ($($file:literal),*) => { concat!($(include_str!($file)),*) };
}

pub const TERRAIN_SHADER: &str = shader!("relief.wgsl", "view.wgsl", "terrain.wgsl");
pub const SPRITE_SHADER: &str = shader!("view.wgsl", "sprites.wgsl");
pub const GRID_SHADER: &str = shader!("relief.wgsl", "grid.wgsl");

/// Adds what needs no graphics to the reason why there will be no picture.
pub fn unavailable(cause: Failure) -> Failure {
    Failure::other(format!(
        "{cause}\n       `village map --out map.png` draws the world without a display or a GPU"
    ))
}
