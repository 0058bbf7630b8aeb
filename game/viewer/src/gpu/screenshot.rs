//! The world and the minimap, drawn off screen.

use game_window::screenshot::{FORMAT, Sheet};
use glam::UVec2;
use polyecs_bench::Failure;

use super::{Gpu, Layer, Renderer, Scene};
use crate::{camera::Camera, game::Game, sprites::Sprites};

pub struct Canvas {
    renderer: Renderer,
    sprites: Sprites,
    sheet: Sheet,
}

impl Canvas {
    pub fn new(gpu: &Gpu, size: UVec2) -> Self {
        Self {
            renderer: Renderer::new(gpu, FORMAT),
            sprites: Sprites::default(),
            sheet: Sheet::new(gpu, size),
        }
    }

    /// All that the CPU does for a frame.
    pub fn draw(&mut self, game: &mut dyn Game, camera: &Camera) -> Result<&Sheet, Failure> {
        game.gather(camera, &mut self.sprites)?;
        let instances = &self.sprites.instances;
        self.renderer.prepare(&Scene {
            origin: game.origin(),
            camera,
            instances,
            clock: game.clock(),
            has_nights: true,
        });
        self.sheet.draw(|pass| {
            self.renderer.draw(pass, Layer::World);
            let (side, margin) = (camera.size().y / 4.0, 12.0);
            pass.set_viewport(camera.size().x - side - margin, margin, side, side, 0.0, 1.0);
            self.renderer.draw(pass, Layer::Minimap);
        });
        Ok(&self.sheet)
    }
}
