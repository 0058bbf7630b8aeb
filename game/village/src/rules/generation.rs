//! Makes a new world from a seed.

use glam::{IVec2, Vec2};
use polyecs::{prelude::*, scenario::ScenarioError};
use rayon::prelude::*;

use crate::{
    map::{
        index::{Entry, Indexes},
        terrain::{Biome, Relief, Terrain, position_of},
    },
    model::{
        buildings::Village,
        events::Died,
        identity::NextId,
        neighbours::Dealings,
        random::{Purpose, Random},
        scenario::{Rules, Scenario},
        sources::Source,
        space::{CELL, Origin, Position, TILE},
        time::Clock,
        villagers::Starved,
    },
    rules::{deer, orders::Order},
};

/// A tile that is all water or peaks goes without.
const VILLAGE_DRAWS: usize = 1000;

/// What grows in a biome, and its chance per unit of area.
fn growth(biome: Biome, rules: &Rules) -> Option<(Source, f32)> {
    let source = Source::ALL.into_iter().find(|source| source.biome() == biome)?;
    Some((source, rules.sources[source].density.0))
}

pub struct Placed {
    pub source: Source,
    pub position: Vec2,
    pub random: Random,
}

pub fn generate<B: Backend>(
    world: &mut World<B>,
    origin: Origin,
    scenario: &Scenario,
) -> Result<(), ScenarioError> {
    let (Origin { side, seed }, rules) = (origin, &scenario.rules);
    scenario.check_fits(side)?;
    let relief = Relief::new(seed);
    let terrain = Terrain::generate(side, &relief);
    let rows = (0..terrain.nodes().y).into_par_iter();
    let sources = rows.flat_map_iter(|y| (0..terrain.nodes().x).map(move |x| IVec2::new(x, y)));
    let sources = sources.filter_map(|node| roll(node, &terrain, &relief, seed, rules)).collect();

    let tiles = side / TILE;
    let villages = (0..tiles * tiles * rules.world.villages_per_tile.0).filter_map(|number| {
        let (mut random, tile) =
            (Random::new(seed, Purpose::Village, number.into()), number % (tiles * tiles));
        let corner = Vec2::new((tile % tiles) as f32, (tile / tiles) as f32);
        let mut draws = (0..VILLAGE_DRAWS).map(|_| (corner + random.in_unit_square()) * TILE as f32);
        Some((draws.find(|spot| terrain.biome(*spot).is_buildable())?, random))
    });
    let villages = villages.collect();
    populate(world, origin, scenario, terrain, sources, villages);
    Ok(())
}

/// One roll per cell, at a random spot in it. The chance is that of the spot's exact height, and the
/// kind that of its nearest node.
fn roll(node: IVec2, terrain: &Terrain, relief: &Relief, seed: u64, rules: &Rules) -> Option<Placed> {
    let mut random = Random::new(seed, Purpose::Resource, (node.y as u64) << 32 | node.x as u64);
    let needed_density = random.fraction() / (CELL * CELL);
    // This spares most cells the noise.
    if Source::ALL.iter().all(|source| needed_density >= rules.sources[*source].density.0) {
        return None;
    }
    let position = position_of(node) + (random.in_unit_square() - 0.5) * CELL;
    let (source, _) = growth(terrain.biome(position), rules).filter(|(_, density)| *density > 0.0)?;
    let (_, density) = growth(relief.biome(position), rules)?;
    (needed_density < density).then_some(Placed { source, position, random })
}

pub fn populate<B: Backend>(
    world: &mut World<B>,
    origin: Origin,
    scenario: &Scenario,
    terrain: Terrain,
    sources: Vec<Placed>,
    villages: Vec<(Vec2, Random)>,
) {
    let (mut next_id, mut indexes) = (NextId::default(), Indexes::default());
    for source in Source::ALL {
        let of_kind = sources.iter().filter(|placed| placed.source == source);
        let placed: Vec<_> = of_kind.map(|placed| (next_id.take(), placed)).collect();
        let (template, each) = (scenario.template(source), placed.iter());
        let entities = match source {
            Source::Deer => world.spawn_template_batch(
                template,
                each.map(|&(id, placed)| deer::body(id, placed.position, placed.random.clone(), scenario)),
            ),
            _ => world.spawn_template_batch(
                template,
                each.map(|&(id, placed)| (id, Position(placed.position), source)),
            ),
        };
        let entries = placed.into_iter().zip(entities).map(|((id, placed), entity)| {
            let land = terrain.land(placed.position).expect("nothing grows on water");
            Entry { id, entity, position: placed.position, land }
        });
        indexes[source].extend(entries.collect());
    }
    world.spawn_batch(
        villages
            .into_iter()
            .map(|(centre, random)| (next_id.take(), Position(centre), Village::default(), random)),
    );

    world.insert_resource(terrain);
    world.insert_resource(indexes);
    world.insert_resource(next_id);
    world.insert_resource(Starved::default());
    world.insert_resource(Dealings::default());
    world.insert_resource(Clock::default());
    world.insert_resource(origin);
    world.insert_resource(scenario.clone());
    let (orders, deaths) = (world.subscribe(Order::pattern()), world.subscribe(Died::pattern()));
    world.insert_resource(orders);
    world.insert_resource(deaths);
}
