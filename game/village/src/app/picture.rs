//! The `map` command: a picture of the world, drawn without a GPU.

use std::path::PathBuf;

use glam::{IVec2, Vec2};
use polyecs::prelude::*;
use polyecs_bench::{
    Failure, Setup, Workload,
    clap::{ArgMatches, Command},
    files,
};

use crate::{
    app::{cli::file_flag, workload::VillageGame},
    map::terrain::{Biome, Relief},
    model::{buildings::Building, sources::Source, space::Position, villagers::Villager},
};

/// The side of the picture.
const PIXELS: i32 = 1536;

type Colour = [u8; 3];

const OUTLINE: Colour = [0x20, 0x18, 0x10];
const VILLAGER: Colour = [0xFF, 0x2B, 0xD6];

fn ground_colour(biome: Biome) -> Colour {
    match biome {
        Biome::Water => [0x47, 0xB9, 0xFF],
        Biome::Beach => [0xFF, 0xFD, 0x9E],
        Biome::Plain => [0x55, 0xC9, 0x5A],
        Biome::Forest => [0x19, 0x85, 0x1E],
        Biome::Mountain => [0x8F, 0x8F, 0x8F],
        Biome::HighMountain => [0xFF, 0xFF, 0xFF],
    }
}

fn source_colour(source: Source) -> Colour {
    match source {
        Source::Tree => [0x08, 0x45, 0x12],
        Source::Rock => [0x48, 0x48, 0x50],
        Source::Deposit => [0xC0, 0x62, 0x20],
        Source::Deer => [0x7A, 0x45, 0x1C],
    }
}

fn building_colour(building: Building) -> Colour {
    match building {
        Building::Main => [0xE0, 0x20, 0x20],
        Building::Stockpile => [0xFF, 0xE0, 0x30],
        Building::Workplace(_) => [0xFF, 0x8C, 0x1A],
    }
}

/// Its numbers are checked as those of the program's `run` are.
pub fn command(program: &Command) -> Command {
    let run = program.find_subcommand("run").expect("the harness has `run`");
    let flag =
        |name: &str| run.get_arguments().find(|flag| flag.get_id() == name).expect("a flag of `run`").clone();
    Command::new("map").about("Draws the world to a PNG file").args([
        flag("size"),
        flag("seed"),
        flag("ticks").default_value("5400").help("Ticks to play first"),
        file_flag("out", "FILE.png", "The picture to write").required(true),
    ])
}

#[allow(unreachable_code, unused, reason = "the first backend draws, and there may be none")]
pub fn execute(game: &VillageGame, flags: &ArgMatches) -> Result<(), Failure> {
    let number = |name| *flags.get_one::<u64>(name).expect("has a default");
    let out = flags.get_one::<PathBuf>("out").expect("required");
    files::check_writable(out)?;
    let setup = Setup::new(number("size"), number("seed"));
    polyecs::for_each_backend!(B => return files::write_whole(out, &play_and_draw::<B>(game, &setup, number("ticks"))?));
    Err(Failure::input("no backend is compiled in; build with a backend's cargo feature, such as `hecs`"))
}

fn play_and_draw<B: Backend>(game: &VillageGame, setup: &Setup, ticks: u64) -> Result<Vec<u8>, Failure> {
    let (mut world, mut schedule) = (World::<B>::new(), Schedule::new());
    game.set_up(setup, &mut world, &mut schedule)?;
    for _ in 0..ticks {
        schedule.run(&mut world)?;
    }

    let mut picture = Picture::of_ground(&Relief::new(setup.seed), setup.size as f32);
    // Kind by kind, so that the picture does not depend on visit order.
    let sources = world.query::<(&Position, &Source)>();
    for kind in Source::ALL {
        for (position, _) in sources.iter().filter(|(_, source)| **source == kind) {
            picture.disc(position.0, 9.0, 0.0, source_colour(kind));
        }
    }
    let mut buildings: Vec<_> =
        world.query::<(&Position, &Building)>().iter().map(|(at, building)| (at.0, *building)).collect();
    buildings.sort_by(|(a, _), (b, _)| a.y.total_cmp(&b.y).then(a.x.total_cmp(&b.x)));
    for (position, building) in buildings {
        picture.disc(position, 50.0, 1.5, OUTLINE);
        picture.disc(position, 40.0, 1.0, building_colour(building));
    }
    for (radius, colour) in [(26.0, OUTLINE), (18.0, VILLAGER)] {
        world
            .query::<(&Position, &Villager)>()
            .for_each(|(position, _)| picture.disc(position.0, radius, 0.0, colour));
    }
    picture.encode().map_err(Failure::other)
}

struct Picture {
    pixels: Vec<Colour>,
    units_per_pixel: f32,
}

impl Picture {
    fn of_ground(relief: &Relief, side: f32) -> Self {
        let units_per_pixel = side / PIXELS as f32;
        let centres = (0..PIXELS * PIXELS)
            .map(|place| (IVec2::new(place % PIXELS, place / PIXELS).as_vec2() + 0.5) * units_per_pixel);
        Self { pixels: centres.map(|centre| ground_colour(relief.biome(centre))).collect(), units_per_pixel }
    }

    /// `radius` is in world units, and `least` in pixels.
    fn disc(&mut self, centre: Vec2, radius: f32, least: f32, colour: Colour) {
        let (centre, radius) = (centre / self.units_per_pixel, (radius / self.units_per_pixel).max(least));
        let first = (centre - radius).as_ivec2().max(IVec2::ZERO);
        let last = (centre + radius).as_ivec2().min(IVec2::splat(PIXELS - 1));
        for y in first.y..=last.y {
            for x in first.x..=last.x {
                if (IVec2::new(x, y).as_vec2() + 0.5).distance(centre) <= radius {
                    self.pixels[(y * PIXELS + x) as usize] = colour;
                }
            }
        }
    }

    fn encode(&self) -> Result<Vec<u8>, png::EncodingError> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, PIXELS as u32, PIXELS as u32);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(self.pixels.as_flattened())?;
        writer.finish()?;
        Ok(bytes)
    }
}
