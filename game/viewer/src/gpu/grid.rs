//! Samples the terrain into the navigation grid with a compute shader.
//!
//! The simulation keeps the grid that the CPU makes, so that no checksum depends on a GPU.

use game_window::wgpu;
use polyecs_bench::Failure;
use village::model::space::{CELL, Origin};

use super::{GRID_SHADER, Gpu, relief};

/// As in `grid.wgsl`.
const WORKGROUP_SIDE: usize = 8;

pub struct GridSampler {
    gpu: Gpu,
    pipeline: wgpu::ComputePipeline,
}

impl GridSampler {
    pub fn new(gpu: &Gpu) -> Self {
        let pipeline = gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &gpu.shader(GRID_SHADER),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        Self { gpu: gpu.clone(), pipeline }
    }

    /// The number of each node's biome, row by row.
    pub fn sample(&self, origin: Origin) -> Result<Vec<u8>, Failure> {
        let Self { gpu, pipeline } = self;
        let nodes = origin.side as usize / CELL as usize + 1;
        let (words, groups) = (nodes.div_ceil(4), |count: usize| count.div_ceil(WORKGROUP_SIDE) as u32);
        let biomes =
            gpu.buffer(4 * words * nodes, wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC);

        let padded = gpu.read_back(4 * words * nodes, |encoder, result| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &relief::bind(gpu, &pipeline.get_bind_group_layout(0), origin), &[]);
            pass.set_bind_group(
                1,
                &gpu.bind(&pipeline.get_bind_group_layout(1), [(0, biomes.as_entire_binding())]),
                &[],
            );
            pass.dispatch_workgroups(groups(words), groups(nodes), 1);
            drop(pass);
            encoder.copy_buffer_to_buffer(&biomes, 0, result, 0, None);
        })?;
        Ok(padded.chunks(4 * words).map(|row| &row[..nodes]).collect::<Vec<_>>().concat())
    }
}
