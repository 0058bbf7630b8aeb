//! One frame, drawn off screen.

use eframe::wgpu;
use glam::UVec2;
use polyecs_bench::Failure;

use super::{Gpu, Layer, Renderer, Scene};
use crate::{camera::Camera, game::Game, sprites::Sprites};

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

pub struct Canvas {
    renderer: Renderer,
    sprites: Sprites,
    target: wgpu::Texture,
}

impl Canvas {
    pub fn new(gpu: &Gpu, size: UVec2) -> Self {
        let target = gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: FORMAT,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
            view_formats: &[],
        });
        Self { renderer: Renderer::new(gpu, FORMAT), sprites: Sprites::default(), target }
    }

    /// All that the CPU does to draw the world and the minimap.
    pub fn record(
        &mut self,
        game: &mut dyn Game,
        camera: &Camera,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<(), Failure> {
        game.gather(camera, &mut self.sprites)?;
        let instances = &self.sprites.instances;
        self.renderer.prepare(&Scene {
            origin: game.origin(),
            camera,
            instances,
            clock: game.clock(),
            has_nights: true,
        });

        let view = &self.target.create_view(&Default::default());
        let attachment = wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target: None,
            ops: Default::default(),
        };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(attachment)],
            ..Default::default()
        });
        self.renderer.draw(&mut pass, Layer::World);
        let (side, margin) = (camera.size().y / 4.0, 12.0);
        pass.set_viewport(camera.size().x - side - margin, margin, side, side, 0.0, 1.0);
        self.renderer.draw(&mut pass, Layer::Minimap);
        Ok(())
    }
}

/// RGBA, row by row.
pub fn pixels(gpu: &Gpu, game: &mut dyn Game, camera: &Camera) -> Result<Vec<u8>, Failure> {
    let size = camera.size().as_uvec2();
    let (mut canvas, row) = (Canvas::new(gpu, size), 4 * size.x);
    let padded_row = row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);

    let mut recorded = Ok(());
    let padded = gpu.read_back((padded_row * size.y) as usize, |encoder, buffer| {
        recorded = canvas.record(game, camera, encoder);
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(padded_row), ..Default::default() };
        encoder.copy_texture_to_buffer(
            canvas.target.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer, layout },
            canvas.target.size(),
        );
    })?;
    recorded.map(|()| {
        padded.chunks(padded_row as usize).flat_map(|line| &line[..row as usize]).copied().collect()
    })
}

pub fn png(gpu: &Gpu, game: &mut dyn Game, camera: &Camera) -> Result<Vec<u8>, Failure> {
    let (pixels, size, mut bytes) = (pixels(gpu, game, camera)?, camera.size().as_uvec2(), Vec::new());
    let mut encoder = png::Encoder::new(&mut bytes, size.x, size.y);
    encoder.set_color(png::ColorType::Rgba);
    encoder
        .write_header()
        .and_then(|mut writer| writer.write_image_data(&pixels).and_then(|()| writer.finish()))
        .map_err(Failure::other)?;
    Ok(bytes)
}
