//! The `compare` command.

mod replay;
mod rounds;

use std::{collections::BTreeMap, num::NonZeroU64, path::PathBuf};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use self::rounds::Series;
use crate::{
    Failure, Workload,
    divergence::{Parting, Rivals},
    failure::note,
    files,
    game::Plan,
    machine::Machine,
    order::{
        Orders,
        search::{self, Finding},
    },
    report,
    results::{Cause, Crash, Divergence, FORMAT, Results},
    run::warn_if_unoptimised,
    table,
    worker::{self, Job, Request},
};

const JSON_FILE: &str = "results.json";
const CSV_FILE: &str = "results.csv";

pub struct Options {
    pub backends: Vec<&'static str>,
    pub sizes: Vec<u64>,
    pub samples: Option<u64>,
    /// Its size is not used.
    pub plan: Plan,
    pub fix_order: bool,
    pub rollback: Option<NonZeroU64>,
    pub unverified: bool,
    pub out: Option<PathBuf>,
    pub json: bool,
}

pub fn execute<W: Workload>(options: &Options) -> Result<(), Failure> {
    if let Some(folder) = &options.out {
        files::prepare_folder(folder, &[JSON_FILE, CSV_FILE, report::FILE])?;
    }
    warn_if_unoptimised();
    let results = measure::<W>(options)?;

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
    if results.failures.is_empty() && (results.verified || options.unverified) {
        problems.iter().for_each(|problem| note(format_args!("warning: {problem}")));
        return Ok(());
    }
    Err(Failure::other(problems.into_iter().chain(results.advice()).collect::<Vec<_>>().join("\n       ")))
}

fn measure<W: Workload>(options: &Options) -> Result<Results, Failure> {
    let Plan { setup, warmup, ticks, shuffle, threads, .. } = options.plan;
    let mut results = Results {
        format: FORMAT,
        workload: W::NAME.to_owned(),
        machine: Machine::this(),
        seed: setup.seed,
        warmup,
        ticks,
        threads,
        shuffle,
        debug_build: cfg!(debug_assertions),
        verified: false,
        allow_unverified: options.unverified,
        fix_order: options.fix_order,
        ordered: options.plan.orders.iter().flat_map(|orders| orders.listed.clone()).collect(),
        exclusive: Vec::new(),
        results: Vec::new(),
        divergences: Vec::new(),
        failures: Vec::new(),
    };
    // Hidden unless standard error is a terminal.
    let style = ProgressStyle::with_template("{spinner} {elapsed} {msg}").expect("a valid template");
    let progress = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);

    let causes =
        if options.fix_order { fix_order::<W>(options, &mut results, &progress)? } else { BTreeMap::new() };
    let orders = Orders::only(&results.ordered);
    let mut all = Series::all(options);
    if let Some(ticks) = options.rollback {
        replay::check::<W>(&mut all, ticks, orders.as_ref(), &progress)?;
    }
    rounds::play(&mut all, options, orders.as_ref(), &progress)?;

    for &size in &options.sizes {
        progress.set_message(format!("checking size {size}"));
        // Where order is not the cause, it is taken out of the search for the one that is.
        let orders = if causes.contains_key(&size) { Some(Orders::all()) } else { orders.clone() };
        for backends in rounds::disagreements(&all, size) {
            let has_baseline = backends.iter().any(|backend| W::BASELINES.contains(backend));
            let fallback = if has_baseline { Cause::Baseline } else { Cause::Chance };
            let cause = options.fix_order.then(|| causes.get(&size).copied().unwrap_or(fallback));
            let backends = backends.map(String::from);
            let rivals = Rivals { backends: backends.clone(), rollback: None };
            let Parting { tick, system, difference } =
                locate(size, rivals, orders.as_ref(), has_baseline).unwrap_or_default();
            results.divergences.push(Divergence { size, backends, tick, system, difference, cause });
        }
    }
    for Series { backend, size, outcome } in all {
        match outcome {
            Ok(samples) => results.results.push(samples.summary(backend, size)),
            Err(failure) => results.failures.push(Crash {
                backend: backend.to_owned(),
                size,
                message: failure.to_string(),
            }),
        }
    }
    results.conclude();
    Ok(results)
}

/// Notes the systems to order in the results, and gives the sizes at which that cannot help.
fn fix_order<W: Workload>(
    options: &Options,
    results: &mut Results,
    progress: &ProgressBar,
) -> Result<BTreeMap<u64, Cause>, Failure> {
    let backends: Vec<_> =
        options.backends.iter().copied().filter(|name| !W::BASELINES.contains(name)).collect();
    let (mut causes, mut games) = (BTreeMap::new(), 0);
    for &size in &options.sizes {
        let mut play = |backend: &str, orders| {
            games += 1;
            progress.set_message(format!(
                "looking for systems that depend on order: game {games}, at size {size}"
            ));
            match worker::ask(&Request { size, orders, job: Job::Try { backend: backend.to_owned() } }) {
                Err(failure) if failure.is_input() => Err(failure),
                outcome => Ok(outcome.ok()),
            }
        };
        match search::search(&backends, &mut play)? {
            Finding::NotOrder(cause) => _ = causes.insert(size, cause),
            Finding::Systems(mut systems) => {
                systems.retain(|(name, _)| !results.ordered.contains(name));
                results.ordered.extend(systems.iter().map(|(name, _)| name.clone()));
                results.exclusive.extend(systems.into_iter().filter(|system| system.1).map(|(name, _)| name));
            }
        }
    }
    Ok(causes)
}

/// As much as can be found. A workload's own checksum may not work in the middle of a tick, and a baseline has no systems.
fn locate(
    size: u64,
    rivals: Rivals,
    orders: Option<&Orders>,
    has_baseline: bool,
) -> Result<Parting, Failure> {
    let ask = |job| worker::ask::<Parting>(&Request { size, orders: orders.cloned(), job });
    let by_tick = ask(Job::FindTick { rivals: rivals.clone() })?;
    let tick = by_tick.tick.and_then(NonZeroU64::new).filter(|_| !has_baseline);
    let by_system = tick.and_then(|tick| ask(Job::FindSystem { rivals, tick }).ok());
    Ok(by_system.filter(|parting| parting.system.is_some()).unwrap_or(by_tick))
}
