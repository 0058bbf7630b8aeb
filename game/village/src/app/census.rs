use polyecs::prelude::*;
use polyecs_bench::Stats;

use crate::{
    map::terrain::Terrain,
    model::{
        buildings::{Building, Village},
        items::Trade,
        neighbours::Dealings,
        sources::Source,
        space::{Mover, Position},
        villagers::{Starved, Villager},
    },
};

pub fn take<B: Backend>(world: &World<B>) -> Stats {
    let (sources, buildings) = (world.query::<&Source>(), world.query::<&Building>());
    let count = |kind| sources.iter().filter(|source| **source == kind).count();
    let counts = [
        ("entities", world.len()),
        ("trees", count(Source::Tree)),
        ("rocks", count(Source::Rock)),
        ("deposits", count(Source::Deposit)),
        ("deer", count(Source::Deer)),
        ("villages", world.query::<&Village>().len()),
        ("buildings", buildings.len()),
        (
            "smithies",
            buildings.iter().filter(|building| **building == Building::Workplace(Trade::IronMiner)).count(),
        ),
        ("villagers", world.query::<&Villager>().len()),
        ("starved", world.resource::<Starved>().map_or(0, |starved| starved.0 as usize)),
        ("on_water", on_water(world)),
        ("trades", world.resource::<Dealings>().map_or(0, |dealings| dealings.trades as usize)),
        ("raids", world.resource::<Dealings>().map_or(0, |dealings| dealings.raids as usize)),
    ];
    counts.map(|(name, count)| (name, count as u64)).into()
}

/// People and deer whose nearest node is water.
pub fn on_water<B: Backend>(world: &World<B>) -> usize {
    let Ok(terrain) = world.resource::<Terrain>() else { return 0 };
    world
        .query::<(&Position, &Mover)>()
        .iter()
        .filter(|(position, _)| !terrain.biome(position.0).is_walkable())
        .count()
}
