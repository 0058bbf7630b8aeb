use std::{num::NonZeroU64, path::PathBuf, process::ExitCode};

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};

use crate::{
    Failure, Setup, Workload, compare,
    game::{self, Plan, SHUFFLER},
    order::{OUTSIDE, Orders},
    report,
    results::MAX_ROUNDS,
    run, threads, worker,
};

/// Each tick's time is kept, at eight bytes.
const MAX_TICKS: u64 = 10_000_000;

/// The whole of a program's `main`: parses the command line and runs the command.
pub fn main<W: Workload>(workload: W) -> ExitCode {
    execute(&workload, &command::<W>().get_matches()).map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}

/// The command line of [`main`], for a program that adds commands or flags of its own.
pub fn command<W: Workload>() -> Command {
    let number = |name: &'static str, default: u64, help: &'static str| {
        Arg::new(name)
            .long(name)
            .value_name("N")
            .allow_negative_numbers(true)
            .default_value(default.to_string())
            .help(help)
    };
    let switch = |name: &'static str, help: &'static str| {
        Arg::new(name).long(name).action(ArgAction::SetTrue).help(help)
    };
    let out = |help: &'static str| {
        Arg::new("out").long("out").value_name("DIR").value_parser(value_parser!(PathBuf)).help(help)
    };

    let size = number("size", W::SIZE, "Size of the world").value_parser(parse_size::<W>);
    let common = |fewest_ticks: u64| {
        [
            number("seed", 0, "Seed of the world").value_parser(whole_number(0, u64::MAX)),
            number("warmup", W::WARMUP, "Ticks before the clock starts")
                .value_parser(whole_number(0, MAX_TICKS)),
            number("ticks", W::TICKS, "Timed ticks").value_parser(whole_number(fewest_ticks, MAX_TICKS)),
            Arg::new("shuffle")
                .long("shuffle")
                .value_name("SEED")
                .num_args(0..=1)
                .default_missing_value("0")
                .allow_negative_numbers(true)
                .value_parser(whole_number(0, u64::MAX))
                .help("Shuffle the visit order of the `naive` backend, to expose a dependence on it"),
            Arg::new("ordered")
                .long("ordered")
                .value_name("SYSTEM")
                .value_delimiter(',')
                .action(ArgAction::Append)
                .value_parser(|name: &str| Ok::<_, String>(name.trim().to_owned()))
                .help(format!("Run these systems, between commas, in the order of spawning; `{OUTSIDE}` is all other code")),
            number("threads", 1, "Threads for `parallel` loops, and for systems that can run at once")
                .value_parser(whole_number(1, threads::MAX)),
            switch("profile", "Also time each system"),
            switch("json", "Print one JSON object instead of text"),
        ]
    };
    let compiled = game::backends::<W>();
    let backend =
        |name: &'static str| Arg::new(name).long(name).value_name("NAME").value_parser(parse_backend::<W>);

    let run = Command::new("run")
        .about("Plays the game once on one backend")
        .arg(
            backend("backend")
                .default_value(compiled.first().copied().unwrap_or("hecs"))
                .help(format!("One of: {}", compiled.join(", "))),
        )
        .arg(size.clone())
        .args(common(0));
    let compare = Command::new("compare")
        .about("Plays the game on every backend, checks that all agree, and ranks them")
        .arg(
            backend("backends")
                .value_delimiter(',')
                .action(ArgAction::Append)
                .help(format!("Backends, between commas [default: {}]", compiled.join(","))),
        )
        .arg(size.value_delimiter(',').action(ArgAction::Append).help("Sizes of the world, between commas"))
        .arg(
            Arg::new("samples")
                .long("samples")
                .value_name("N")
                .allow_negative_numbers(true)
                .value_parser(whole_number(1, MAX_ROUNDS as u64))
                .help("Runs of each backend at each size [default: as many as fit in 15 s, and at least 9]"),
        )
        .args(common(1))
        .arg(
            switch(
                "fix-order",
                "Find the systems that depend on visit order, and run those in one order on every backend",
            )
            .conflicts_with("ordered"),
        )
        .arg(
            Arg::new("rollback")
                .long("rollback")
                .value_name("N")
                .allow_negative_numbers(true)
                .value_parser(whole_number(1, MAX_TICKS))
                .help("First check that the game is the same if every N ticks are played twice, with a restore between"),
        )
        .arg(switch("unverified", "Rank although the checksums differ, and say so"))
        .arg(out("Write results.json, results.csv and report.html here"))
        .arg(Arg::new(worker::FLAG).long(worker::FLAG).hide(true));
    let report = Command::new("report")
        .about("Makes one report from saved results, which may come from several machines")
        .arg(
            Arg::new("results")
                .value_name("RESULTS.json")
                .num_args(1..)
                .required(true)
                .value_parser(value_parser!(PathBuf))
                .help("Files saved by `compare`"),
        )
        .arg(out("Write report.html here").required(true));

    Command::new(W::NAME)
        .about("Measures ECS libraries on one game")
        .subcommand_required(true)
        .arg_required_else_help(true)
        .subcommands([run, compare, report])
}

