//! Plays a whole game, to time it or to see how it ends.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::{
    Checksum, Failure, Workload,
    game::{self, Game, Plan},
    machine,
    order::{OUTSIDE, search::Trial},
    rates::{CpuMeter, Rates},
    results::SystemTime,
    statistics,
};

/// The number of ticks, beside the last, at which a trial takes a checksum.
const TRIAL_CHECKS: u64 = 32;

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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outside_seconds: Option<f64>,
}

/// Also gives the game, as it stands after its last tick.
pub fn sample<'a, W: Workload>(
    workload: &'a W,
    backend: &str,
    plan: &Plan,
) -> Result<(Sample, Box<dyn Game + 'a>), Failure> {
    let began = Instant::now();
    let mut game = game::start(workload, backend, plan)?;
    let build_seconds = began.elapsed().as_secs_f64();
    let scheduled = game.scheduled();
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

    if !W::BASELINES.contains(&backend) {
        check_orders(plan, scheduled, &*game)?;
    }

    let in_systems: Duration = game.profile().iter().map(|(_, time)| *time).sum();
    tick_seconds.sort_by(f64::total_cmp);
    let to_time = |(name, time): &(&str, Duration)| SystemTime {
        name: (*name).to_owned(),
        seconds: time.as_secs_f64(),
    };
    let sample = Sample {
        version: game.version().to_owned(),
        seconds: (last - began).as_secs_f64(),
        checksum: game.checksum()?.to_string(),
        entities: game.entities(),
        stats: game.stats().into_iter().map(|(name, count)| (name.to_owned(), count.into())).collect(),
        build_seconds,
        tick_median_seconds: statistics::median(&tick_seconds),
        tick_p99_seconds: statistics::percentile(&tick_seconds, 99),
        tick_worst_seconds: statistics::percentile(&tick_seconds, 100),
        peak_bytes,
        rates,
        systems: plan.profile.then(|| game.profile().iter().map(to_time).collect()),
        outside_seconds: plan.profile.then(|| (last - began).saturating_sub(in_systems).as_secs_f64()),
    };
    Ok((sample, game))
}

/// Refuses a name that is no system's. That is known only at the end, as a game can add systems while it runs.
fn check_orders(plan: &Plan, mut known: Vec<&'static str>, game: &dyn Game) -> Result<(), Failure> {
    known.extend(
        game.scheduled().into_iter().chain(game.calls().into_iter().map(|(name, _)| name)).chain([OUTSIDE]),
    );
    known.sort_unstable();
    known.dedup();
    let mut listed = plan.orders.iter().flat_map(|orders| &orders.listed);
    listed.find(|name| !known.contains(&name.as_str())).map_or(Ok(()), |name| {
        Err(Failure::input(format!(
            "`--ordered`: the game has no system `{name}`; it has {}",
            known.join(", ")
        )))
    })
}

pub fn trial<W: Workload>(workload: &W, backend: &str, plan: &Plan) -> Result<Trial, Failure> {
    let (mut game, mut checksum) = (game::start(workload, backend, plan)?, Checksum::new());
    let ticks = plan.warmup + plan.ticks;
    for left in (0..ticks).rev() {
        game.tick()?;
        if left % ticks.div_ceil(TRIAL_CHECKS) == 0 {
            checksum.add((left, game.checksum()?.sum()));
        }
    }
    let systems =
        game.calls().into_iter().map(|(name, is_exclusive)| (name.to_owned(), is_exclusive)).collect();
    Ok(Trial { checksum: checksum.to_string(), systems })
}
