use std::path::PathBuf;

use game_window::window::WINDOW;
use polyecs_bench::{
    Failure,
    clap::{Arg, ArgMatches, Command},
    files,
};
use village::{
    app::cli::{file_flag, read_scenario},
    model::space::Origin,
};

use crate::{
    camera::{Camera, MAX_ZOOM, START_ZOOM},
    game::{Beginning, start},
    gpu::{self, Gpu, screenshot::Canvas},
    ui,
};

/// Its flags are checked as those of `village run` are.
pub fn command() -> Command {
    let village = village::app::cli::command();
    let run = village.find_subcommand("run").expect("the village has `run`");
    let flag =
        |name: &str| run.get_arguments().find(|flag| flag.get_id() == name).expect("a flag of `run`").clone();
    let zoom = |text: &str| {
        let zoom = text.trim().parse::<f32>().ok().filter(|zoom| (0.0..=MAX_ZOOM).contains(zoom));
        zoom.ok_or_else(|| format!("expected a number from 0 to {MAX_ZOOM}"))
    };
    Command::new("village-viewer")
        .about("Shows the village, and moves it from one ECS library to another while it runs")
        .args(["backend", "size", "seed", "scenario", "load"].map(flag))
        .arg(flag("ticks").default_value("0").help("Ticks to play before the first frame"))
        .arg(
            Arg::new("zoom")
                .long("zoom")
                .value_name("Z")
                .value_parser(zoom)
                .help("Pixels per unit; 0 shows the whole world"),
        )
        .arg(file_flag("screenshot", "FILE.png", "Draw one frame to a file, without a display"))
}

pub fn execute(flags: &ArgMatches) -> Result<(), Failure> {
    let number = |name| *flags.get_one::<u64>(name).expect("has a default");
    let path = |name| flags.get_one::<PathBuf>(name);
    // Before the world is made and played, which can take a while.
    let screenshot = match path("screenshot") {
        Some(file) => {
            village::app::cli::check_distinct(file, [path("load"), path("scenario")])?;
            files::check_writable(file)?;
            Some((file, Gpu::without_display().map_err(gpu::unavailable)?))
        }
        None => None,
    };

    let scenario = path("scenario").map(|file| read_scenario(file)).transpose()?.unwrap_or_default();
    let beginning = match path("load") {
        Some(file) => Beginning::File(file),
        None => Beginning::New(Origin { side: number("size") as u32, seed: number("seed") }, &scenario),
    };
    let mut game = start(flags.get_one::<&str>("backend").expect("has a default"), beginning)?;
    for _ in 0..number("ticks") {
        game.tick(&mut |_, _| {})?;
    }

    let zoom = flags.get_one("zoom").copied().unwrap_or(START_ZOOM);
    let camera = Camera::new(game.home(), zoom, WINDOW, game.origin().side);
    match screenshot {
        Some((file, gpu)) => {
            files::write_whole(file, &Canvas::new(&gpu, WINDOW.as_uvec2()).draw(&mut *game, &camera)?.png()?)
        }
        None => ui::run(game, camera, path("scenario"), path("load")),
    }
}