/// Runs `run`, `compare` or `report`, from matches of [`command`].
///
/// `compare` starts this program again for each sample, with the same arguments and one more. So
/// `workload` may depend on flags that the program has added.
///
/// # Errors
///
/// If the command fails, or is not one of the three.
pub fn execute<W: Workload>(workload: &W, matches: &ArgMatches) -> Result<(), Failure> {
    match matches.subcommand() {
        Some(("run", flags)) => {
            check_shuffle::<W>(flags, &[one(flags, "backend")])?;
            let play = || run::execute(workload, one(flags, "backend"), &plan(flags), flags.get_flag("json"));
            threads::with(one(flags, "threads"), play)
        }
        Some(("compare", flags)) => match flags.get_one::<String>(worker::FLAG) {
            Some(request) => {
                threads::with(one(flags, "threads"), || worker::serve(workload, request, plan(flags)))
            }
            None => compare::execute::<W>(&compare_options::<W>(flags)?),
        },
        Some(("report", flags)) => {
            report::execute(&all::<PathBuf>(flags, "results"), &one::<PathBuf>(flags, "out"))
        }
        _ => Err(Failure::input("expected one of the commands `run`, `compare` and `report`")),
    }
}

fn plan(flags: &ArgMatches) -> Plan {
    Plan {
        setup: Setup::new(one(flags, "size"), one(flags, "seed")),
        warmup: one(flags, "warmup"),
        ticks: one(flags, "ticks"),
        profile: flags.get_flag("profile"),
        shuffle: flags.get_one("shuffle").copied(),
        orders: Orders::only(&all(flags, "ordered")),
        threads: one(flags, "threads"),
    }
}

fn check_shuffle<W: Workload>(flags: &ArgMatches, backends: &[&str]) -> Result<(), Failure> {
    if !flags.contains_id("shuffle") || backends.contains(&SHUFFLER) {
        return Ok(());
    }
    let remedy = parse_backend::<W>(SHUFFLER).err().unwrap_or_else(|| "choose it".to_owned());
    Err(Failure::input(format!("`--shuffle` needs the backend `{SHUFFLER}`: {remedy}")))
}

fn compare_options<W: Workload>(flags: &ArgMatches) -> Result<compare::Options, Failure> {
    let backends = if flags.contains_id("backends") { all(flags, "backends") } else { game::backends::<W>() };
    if backends.is_empty() {
        return Err(Failure::input(
            "no backend is compiled in; build with a backend's cargo feature, such as `hecs`",
        ));
    }
    check_shuffle::<W>(flags, &backends)?;
    Ok(compare::Options {
        backends,
        sizes: all(flags, "size"),
        samples: flags.get_one("samples").copied(),
        plan: plan(flags),
        fix_order: flags.get_flag("fix-order"),
        rollback: flags.get_one("rollback").copied().and_then(NonZeroU64::new),
        unverified: flags.get_flag("unverified"),
        out: flags.get_one("out").cloned(),
        json: flags.get_flag("json"),
    })
}

fn one<T: Clone + Send + Sync + 'static>(flags: &ArgMatches, name: &str) -> T {
    flags.get_one::<T>(name).expect("required, or has a default").clone()
}

/// The values in order, each once.
fn all<T: Clone + PartialEq + Send + Sync + 'static>(flags: &ArgMatches, name: &str) -> Vec<T> {
    let mut values = Vec::new();
    for value in flags.get_many::<T>(name).into_iter().flatten() {
        if !values.contains(value) {
            values.push(value.clone());
        }
    }
    values
}

fn whole_number(low: u64, high: u64) -> impl Fn(&str) -> Result<u64, String> + Clone {
    move |text| {
        let number = text.trim().parse().ok().filter(|number| (low..=high).contains(number));
        number.ok_or_else(|| format!("expected a whole number from {low} to {high}"))
    }
}

fn parse_size<W: Workload>(text: &str) -> Result<u64, String> {
    match text.trim().parse() {
        Ok(size) => W::check_size(size).map(|()| size),
        // The workload's words for a size that is too large say which are valid.
        Err(_) => Err(W::check_size(u64::MAX).err().unwrap_or_else(|| "expected a whole number".to_owned())),
    }
}

fn parse_backend<W: Workload>(text: &str) -> Result<&'static str, String> {
    let (name, compiled) = (text.trim(), game::backends::<W>());
    if let Some(backend) = compiled.iter().find(|backend| **backend == name) {
        return Ok(backend);
    }
    let choices = if compiled.is_empty() { "none".to_owned() } else { compiled.join(", ") };
    Err(match crate::design::lookup(name).is_some() {
        true => format!("it is not compiled in; build with `--features {name}` (compiled in: {choices})"),
        false => format!("there is no such backend (compiled in: {choices})"),
    })
}
