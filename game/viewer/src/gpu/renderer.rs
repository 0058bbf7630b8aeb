//! Draws the world in two calls, and the minimap in one.

use std::f32::consts::TAU;

use bytemuck::{Pod, Zeroable};
use game_window::{gpu::Instances, wgpu};
use glam::Vec3;
use village::model::{space::Origin, time::SECOND};

use super::{Gpu, SPRITE_SHADER, TERRAIN_SHADER, relief};
use crate::{
    art::{self, Picture},
    camera::Camera,
    sprites::Instance,
};

const DAY_SECONDS: u64 = 240;

pub struct Scene<'a> {
    pub origin: Origin,
    pub camera: &'a Camera,
    pub instances: &'a [Instance],
    pub clock: u64,
    pub has_nights: bool,
}

#[derive(Clone, Copy)]
pub enum Layer {
    World,
    Minimap,
}

/// As `view.wgsl` reads it.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct View {
    corner: [f32; 2],
    extent: [f32; 2],
    tint: [f32; 3],
    seconds: f32,
    foot: f32,
    is_linear: f32,
    padding: [f32; 2],
    sides: [f32; 32],
}

pub struct Renderer {
    gpu: Gpu,
    is_linear: bool,
    terrain: wgpu::RenderPipeline,
    sprites: wgpu::RenderPipeline,
    relief: Option<(Origin, wgpu::BindGroup)>,
    pictures: wgpu::BindGroup,
    /// By layer.
    views: [wgpu::Buffer; 2],
    terrain_views: [wgpu::BindGroup; 2],
    sprite_view: wgpu::BindGroup,
    instances: Instances,
}

impl Renderer {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let instance_layout = wgpu::VertexBufferLayout {
            array_stride: size_of::<Instance>() as u64,
            step_mode: wgpu::VertexStepMode::Instance,
            attributes: &wgpu::vertex_attr_array![0 => Float32x2, 1 => Uint8x4],
        };
        let terrain = pipeline(gpu, TERRAIN_SHADER, format, &[]);
        let sprites = pipeline(gpu, SPRITE_SHADER, format, &[Some(instance_layout)]);
        let views = [(); 2].map(|()| {
            gpu.buffer(size_of::<View>(), wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST)
        });
        let bind_view = |pipeline: &wgpu::RenderPipeline, view: &wgpu::Buffer| {
            gpu.bind(&pipeline.get_bind_group_layout(1), [(0, view.as_entire_binding())])
        };
        Self {
            gpu: gpu.clone(),
            is_linear: format.is_srgb(),
            relief: None,
            pictures: bind_pictures(gpu, &sprites.get_bind_group_layout(0)),
            terrain_views: views.each_ref().map(|view| bind_view(&terrain, view)),
            sprite_view: bind_view(&sprites, &views[Layer::World as usize]),
            instances: Instances::new(gpu),
            terrain,
            sprites,
            views,
        }
    }

    /// Sends what the next [`draw`](Self::draw) shows to the device.
    pub fn prepare(&mut self, scene: &Scene<'_>) {
        let gpu = &self.gpu;
        if self.relief.as_ref().is_none_or(|(origin, _)| *origin != scene.origin) {
            self.relief =
                Some((scene.origin, relief::bind(gpu, &self.terrain.get_bind_group_layout(0), scene.origin)));
        }

        let seconds = (scene.clock % (DAY_SECONDS * u64::from(SECOND))) as f32 / SECOND as f32;
        let tint = if scene.has_nights { daylight(seconds / DAY_SECONDS as f32) } else { Vec3::ONE };
        for (buffer, (camera, tint)) in
            self.views.iter().zip([(*scene.camera, tint), (scene.camera.overview(1.0), Vec3::ONE)])
        {
            let [first, last] = camera.corners();
            let mut view = View {
                corner: first.into(),
                extent: (last - first).into(),
                tint: tint.into(),
                seconds,
                foot: art::FOOT,
                is_linear: self.is_linear.into(),
                ..View::default()
            };
            view.sides
                .iter_mut()
                .zip(Picture::all())
                .for_each(|(side, picture)| *side = picture.side(camera.zoom()));
            gpu.queue.write_buffer(buffer, 0, bytemuck::bytes_of(&view));
        }

        self.instances.write(gpu, scene.instances);
    }

    /// Fills the pass's viewport.
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>, layer: Layer) {
        let Some((_, relief)) = &self.relief else { return };
        pass.set_pipeline(&self.terrain);
        pass.set_bind_group(0, relief, &[]);
        pass.set_bind_group(1, &self.terrain_views[layer as usize], &[]);
        pass.draw(0..3, 0..1);

        if let Layer::World = layer {
            pass.set_pipeline(&self.sprites);
            pass.set_bind_group(0, &self.pictures, &[]);
            pass.set_bind_group(1, &self.sprite_view, &[]);
            pass.set_vertex_buffer(0, self.instances.buffer.slice(..));
            pass.draw(0..4, 0..self.instances.count);
        }
    }
}

/// The tint at a share of the day, which starts in the morning and is mostly light.
fn daylight(share: f32) -> Vec3 {
    const DUSK: Vec3 = Vec3::new(1.0, 0.76, 0.64);
    const NIGHT: Vec3 = Vec3::new(0.44, 0.52, 0.78);
    match (TAU * (share - 0.25)).cos() + 0.45 {
        sun @ 0.0.. => DUSK.lerp(Vec3::ONE, (sun / 0.4).min(1.0)),
        sun => DUSK.lerp(NIGHT, (-sun / 0.35).min(1.0)),
    }
}

fn bind_pictures(gpu: &Gpu, layout: &wgpu::BindGroupLayout) -> wgpu::BindGroup {
    let bytes = Picture::all().flat_map(Picture::levels).collect::<Vec<_>>().concat();
    let shape = [art::PIXELS, Picture::COUNT as u32, art::PIXELS.ilog2() + 1];
    let pictures = gpu.texture(wgpu::TextureFormat::Rgba8Unorm, shape, &bytes);
    let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        mipmap_filter: wgpu::MipmapFilterMode::Linear,
        ..Default::default()
    });
    gpu.bind(
        layout,
        [(2, wgpu::BindingResource::TextureView(&pictures)), (3, wgpu::BindingResource::Sampler(&sampler))],
    )
}

fn pipeline(
    gpu: &Gpu,
    source: &str,
    format: wgpu::TextureFormat,
    buffers: &[Option<wgpu::VertexBufferLayout<'_>>],
) -> wgpu::RenderPipeline {
    let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
    let target = wgpu::ColorTargetState { format, blend, write_mask: wgpu::ColorWrites::ALL };
    gpu.pipeline(source, buffers, wgpu::PrimitiveTopology::TriangleStrip, target, None, 1)
}
