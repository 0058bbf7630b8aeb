//! The `run` command.

use serde::Serialize;

use crate::{
    Failure, Workload,
    failure::note,
    files,
    game::Plan,
    measure::{self, Sample},
    profile::{self, Profile},
    rates::Rates,
    results::FORMAT,
    table::{self, Table, megabytes, time},
};

#[derive(Serialize)]
struct Output<'a> {
    format: u64,
    workload: &'a str,
    backend: &'a str,
    size: u64,
    seed: u64,
    warmup: u64,
    ticks: u64,
    threads: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    shuffle: Option<u64>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    ordered: &'a [String],
    #[serde(flatten)]
    sample: &'a Sample,
}

pub fn warn_if_unoptimised() {
    if cfg!(debug_assertions) {
        note(
            "warning: this is a debug build, so its times say nothing about the libraries; build with `--release`",
        );
    }
}

pub fn execute<W: Workload>(workload: &W, backend: &str, plan: &Plan, json: bool) -> Result<(), Failure> {
    warn_if_unoptimised();
    let (sample, game) = &measure::sample(workload, backend, plan)?;
    game.finish()?;
    let (setup, &Plan { warmup, ticks, threads, .. }) = (game.setup().unwrap_or(plan.setup), plan);
    let output = Output {
        format: FORMAT,
        workload: W::NAME,
        backend,
        size: setup.size,
        seed: setup.seed,
        warmup,
        ticks,
        threads,
        shuffle: plan.shuffle,
        ordered: plan.orders.as_ref().map_or(&[], |orders| &orders.listed),
        sample,
    };
    files::print(&if json { files::to_json(&output) } else { text(&output) })
}

fn text(output: &Output<'_>) -> String {
    let Output { workload, backend, size, seed, warmup, ticks, sample, .. } = output;
    let stats: Vec<_> = sample.stats.iter().map(|(name, count)| format!("{count} {name}")).collect();
    let mut lines = vec![
        format!(
            "{workload} on {}: size {size}, seed {seed}, {warmup} untimed and {ticks} timed ticks",
            format!("{backend} {}", sample.version).trim_end_matches(" -")
        ),
        format!(
            "time      {}, after {} to build the world",
            time(sample.seconds),
            time(sample.build_seconds)
        ),
        format!(
            "tick      median {}, 99th percentile {}, worst {}",
            time(sample.tick_median_seconds),
            time(sample.tick_p99_seconds),
            time(sample.tick_worst_seconds),
        ),
        format!("memory    {}", megabytes(sample.peak_bytes)),
        format!("checksum  {}", sample.checksum),
        format!("stats     {}", stats.join(", ")),
    ];
    if let Some([first_ten, lowest, highest, mean, cpu_mean, cpu_peak]) =
        sample.rates.as_ref().map(Rates::cells)
    {
        lines.insert(
            3,
            format!("ticks/s   first ten {first_ten}, lowest {lowest}, highest {highest}, mean {mean}"),
        );
        lines.insert(4, format!("CPU       mean {cpu_mean}, peak {cpu_peak} of one core"));
    }
    if output.threads > 1 {
        lines.push(format!("threads   {}", output.threads));
    }
    if !output.ordered.is_empty() {
        lines.push(format!("ordered   {}", output.ordered.join(", ")));
    }
    if let Some(systems) = sample.systems.as_ref().filter(|systems| !systems.is_empty()) {
        let profiles = [Profile::new(systems, sample.outside_seconds)];
        let rows = Profile::parts(&profiles).into_iter().map(|part| {
            let seconds = profiles[0].seconds(|other| other == part);
            vec![profile::label(part.0), time(seconds), table::share(seconds, profiles[0].total())]
        });
        let table = Table::new(["system", "time", "share"], 1, rows);
        lines.push(format!("\n{}", table.to_text().trim_end()));
    }
    lines.join("\n") + "\n"
}
