//! Draws the battle into a picture of its own in four calls, and that in front of the sky in one.

use std::ops::Range;

use game_window::{
    gpu::{Gpu, Instances},
    wgpu::{self, util::DeviceExt},
};
use glam::UVec2;

use super::{GLOW_SHADER, HULL_SHADER, SKY_SHADER};
use crate::{
    camera::FOCAL_LENGTH,
    models::{self, Vertex},
    scene::{Glow, Hull, Scene},
    sky::{PLANET, PLANET_RADIUS},
};

/// Floats, so that light can add up past white.
const LIGHT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Float;
const DEPTH: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;
const SAMPLES: u32 = 4;

/// As `view.wgsl` reads it.
type View = [[f32; 4]; 5];

struct Targets {
    size: UVec2,
    samples: wgpu::TextureView,
    depth: wgpu::TextureView,
    battle: wgpu::TextureView,
    for_sky: wgpu::BindGroup,
}

pub struct Renderer {
    gpu: Gpu,
    is_linear: bool,
    view: wgpu::Buffer,
    hulls: Layer,
    glows: Layer,
    sky: wgpu::RenderPipeline,
    vertices: wgpu::Buffer,
    /// In `vertices`, in the order of [`Scene::hulls`].
    models: [Range<u32>; 3],
    targets: Option<Targets>,
}

struct Layer {
    pipeline: wgpu::RenderPipeline,
    view: wgpu::BindGroup,
    instances: Instances,
}

impl Layer {
    fn select(&self, pass: &mut wgpu::RenderPass<'_>) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.view, &[]);
        pass.set_vertex_buffer(0, self.instances.buffer.slice(..));
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Matter {
    Solid,
    Light,
    Backdrop(wgpu::TextureFormat),
}

impl Renderer {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        use wgpu::VertexStepMode::{Instance, Vertex as Corner};

        let view = gpu.buffer(size_of::<View>(), wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST);
        let layer = |pipeline: wgpu::RenderPipeline| Layer {
            view: gpu.bind(&pipeline.get_bind_group_layout(0), [(0, view.as_entire_binding())]),
            instances: Instances::new(gpu),
            pipeline,
        };
        let hull = wgpu::vertex_attr_array![3 => Float32x4, 4 => Float32x4];
        let corner = wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x4];
        let glow = wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x3, 2 => Float32x3];
        let hull_buffers = [layout::<Hull>(Instance, &hull), layout::<Vertex>(Corner, &corner)];

        let mut vertices = Vec::new();
        let models = [models::player(), models::mother_ship(), models::enemy()].map(|model| {
            let first = vertices.len() as u32;
            vertices.extend(model);
            first..vertices.len() as u32
        });
        Self {
            gpu: gpu.clone(),
            is_linear: format.is_srgb(),
            hulls: layer(pipeline(gpu, HULL_SHADER, Matter::Solid, &hull_buffers)),
            glows: layer(pipeline(gpu, GLOW_SHADER, Matter::Light, &[layout::<Glow>(Instance, &glow)])),
            sky: pipeline(gpu, SKY_SHADER, Matter::Backdrop(format), &[]),
            vertices: gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: None,
                contents: bytemuck::cast_slice(&vertices),
                usage: wgpu::BufferUsages::VERTEX,
            }),
            models,
            targets: None,
            view,
        }
    }

    /// Draws the battle, for the next [`draw`](Self::draw) to show.
    pub fn prepare(&mut self, scene: &Scene, size: UVec2) {
        let (size, camera) = (size.max(UVec2::ONE), &scene.camera);
        let view: View = [
            camera.eye.extend(FOCAL_LENGTH),
            camera.right.extend(size.x as f32),
            camera.up.extend(size.y as f32),
            camera.ahead.extend(self.is_linear.into()),
            PLANET.extend(PLANET_RADIUS),
        ]
        .map(Into::into);
        self.gpu.queue.write_buffer(&self.view, 0, bytemuck::bytes_of(&view));
        self.hulls.instances.write(&self.gpu, &scene.hulls);
        self.glows.instances.write(&self.gpu, &scene.glows);

        let targets =
            self.targets.take().filter(|kept| kept.size == size).unwrap_or_else(|| self.targets(size));
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        self.draw_battle(&mut encoder, &targets);
        self.gpu.queue.submit([encoder.finish()]);
        self.targets = Some(targets);
    }

    /// Fills the pass's viewport.
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>) {
        let Some(targets) = &self.targets else { return };
        pass.set_pipeline(&self.sky);
        pass.set_bind_group(0, &targets.for_sky, &[]);
        pass.draw(0..3, 0..1);
    }

    fn draw_battle(&self, encoder: &mut wgpu::CommandEncoder, targets: &Targets) {
        let store = wgpu::StoreOp::Discard;
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &targets.samples,
                depth_slice: None,
                resolve_target: Some(&targets.battle),
                ops: wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT), store },
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &targets.depth,
                depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store }),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        self.hulls.select(&mut pass);
        pass.set_vertex_buffer(1, self.vertices.slice(..));
        for (model, instances) in self.models.iter().zip([0..1, 1..2, 2..self.hulls.instances.count]) {
            pass.draw(model.clone(), instances);
        }
        self.glows.select(&mut pass);
        pass.draw(0..8, 0..self.glows.instances.count);
    }

    fn targets(&self, size: UVec2) -> Targets {
        let target = |format, samples, usage| {
            self.gpu.target(format, size, samples, usage).create_view(&Default::default())
        };
        let battle = target(LIGHT, 1, wgpu::TextureUsages::TEXTURE_BINDING);
        let entries = [(0, self.view.as_entire_binding()), (1, wgpu::BindingResource::TextureView(&battle))];
        Targets {
            size,
            samples: target(LIGHT, SAMPLES, wgpu::TextureUsages::empty()),
            depth: target(DEPTH, SAMPLES, wgpu::TextureUsages::empty()),
            for_sky: self.gpu.bind(&self.sky.get_bind_group_layout(0), entries),
            battle,
        }
    }
}

fn layout<T>(
    step_mode: wgpu::VertexStepMode,
    attributes: &[wgpu::VertexAttribute],
) -> Option<wgpu::VertexBufferLayout<'_>> {
    Some(wgpu::VertexBufferLayout { array_stride: size_of::<T>() as u64, step_mode, attributes })
}

fn pipeline(
    gpu: &Gpu,
    source: &str,
    matter: Matter,
    buffers: &[Option<wgpu::VertexBufferLayout<'_>>],
) -> wgpu::RenderPipeline {
    let depth = wgpu::DepthStencilState {
        format: DEPTH,
        depth_write_enabled: Some(matter == Matter::Solid),
        depth_compare: Some(wgpu::CompareFunction::Greater),
        stencil: Default::default(),
        bias: Default::default(),
    };
    let (format, depth_stencil, count) = match matter {
        Matter::Backdrop(format) => (format, None, 1),
        _ => (LIGHT, Some(depth), SAMPLES),
    };
    // Light has an alpha of 0, so this adds it.
    let (blend, topology) = match matter {
        Matter::Light => {
            (Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING), wgpu::PrimitiveTopology::TriangleStrip)
        }
        _ => (None, wgpu::PrimitiveTopology::TriangleList),
    };
    let target = wgpu::ColorTargetState { format, blend, write_mask: wgpu::ColorWrites::ALL };
    gpu.pipeline(source, buffers, topology, target, depth_stencil, count)
}
