use std::path::PathBuf;

use game_window::{gpu::Gpu, window::WINDOW};
use polyecs_bench::{
    Failure,
    clap::{Arg, ArgAction, ArgMatches, Command, value_parser},
    files,
};
use shooter::{
    Shooter, play,
    rules::{Battle, pilot::Pilot},
};

use crate::{gpu::Canvas, round::Round, ui};

/// Its numbers are checked as those of `shooter run` are.
pub fn command() -> Command {
    let shooter = polyecs_bench::command::<Shooter>();
    let run = shooter.find_subcommand("run").expect("the shooter has `run`");
    let flag =
        |name: &str| run.get_arguments().find(|flag| flag.get_id() == name).expect("a flag of `run`").clone();
    let backends = play::backends();
    Command::new("shooter-viewer")
        .about("Lets you play the shooter, on the ECS library of your choice")
        .arg(
            Arg::new("backend")
                .long("backend")
                .value_name("NAME")
                .default_value(backends[0])
                .value_parser(backends)
                .ignore_case(true)
                .help("What the game runs on"),
        )
        .arg(flag("size").help("The number of enemies"))
        .arg(flag("seed"))
        .arg(Arg::new("demo").long("demo").action(ArgAction::SetTrue).help("Let the scripted pilot fly"))
        .arg(
            flag("ticks")
                .default_value("0")
                .requires("screenshot")
                .help("Ticks to play before the screenshot"),
        )
        .arg(
            Arg::new("screenshot")
                .long("screenshot")
                .value_name("FILE.png")
                .value_parser(value_parser!(PathBuf))
                .help("Draw one frame of the scripted pilot's game to a file, without a display"),
        )
}

pub fn execute(flags: &ArgMatches) -> Result<(), Failure> {
    let number = |name| *flags.get_one::<u64>(name).expect("has a default");
    let typed = flags.get_one::<String>("backend").expect("has a default");
    let backend = play::backends().into_iter().find(|name| name.eq_ignore_ascii_case(typed));
    let (backend, battle) =
        (backend.expect("clap has checked it"), Battle::new(number("size") as u32, number("seed")));

    let Some(file) = flags.get_one::<PathBuf>("screenshot") else {
        return ui::run(
            backend,
            battle,
            if flags.get_flag("demo") { Pilot::Scripted } else { Pilot::Player },
        );
    };
    files::check_writable(file)?;
    let mut canvas = Canvas::new(&Gpu::without_display()?, WINDOW.as_uvec2());
    let mut round = Round::start(backend, battle, Pilot::Scripted)?;
    round.watch(number("ticks"))?;
    files::write_whole(file, &canvas.draw(&round).png()?)
}
