//! A frame drawn off screen.

use eframe::wgpu;
use glam::UVec2;
use polyecs_bench::Failure;

use crate::gpu::Gpu;

pub const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

pub struct Sheet {
    gpu: Gpu,
    target: wgpu::Texture,
}

impl Sheet {
    pub fn new(gpu: &Gpu, size: UVec2) -> Self {
        Self { gpu: gpu.clone(), target: gpu.target(FORMAT, size, 1, wgpu::TextureUsages::COPY_SRC) }
    }

    /// Clears it, and submits what `paint` records.
    pub fn draw(&self, paint: impl FnOnce(&mut wgpu::RenderPass<'_>)) {
        let view = &self.target.create_view(&Default::default());
        let attachment = wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target: None,
            ops: Default::default(),
        };
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        paint(&mut encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(attachment)],
            ..Default::default()
        }));
        self.gpu.queue.submit([encoder.finish()]);
    }

    /// RGBA, row by row.
    pub fn pixels(&self) -> Result<Vec<u8>, Failure> {
        let row = 4 * self.target.width();
        let padded_row = row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let padded =
            self.gpu.read_back((padded_row * self.target.height()) as usize, |encoder, buffer| {
                let layout =
                    wgpu::TexelCopyBufferLayout { bytes_per_row: Some(padded_row), ..Default::default() };
                encoder.copy_texture_to_buffer(
                    self.target.as_image_copy(),
                    wgpu::TexelCopyBufferInfo { buffer, layout },
                    self.target.size(),
                );
            })?;
        Ok(padded.chunks(padded_row as usize).flat_map(|line| &line[..row as usize]).copied().collect())
    }

    pub fn png(&self) -> Result<Vec<u8>, Failure> {
        let (pixels, mut bytes) = (self.pixels()?, Vec::new());
        let mut encoder = png::Encoder::new(&mut bytes, self.target.width(), self.target.height());
        encoder.set_color(png::ColorType::Rgba);
        encoder
            .write_header()
            .and_then(|mut writer| writer.write_image_data(&pixels).and_then(|()| writer.finish()))
            .map_err(Failure::other)?;
        Ok(bytes)
    }
}
