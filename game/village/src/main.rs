//! The village: the game of Petr Kotáb's thesis, written once for every backend.

#![forbid(unsafe_code)]

mod behaviour;
mod behaviour_tree;
mod census;
mod checksum;
mod construction;
mod deer;
mod generation;
mod harvest;
mod health;
mod hunger;
mod identity;
mod index;
mod items;
mod map;
mod movement;
mod pathfinding;
mod random;
mod terrain;
#[cfg(test)]
mod tests;
mod time;
mod villagers;
mod workload;
mod workplaces;

use std::process::ExitCode;

use polyecs_bench::Failure;

use crate::workload::VillageGame;

fn main() -> ExitCode {
    let matches = map::add_to(polyecs_bench::command::<VillageGame>()).get_matches();
    let outcome = match matches.subcommand() {
        Some(("map", flags)) => map::execute(flags),
        _ => polyecs_bench::execute(&VillageGame, &matches),
    };
    outcome.map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}
