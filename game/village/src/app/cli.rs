//! What the village adds to the harness's command line.

use std::{
    fs,
    path::{Path, PathBuf},
};

use polyecs_bench::{
    Failure,
    clap::{Arg, ArgMatches, Command, value_parser},
    files,
};

use crate::{
    app::{picture, workload::VillageGame},
    model::scenario::{self, Scenario},
};

pub fn file_flag(name: &'static str, value: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).value_name(value).value_parser(value_parser!(PathBuf)).help(help)
}

pub fn command() -> Command {
    let with_scenario = |command: Command| {
        command.arg(file_flag(
            "scenario",
            "FILE.toml",
            "Edited rules; `village scenario` prints the built-in ones",
        ))
    };
    let with_files = |run: Command| {
        run.args([
            file_flag(
                "save",
                "FILE",
                "Write a snapshot after the last tick: text if it ends in .ron or .txt",
            ),
            file_flag("load", "FILE", "Start from a snapshot, with its size, seed and rules")
                .conflicts_with_all(["size", "seed", "scenario"]),
            file_flag("events", "FILE", "Write the messages published, as JSON Lines"),
        ])
    };
    let program = polyecs_bench::command::<VillageGame>();
    let map = with_scenario(picture::command(&program));
    program
        .mut_subcommands(|command| match command.get_name() {
            "run" => with_files(with_scenario(command)),
            "compare" => with_scenario(command),
            _ => command,
        })
        .subcommands([map, Command::new("scenario").about("Prints the built-in rules, as TOML to edit")])
}

pub fn execute(matches: &ArgMatches) -> Result<(), Failure> {
    let (command, flags) = matches.subcommand().expect("a command is required");
    let path = |name| flags.try_get_one::<PathBuf>(name).ok().flatten().cloned();
    let (scenario, load, save, events) = (path("scenario"), path("load"), path("save"), path("events"));

    // A run may save over the snapshot that it loaded, and nothing else over anything.
    for (output, others) in
        [(&save, [&scenario, &events]), (&events, [&scenario, &load]), (&path("out"), [&scenario, &None])]
    {
        output.iter().try_for_each(|output| check_distinct(output, others.map(Option::as_ref)))?;
    }
    [&save, &events].into_iter().flatten().try_for_each(|output| files::check_writable(output))?;
    if let Some(path) = &scenario
        && command == "compare"
        && fs::metadata(path).is_ok_and(|metadata| !metadata.is_file())
    {
        let reason = "`compare` reads its scenario once per sample, so it must be an ordinary file";
        return Err(Failure::input(format!("cannot read {}: {reason}", path.display())));
    }

    let scenario = scenario.as_deref().map(read_scenario).transpose()?.unwrap_or_default();
    let game = VillageGame { scenario, load, save, events };
    match command {
        "scenario" => files::print(scenario::BUILT_IN),
        "map" => picture::execute(&game, flags),
        _ => polyecs_bench::execute(&game, matches),
    }
}

pub fn read_scenario(path: &Path) -> Result<Scenario, Failure> {
    /// Each save holds the text.
    const MAX_BYTES: usize = 1 << 20;

    let text = files::read_text(path)?;
    if text.len() > MAX_BYTES {
        return Err(Failure::input(format!("cannot read {}: a scenario is at most 1 MiB", path.display())));
    }
    let scenario = Scenario::edited(&path.display().to_string(), &text).map_err(Failure::input)?;
    scenario.warnings().iter().for_each(|warning| eprintln!("warning: {warning}"));
    Ok(scenario)
}

/// Refuses an output file that is also one of the command's other files.
pub fn check_distinct(output: &Path, others: [Option<&PathBuf>; 2]) -> Result<(), Failure> {
    match others.into_iter().flatten().any(|other| files::would_replace(output, other)) {
        true => Err(Failure::input(format!("{} is named twice, and would be overwritten", output.display()))),
        false => Ok(()),
    }
}
