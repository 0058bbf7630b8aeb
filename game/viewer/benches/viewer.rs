//! `cargo bench -p village-viewer`, which needs a graphics adapter.

use std::time::{Duration, Instant};

use criterion::Criterion;
use game_window::{wgpu::PollType, window::WINDOW};
use glam::Vec2;
use village::{
    map::terrain::{Relief, Terrain},
    model::{scenario::Scenario, space::Origin},
};
use village_viewer::{
    camera::Camera,
    game::{self, Beginning},
    gpu::{Gpu, grid::GridSampler, screenshot::Canvas},
};

const ORIGIN: Origin = Origin { side: 32_768, seed: 0 };

fn main() {
    let gpu = Gpu::without_display().unwrap_or_else(|failure| panic!("{failure}"));
    let mut criterion =
        Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(100)).configure_from_args();

    let sampler = GridSampler::new(&gpu);
    criterion.bench_function("grid/gpu", |bencher| bencher.iter(|| sampler.sample(ORIGIN).unwrap()));
    criterion.bench_function("grid/cpu", |bencher| {
        bencher.iter(|| Terrain::sample(ORIGIN.side, &Relief::new(ORIGIN.seed)))
    });

    // The CPU's share of a frame zoomed right out: gathering, sorting, uploading and recording. The
    // device's own work is waited for outside the measured time.
    let camera = Camera::new(Vec2::ZERO, 0.0, WINDOW, ORIGIN.side);
    let mut canvas = Canvas::new(&gpu, WINDOW.as_uvec2());
    for backend in game::backends() {
        let mut game = game::start(backend, Beginning::New(ORIGIN, &Scenario::default())).unwrap();
        (0..1800).for_each(|_| game.tick(&mut |_, _| {}).unwrap());
        let mut frame = |_| {
            game.tick(&mut |_, _| {}).unwrap();
            let began = Instant::now();
            canvas.draw(&mut *game, &camera).unwrap();
            let time = began.elapsed();
            gpu.device.poll(PollType::wait_indefinitely()).unwrap();
            time
        };
        criterion.bench_function(&format!("frame/{backend}"), |bencher| {
            bencher.iter_custom(|frames| (0..frames).map(&mut frame).sum())
        });
    }
}
