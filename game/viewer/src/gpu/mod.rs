//! Everything that talks to the graphics device.

pub mod grid;
mod relief;
mod renderer;
pub mod screenshot;

use std::fmt::Display;

use eframe::wgpu;
use polyecs_bench::Failure;

pub use self::renderer::{Layer, Renderer, Scene};

macro_rules! shader {
    ($($file:literal),*) => { concat!($(include_str!($file)),*) };
}

pub const TERRAIN_SHADER: &str = shader!("relief.wgsl", "view.wgsl", "terrain.wgsl");
pub const SPRITE_SHADER: &str = shader!("view.wgsl", "sprites.wgsl");
pub const GRID_SHADER: &str = shader!("relief.wgsl", "grid.wgsl");

/// Why there will be no picture, and what needs no graphics.
pub fn unavailable(what: &str, cause: impl Display) -> Failure {
    Failure::other(format!(
        "{what} ({cause})\n       `village map --out map.png` draws the world without a display or a GPU"
    ))
}

#[derive(Clone)]
pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
}

impl Gpu {
    pub fn without_display() -> Result<Self, Failure> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let adapter = pollster::block_on(instance.request_adapter(&Default::default()))
            .map_err(|error| unavailable("there is no graphics adapter", error))?;
        let wanted = wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&wanted))
            .map_err(|error| unavailable("the graphics adapter cannot be used", error))?;
        Ok(Self { device, queue })
    }

    fn shader(&self, source: &str) -> wgpu::ShaderModule {
        let source = wgpu::ShaderSource::Wgsl(source.into());
        self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })
    }

    fn buffer(&self, size: usize, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let wanted =
            wgpu::BufferDescriptor { label: None, size: size as u64, usage, mapped_at_creation: false };
        self.device.create_buffer(&wanted)
    }

    /// Layers of squares.
    fn texture(
        &self,
        format: wgpu::TextureFormat,
        [side, layers, levels]: [u32; 3],
        bytes: &[u8],
    ) -> wgpu::TextureView {
        use wgpu::util::{DeviceExt, TextureDataOrder};

        let wanted = wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: side, height: side, depth_or_array_layers: layers },
            mip_level_count: levels,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        };
        let texture =
            self.device.create_texture_with_data(&self.queue, &wanted, TextureDataOrder::LayerMajor, bytes);
        texture.create_view(&Default::default())
    }

    fn bind<const N: usize>(
        &self,
        layout: &wgpu::BindGroupLayout,
        entries: [(u32, wgpu::BindingResource<'_>); N],
    ) -> wgpu::BindGroup {
        let entries = entries.map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource });
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }

    /// Runs the commands, and gives the bytes that they leave in a new buffer.
    fn read_back(
        &self,
        size: usize,
        record: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Result<Vec<u8>, Failure> {
        let buffer = self.buffer(size, wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ);
        let mut encoder = self.device.create_command_encoder(&Default::default());
        record(&mut encoder, &buffer);
        self.queue.submit([encoder.finish()]);

        // If mapping fails, so does asking for the range.
        buffer.map_async(wgpu::MapMode::Read, .., |_| {});
        self.device.poll(wgpu::PollType::wait_indefinitely()).map_err(Failure::other)?;
        Ok(buffer.get_mapped_range(..).map_err(Failure::other)?.to_vec())
    }
}
