//! Hands the simulation's noise to `relief.wgsl`.

use game_window::wgpu;
use village::{
    map::terrain::{CEILINGS, Relief},
    model::space::{CELL, Origin},
};

use super::Gpu;

/// The noise repeats after so many cells of its lattice.
const PERIOD: u32 = 256;

/// Group 0 of a pipeline that uses the relief.
pub fn bind(gpu: &Gpu, layout: &wgpu::BindGroupLayout, origin: Origin) -> wgpu::BindGroup {
    let octaves = Relief::new(origin.seed).octaves();
    let mut texels = Vec::new();
    for octave in &octaves {
        for (x, y) in (0..PERIOD * PERIOD).map(|cell| (cell % PERIOD, cell / PERIOD)) {
            texels.push(
                (0..4).map(|corner| octave.gradient(x + corner % 2, y + corner / 2) << (2 * corner)).sum(),
            );
        }
    }
    let gradients = gpu.texture(wgpu::TextureFormat::R8Uint, [PERIOD, octaves.len() as u32, 1], &texels);

    let ([a, b, c], ceiling) = (&octaves, |biome: usize| CEILINGS[biome].0);
    let fields = [
        [a.frequency, b.frequency, c.frequency, 0.0],
        [a.weight, b.weight, c.weight, 0.0],
        [0, 1, 2, 3].map(ceiling),
        [ceiling(4), origin.side.into(), CELL.into(), 0.0],
    ];
    let fields = fields.map(|four| four.map(|number| number as f32));
    let uniform =
        gpu.buffer(size_of_val(&fields), wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST);
    gpu.queue.write_buffer(&uniform, 0, bytemuck::bytes_of(&fields));
    gpu.bind(layout, [(0, uniform.as_entire_binding()), (1, wgpu::BindingResource::TextureView(&gradients))])
}
