//! One game on one backend, and timing it.

use std::time::{Duration, Instant};

use polyecs::{Backend, Schedule, World};
use serde::{Deserialize, Serialize};

use crate::{
    Baseline, Checksum, Failure, Setup, Stats, Systems, Workload, machine,
    rates::{CpuMeter, Rates},
    results::SystemTime,
    statistics,
};

/// The backend that can shuffle its visit order.
pub const SHUFFLER: &str = "naive";

/// The compiled backends, and then the workload's baselines.
pub fn backends<W: Workload>() -> Vec<&'static str> {
    let mut names = Vec::with_capacity(polyecs::__private::KNOWN_BACKENDS.len());
    polyecs::for_each_backend!(B => names.push(B::NAME));
    names.extend(W::BASELINES);
    names
}

/// What to play and to measure.
#[derive(Clone, Copy)]
pub struct Plan {
    pub setup: Setup,
    pub warmup: u64,
    pub ticks: u64,
    pub profile: bool,
    /// The seed of the visit order on [`SHUFFLER`].
    pub shuffle: Option<u64>,
}

/// A game whose backend was chosen at run time.
pub trait Session: Baseline {
    fn version(&self) -> &'static str {
        "-"
    }

    fn setup(&self) -> Option<Setup> {
        None
    }

    fn finish(&self) -> Result<(), Failure> {
        Ok(())
    }

    fn start_profile(&mut self) {}

    fn profile(&self) -> &[(&'static str, Duration)] {
        &[]
    }

    fn state(&self) -> Checksum {
        let mut checksum = Checksum::new();
        self.checksum(&mut checksum);
        checksum
    }
}

struct Game<'a, W, B: Backend> {
    workload: &'a W,
    world: World<B>,
    systems: Systems<B>,
}

impl<W: Workload, B: Backend> Baseline for Game<'_, W, B> {
    fn tick(&mut self) -> Result<(), Failure> {
        self.workload.tick(&mut self.world, &mut self.systems)
    }

    fn checksum(&self, checksum: &mut Checksum) {
        self.workload.checksum(&self.world, checksum);
    }

    fn entities(&self) -> u64 {
        self.world.len() as u64
    }

    fn stats(&self) -> Stats {
        self.workload.stats(&self.world)
    }
}

impl<W: Workload, B: Backend> Session for Game<'_, W, B> {
    fn version(&self) -> &'static str {
        B::VERSION
    }

    fn setup(&self) -> Option<Setup> {
        self.workload.setup_of(&self.world)
    }

    fn finish(&self) -> Result<(), Failure> {
        self.workload.finish(&self.world)
    }

    fn start_profile(&mut self) {
        self.systems.profile = Some(Vec::new());
    }

    fn profile(&self) -> &[(&'static str, Duration)] {
        self.systems.profile.as_deref().unwrap_or_default()
    }
}

struct WithoutPolyecs(Box<dyn Baseline>);

impl Baseline for WithoutPolyecs {
    fn tick(&mut self) -> Result<(), Failure> {
        self.0.tick()
    }

    fn checksum(&self, checksum: &mut Checksum) {
        self.0.checksum(checksum);
    }

    fn entities(&self) -> u64 {
        self.0.entities()
    }

    fn stats(&self) -> Stats {
        self.0.stats()
    }
}

impl Session for WithoutPolyecs {}

#[allow(unused, reason = "there may be no backend")]
pub fn start<'a, W: Workload>(
    workload: &'a W,
    backend: &str,
    plan: &Plan,
) -> Result<Box<dyn Session + 'a>, Failure> {
    fn start_on<'a, W: Workload, B: Backend>(
        workload: &'a W,
        plan: &Plan,
    ) -> Result<Box<dyn Session + 'a>, Failure> {
        let (mut world, mut schedule) = (World::<B>::new(), Schedule::new());
        shuffle(&mut world, plan.shuffle);
        workload.set_up(&plan.setup, &mut world, &mut schedule)?;
        // Again, as the set-up may have put another world in its place.
        shuffle(&mut world, plan.shuffle);
        Ok(Box::new(Game { workload, world, systems: Systems { schedule, profile: None } }))
    }

    fn shuffle(world: &mut dyn std::any::Any, seed: Option<u64>) {
        polyecs::__private::if_naive! {
            if let Some((world, seed)) = world.downcast_mut::<World<polyecs::Naive>>().zip(seed) {
                world.shuffle(seed);
            }
        }
    }

    polyecs::for_each_backend!(B => if B::NAME == backend { return start_on::<W, B>(workload, plan) });
    match W::BASELINES.contains(&backend) {
        true => Ok(Box::new(WithoutPolyecs(workload.baseline(backend, &plan.setup)?))),
        false => Err(Failure::input(format!("the backend `{backend}` is not compiled in"))),
    }
}

/// The measurements of one game.
#[derive(Clone, Serialize, Deserialize)]
pub struct Sample {
    pub version: String,
    pub seconds: f64,
    pub checksum: String,
    pub entities: u64,
    pub stats: serde_json::Map<String, serde_json::Value>,
    pub build_seconds: f64,
    pub tick_median_seconds: f64,
    pub tick_p99_seconds: f64,
    pub tick_worst_seconds: f64,
    /// Of the whole process. 0 where the system does not tell.
    pub peak_bytes: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rates: Option<Rates>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub systems: Option<Vec<SystemTime>>,
}

/// Also gives the game, as it stands after its last tick.
pub fn measure<'a, W: Workload>(
    workload: &'a W,
    backend: &str,
    plan: &Plan,
) -> Result<(Sample, Box<dyn Session + 'a>), Failure> {
    let began = Instant::now();
    let mut game = start(workload, backend, plan)?;
    let build_seconds = began.elapsed().as_secs_f64();
    for _ in 0..plan.warmup {
        game.tick()?;
    }

    if plan.profile {
        game.start_profile();
    }
    let mut tick_seconds = Vec::with_capacity(plan.ticks as usize);
    let mut cpu = CpuMeter::start();
    let began = Instant::now();
    let mut last = began;
    for _ in 0..plan.ticks {
        game.tick()?;
        let now = Instant::now();
        tick_seconds.push((now - last).as_secs_f64());
        last = now;
        cpu.sample(now);
    }
    let rates = Rates::of(&tick_seconds, cpu.stop());
    let peak_bytes = machine::peak_bytes();

    tick_seconds.sort_by(f64::total_cmp);
    let to_time = |(name, time): &(&str, Duration)| SystemTime {
        name: (*name).to_owned(),
        seconds: time.as_secs_f64(),
    };
    let sample = Sample {
        version: game.version().to_owned(),
        seconds: (last - began).as_secs_f64(),
        checksum: game.state().to_string(),
        entities: game.entities(),
        stats: game.stats().into_iter().map(|(name, count)| (name.to_owned(), count.into())).collect(),
        build_seconds,
        tick_median_seconds: statistics::median(&tick_seconds),
        tick_p99_seconds: statistics::percentile(&tick_seconds, 99),
        tick_worst_seconds: statistics::percentile(&tick_seconds, 100),
        peak_bytes,
        rates,
        systems: plan.profile.then(|| game.profile().iter().map(to_time).collect()),
    };
    Ok((sample, game))
}
