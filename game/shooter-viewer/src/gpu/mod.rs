//! Everything that talks to the graphics device.

mod renderer;

use game_window::{
    gpu::Gpu,
    screenshot::{FORMAT, Sheet},
};
use glam::UVec2;

pub(crate) use self::renderer::Renderer;
use crate::{
    round::Round,
    scene::{Scene, Viewpoint},
};

pub(crate) const HULL_SHADER: &str = concat!(include_str!("view.wgsl"), include_str!("hulls.wgsl"));
pub(crate) const GLOW_SHADER: &str = concat!(include_str!("view.wgsl"), include_str!("glows.wgsl"));
pub(crate) const SKY_SHADER: &str = concat!(include_str!("view.wgsl"), include_str!("sky.wgsl"));

/// Draws off screen.
pub struct Canvas {
    renderer: Renderer,
    scene: Scene,
    sheet: Sheet,
    size: UVec2,
}

impl Canvas {
    pub fn new(gpu: &Gpu, size: UVec2) -> Self {
        Self {
            renderer: Renderer::new(gpu, FORMAT),
            scene: Scene::default(),
            sheet: Sheet::new(gpu, size),
            size,
        }
    }

    /// All the CPU's work for a frame, but for the one triangle of the sky.
    pub fn prepare(&mut self, round: &Round) {
        self.scene.compose(round, 0.0, Viewpoint::BehindTheShip);
        self.renderer.prepare(&self.scene, self.size);
    }

    pub fn draw(&mut self, round: &Round) -> &Sheet {
        self.prepare(round);
        self.sheet.draw(|pass| self.renderer.draw(pass));
        &self.sheet
    }
}
