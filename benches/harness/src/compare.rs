//! The `compare` command.

use std::path::PathBuf;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::{
    Failure, Setup, Workload, divergence, files,
    machine::Machine,
    rates::Rates,
    report,
    results::{Crash, Divergence, FORMAT, Results, Row, SystemTime},
    run::warn_if_unoptimised,
    session::{Plan, Sample},
    statistics, table,
    worker::{self, Order},
};

const JSON_FILE: &str = "results.json";
const CSV_FILE: &str = "results.csv";

pub struct Options {
    pub backends: Vec<&'static str>,
    pub sizes: Vec<u64>,
    pub samples: u64,
    /// Its size is not used.
    pub plan: Plan,
    pub out: Option<PathBuf>,
    pub json: bool,
}

/// All that is known about one backend at one size.
struct Series {
    backend: &'static str,
    size: u64,
    samples: Vec<Sample>,
    profile: Vec<SystemTime>,
    crash: Option<Failure>,
}

pub fn execute<W: Workload>(workload: &W, options: &Options) -> Result<(), Failure> {
    if let Some(folder) = &options.out {
        files::prepare_folder(folder, &[JSON_FILE, CSV_FILE, report::FILE])?;
    }
    warn_if_unoptimised();

    let Plan { setup, warmup, ticks, shuffle, .. } = options.plan;
    let mut results = Results {
        format: FORMAT,
        workload: W::NAME.to_owned(),
        machine: Machine::this(),
        seed: setup.seed,
        warmup,
        ticks,
        shuffle,
        debug_build: cfg!(debug_assertions),
        results: Vec::new(),
        divergences: Vec::new(),
        failures: Vec::new(),
    };
    // Hidden unless standard error is a terminal.
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {msg}").expect("a valid template");
    let progress = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
    let all = sample(options, &progress)?;

    for &size in &options.sizes {
        progress.set_message(format!("checking size {size}"));
        let finished: Vec<_> =
            all.iter().filter(|series| series.size == size && series.crash.is_none()).collect();
        results.divergences.extend(divergences(workload, &finished, &options.plan)?);
    }
    drop(progress);
    for series in all {
        match &series.crash {
            Some(failure) => results.failures.push(Crash {
                backend: series.backend.to_owned(),
                size: series.size,
                message: failure.to_string(),
            }),
            None => results.results.push(summarise(series)),
        }
    }

    let json = files::to_json(&results);
    let printed =
        files::print(&if options.json { json.clone() } else { table::text(&results, options.plan.profile) });
    if let Some(folder) = &options.out {
        files::write_together(&[
            (&folder.join(JSON_FILE), json.as_bytes()),
            (&folder.join(CSV_FILE), &report::csv(&results)),
            (&folder.join(report::FILE), report::html(&[&results]).as_bytes()),
        ])?;
    }
    printed?;

    let problems: Vec<_> = options.sizes.iter().flat_map(|size| results.problems(*size)).collect();
    if problems.is_empty() { Ok(()) } else { Err(Failure::other(problems.join("\n       "))) }
}

/// Takes one sample of each backend per round, so that a slow spell of the machine hits them alike.
fn sample(options: &Options, progress: &ProgressBar) -> Result<Vec<Series>, Failure> {
    // Timing systems costs a little, so it has a round of its own.
    let rounds = options.samples + u64::from(options.plan.profile || options.out.is_some());
    progress.set_length(rounds * (options.sizes.len() * options.backends.len()) as u64);

    let pairs =
        options.sizes.iter().flat_map(|&size| options.backends.iter().map(move |&backend| (backend, size)));
    let mut all: Vec<_> = pairs
        .map(|(backend, size)| Series {
            backend,
            size,
            samples: Vec::new(),
            profile: Vec::new(),
            crash: None,
        })
        .collect();
    for round in 0..rounds {
        for of_size in all.chunks_mut(options.backends.len()) {
            // No backend is always first.
            let (later, sooner) = of_size.split_at_mut(round as usize % options.backends.len());
            for series in sooner.iter_mut().chain(later) {
                progress.set_message(format!("{} at size {}", series.backend, series.size));
                series.extend(round == options.samples)?;
                progress.inc(1);
            }
        }
    }
    Ok(all)
}

impl Series {
    fn extend(&mut self, profile: bool) -> Result<(), Failure> {
        if self.crash.is_some() {
            return Ok(());
        }
        match worker::request(&Order { backend: self.backend.to_owned(), size: self.size, profile }) {
            Ok(sample) if profile => self.profile = sample.systems.unwrap_or_default(),
            Ok(sample) => self.samples.push(sample),
            Err(failure) if failure.is_input() => return Err(failure),
            Err(failure) => self.crash = Some(failure),
        }
        Ok(())
    }
}

/// Compares every sample with the first backend's first.
fn divergences<W: Workload>(
    workload: &W,
    of_size: &[&Series],
    plan: &Plan,
) -> Result<Vec<Divergence>, Failure> {
    let Some(reference) = of_size.first() else { return Ok(Vec::new()) };
    let differs = |series: &&&Series| {
        series.samples.iter().any(|sample| sample.checksum != reference.samples[0].checksum)
    };
    let locate = |series: &&Series| {
        let backends = [reference.backend, series.backend];
        let plan = Plan { setup: Setup { size: series.size, ..plan.setup }, ..*plan };
        let tick = divergence::first_tick(workload, backends, &plan)?;
        Ok(Divergence { size: series.size, backends: backends.map(String::from), tick })
    };
    of_size.iter().filter(differs).map(locate).collect()
}

fn summarise(series: Series) -> Row {
    let Series { backend, size, samples, profile, .. } = series;
    let sorted = |field: fn(&Sample) -> f64| {
        let mut values: Vec<_> = samples.iter().map(field).collect();
        values.sort_by(f64::total_cmp);
        values
    };
    let median = |field| statistics::median(&sorted(field));
    let interval = statistics::median_interval(&sorted(|sample| sample.seconds));
    Row {
        backend: backend.to_owned(),
        version: samples[0].version.clone(),
        size,
        checksum: samples[0].checksum.clone(),
        median_seconds: median(|sample| sample.seconds),
        low_seconds: interval.low,
        high_seconds: interval.high,
        peak_bytes: samples.iter().map(|sample| sample.peak_bytes).max().unwrap_or(0),
        confidence: interval.confidence,
        sample_seconds: samples.iter().map(|sample| sample.seconds).collect(),
        entities: samples[0].entities,
        build_seconds: median(|sample| sample.build_seconds),
        tick_median_seconds: median(|sample| sample.tick_median_seconds),
        tick_p99_seconds: median(|sample| sample.tick_p99_seconds),
        tick_worst_seconds: statistics::percentile(&sorted(|sample| sample.tick_worst_seconds), 100),
        rates: Rates::median(&samples.iter().filter_map(|sample| sample.rates).collect::<Vec<_>>()),
        stats: samples[0].stats.clone(),
        systems: profile,
    }
}
