//! The graphics device, and short ways to make things on it.

use std::fmt::Display;

use eframe::wgpu::{self, naga};
use glam::UVec2;
use polyecs_bench::Failure;

pub(crate) fn no_adapter(cause: impl Display) -> Failure {
    Failure::other(format!("there is no graphics adapter ({cause})"))
}

/// Needs no device.
pub fn check_shader(source: &str) -> Result<(), String> {
    let module = naga::front::wgsl::parse_str(source).map_err(|error| error.emit_to_string(source))?;
    naga::valid::Validator::new(naga::valid::ValidationFlags::all(), naga::valid::Capabilities::empty())
        .validate(&module)
        .map(drop)
        .map_err(|error| error.emit_to_string(source))
}

#[derive(Clone)]
pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
}

impl Gpu {
    pub fn without_display() -> Result<Self, Failure> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let adapter =
            pollster::block_on(instance.request_adapter(&Default::default())).map_err(no_adapter)?;
        let wanted = wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&wanted))
            .map_err(|error| Failure::other(format!("the graphics adapter cannot be used ({error})")))?;
        Ok(Self { device, queue })
    }

    pub fn shader(&self, source: &str) -> wgpu::ShaderModule {
        let source = wgpu::ShaderSource::Wgsl(source.into());
        self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })
    }

    /// From a source with one vertex shader and one fragment shader.
    pub fn pipeline(
        &self,
        source: &str,
        buffers: &[Option<wgpu::VertexBufferLayout<'_>>],
        topology: wgpu::PrimitiveTopology,
        target: wgpu::ColorTargetState,
        depth_stencil: Option<wgpu::DepthStencilState>,
        samples: u32,
    ) -> wgpu::RenderPipeline {
        let module = &self.shader(source);
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers,
            },
            primitive: wgpu::PrimitiveState { topology, ..Default::default() },
            depth_stencil,
            multisample: wgpu::MultisampleState { count: samples, ..Default::default() },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(target)],
            }),
            multiview_mask: None,
            cache: None,
        })
    }

    pub fn buffer(&self, size: usize, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let wanted =
            wgpu::BufferDescriptor { label: None, size: size as u64, usage, mapped_at_creation: false };
        self.device.create_buffer(&wanted)
    }

    /// Layers of squares.
    pub fn texture(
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

    /// To draw into.
    pub fn target(
        &self,
        format: wgpu::TextureFormat,
        size: UVec2,
        sample_count: u32,
        further_usage: wgpu::TextureUsages,
    ) -> wgpu::Texture {
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | further_usage,
            view_formats: &[],
        })
    }

    pub fn bind<const N: usize>(
        &self,
        layout: &wgpu::BindGroupLayout,
        entries: [(u32, wgpu::BindingResource<'_>); N],
    ) -> wgpu::BindGroup {
        let entries = entries.map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource });
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }

    /// Runs the commands, and gives the bytes that they leave in a new buffer.
    pub fn read_back(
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

/// Instances that are written anew for each frame.
pub struct Instances {
    pub buffer: wgpu::Buffer,
    pub count: u32,
}

impl Instances {
    const USAGE: wgpu::BufferUsages = wgpu::BufferUsages::VERTEX.union(wgpu::BufferUsages::COPY_DST);

    pub fn new(gpu: &Gpu) -> Self {
        Self { buffer: gpu.buffer(256, Self::USAGE), count: 0 }
    }

    pub fn write<T: bytemuck::Pod>(&mut self, gpu: &Gpu, instances: &[T]) {
        if size_of_val(instances) as u64 > self.buffer.size() {
            self.buffer = gpu.buffer(instances.len() * 5 / 4 * size_of::<T>(), Self::USAGE);
        }
        gpu.queue.write_buffer(&self.buffer, 0, bytemuck::cast_slice(instances));
        self.count = instances.len() as u32;
    }
}
