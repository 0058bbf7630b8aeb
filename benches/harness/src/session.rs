//! One game on one backend, and timing it.

use std::time::{Duration, Instant};

use polyecs::{Backend, Schedule, World};
use serde::{Deserialize, Serialize};

use crate::{Checksum, Failure, Setup, Stats, Systems, Workload, machine, results::SystemTime, statistics};

pub fn compiled_backends() -> Vec<&'static str> {
    #[allow(unused_mut, reason = "there may be no backend")]
    let mut names = Vec::with_capacity(polyecs::__private::KNOWN_BACKENDS.len());
    polyecs::for_each_backend!(B => names.push(B::NAME));
    names
}

/// What to play and to measure.
#[derive(Clone, Copy)]
pub struct Plan {
    pub setup: Setup,
    pub warmup: u64,
    pub ticks: u64,
    pub profile: bool,
}

/// A game whose backend was chosen at run time.
pub trait Session {
    fn version(&self) -> &'static str;
    fn tick(&mut self) -> Result<(), Failure>;
    fn setup(&self) -> Option<Setup>;
    fn finish(&self) -> Result<(), Failure>;
    fn checksum(&self) -> Checksum;
    fn stats(&self) -> Stats;
    fn entities(&self) -> u64;
    fn profile(&mut self) -> &mut Option<Vec<(&'static str, Duration)>>;
}

struct Game<'a, W, B: Backend> {
    workload: &'a W,
    world: World<B>,
    systems: Systems<B>,
}

impl<W: Workload, B: Backend> Session for Game<'_, W, B> {
    fn version(&self) -> &'static str {
        B::VERSION
    }

    fn tick(&mut self) -> Result<(), Failure> {
        self.workload.tick(&mut self.world, &mut self.systems)
    }

    fn setup(&self) -> Option<Setup> {
        self.workload.setup_of(&self.world)
    }

    fn finish(&self) -> Result<(), Failure> {
        self.workload.finish(&self.world)
    }

    fn checksum(&self) -> Checksum {
        let mut checksum = Checksum::new();
        self.workload.checksum(&self.world, &mut checksum);
        checksum
    }

    fn stats(&self) -> Stats {
        self.workload.stats(&self.world)
    }

    fn entities(&self) -> u64 {
        self.world.len() as u64
    }

    fn profile(&mut self) -> &mut Option<Vec<(&'static str, Duration)>> {
        &mut self.systems.profile
    }
}

#[allow(unused, reason = "there may be no backend")]
pub fn start<'a, W: Workload>(
    workload: &'a W,
    backend: &str,
    setup: &Setup,
) -> Result<Box<dyn Session + 'a>, Failure> {
    fn start_on<'a, W: Workload, B: Backend>(
        workload: &'a W,
        setup: &Setup,
    ) -> Result<Box<dyn Session + 'a>, Failure> {
        let (mut world, mut schedule) = (World::<B>::new(), Schedule::new());
        workload.set_up(setup, &mut world, &mut schedule)?;
        Ok(Box::new(Game { workload, world, systems: Systems { schedule, profile: None } }))
    }

    polyecs::for_each_backend!(B => if B::NAME == backend { return start_on::<W, B>(workload, setup) });
    Err(Failure::input(format!("the backend `{backend}` is not compiled in")))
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
    pub systems: Option<Vec<SystemTime>>,
}

/// Also gives the game, as it stands after its last tick.
pub fn measure<'a, W: Workload>(
    workload: &'a W,
    backend: &str,
    plan: &Plan,
) -> Result<(Sample, Box<dyn Session + 'a>), Failure> {
    let began = Instant::now();
    let mut game = start(workload, backend, &plan.setup)?;
    let build_seconds = began.elapsed().as_secs_f64();
    for _ in 0..plan.warmup {
        game.tick()?;
    }

    *game.profile() = plan.profile.then(Vec::new);
    let mut tick_seconds = Vec::with_capacity(plan.ticks as usize);
    let began = Instant::now();
    let mut last = began;
    for _ in 0..plan.ticks {
        game.tick()?;
        let now = Instant::now();
        tick_seconds.push((now - last).as_secs_f64());
        last = now;
    }
    let peak_bytes = machine::peak_bytes();

    tick_seconds.sort_by(f64::total_cmp);
    let to_times = |profile: Vec<(&str, Duration)>| {
        profile
            .into_iter()
            .map(|(name, time)| SystemTime { name: name.to_owned(), seconds: time.as_secs_f64() })
            .collect()
    };
    let sample = Sample {
        version: game.version().to_owned(),
        seconds: (last - began).as_secs_f64(),
        checksum: game.checksum().to_string(),
        entities: game.entities(),
        stats: game.stats().into_iter().map(|(name, count)| (name.to_owned(), count.into())).collect(),
        build_seconds,
        tick_median_seconds: statistics::median(&tick_seconds),
        tick_p99_seconds: statistics::percentile(&tick_seconds, 99),
        tick_worst_seconds: statistics::percentile(&tick_seconds, 100),
        peak_bytes,
        systems: game.profile().take().map(to_times),
    };
    Ok((sample, game))
}
