//! `cargo bench -p shooter-viewer`, which needs a graphics adapter.

use std::time::{Duration, Instant};

use criterion::{Criterion, SamplingMode};
use game_window::{gpu::Gpu, wgpu::PollType, window::WINDOW};
use shooter::{
    play,
    rules::{Battle, pilot::Pilot},
};
use shooter_viewer::{gpu::Canvas, round::Round};

const ENEMIES: u32 = 25_000;

fn main() {
    let gpu = Gpu::without_display().unwrap_or_else(|failure| panic!("{failure}"));
    let mut canvas = Canvas::new(&gpu, WINDOW.as_uvec2());
    // Few frames: the device's time is not counted, and on a software driver it is long.
    let mut criterion = Criterion::default()
        .sample_size(30)
        .warm_up_time(Duration::from_millis(1))
        .measurement_time(Duration::from_millis(1))
        .configure_from_args();
    let mut group = criterion.benchmark_group("frame");
    group.sampling_mode(SamplingMode::Flat);

    // The CPU's share of the fullest frame, in which the widening beam has begun its work: gathering, composing,
    // uploading, recording and submitting.
    for backend in play::backends() {
        let mut round = Round::start(backend, Battle::new(ENEMIES, 0), Pilot::Scripted).unwrap();
        while round.sight.score.kills < ENEMIES / 5 {
            round.watch(1).unwrap();
        }
        let mut frame = |_| {
            let began = Instant::now();
            round.look(0.0);
            canvas.prepare(&round);
            let time = began.elapsed();
            gpu.device.poll(PollType::wait_indefinitely()).unwrap();
            time
        };
        group.bench_function(backend, |bencher| {
            bencher.iter_custom(|frames| (0..frames).map(&mut frame).sum())
        });
    }
    group.finish();
}
