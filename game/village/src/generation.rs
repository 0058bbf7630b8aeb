//! Makes a new world from a seed.

use glam::{IVec2, Vec2};
use polyecs::prelude::*;
use rayon::prelude::*;

use crate::{
    construction::Village,
    deer::{self, Deer},
    harvest::Source,
    hunger::Starved,
    identity::NextId,
    index::{Entry, Indexes},
    movement::{Mover, Position},
    random::{Purpose, Random},
    terrain::{Biome, CELL, Relief, Terrain, position_of},
};

/// Each square of this side has one village.
pub const TILE: u32 = 2048;
/// A tile that is all water or peaks goes without.
const VILLAGE_DRAWS: usize = 1000;

const HIGHEST_DENSITY: f32 = 0.001;

/// What grows in a biome, and its chance per unit of area.
fn growth(biome: Biome) -> Option<(Source, f32)> {
    match biome {
        Biome::Water | Biome::Beach => None,
        Biome::Plain => Some((Source::Deer, 0.000_05)),
        Biome::Forest => Some((Source::Tree, 0.000_2)),
        Biome::Mountain => Some((Source::Rock, 0.000_5)),
        Biome::HighMountain => Some((Source::Deposit, HIGHEST_DENSITY)),
    }
}

pub struct Placed {
    pub source: Source,
    pub position: Vec2,
    pub random: Random,
}

pub fn generate<B: Backend>(world: &mut World<B>, side: u32, seed: u64) {
    let relief = Relief::new(seed);
    let terrain = Terrain::generate(side, &relief);
    let rows = (0..terrain.nodes().y).into_par_iter();
    let sources = rows.flat_map_iter(|y| (0..terrain.nodes().x).map(move |x| IVec2::new(x, y)));
    let sources = sources.filter_map(|node| roll(node, &terrain, &relief, seed)).collect();

    let tiles = side / TILE;
    let villages = (0..tiles * tiles).filter_map(|tile| {
        let mut random = Random::new(seed, Purpose::Village, tile.into());
        let corner = Vec2::new((tile % tiles) as f32, (tile / tiles) as f32);
        let mut draws = (0..VILLAGE_DRAWS).map(|_| (corner + random.in_unit_square()) * TILE as f32);
        Some((draws.find(|spot| terrain.biome(*spot).is_buildable())?, random))
    });
    let villages = villages.collect();
    populate(world, terrain, sources, villages);
}

/// One roll per cell, at a random spot in it. The chance is that of the spot's exact height, and the
/// kind that of its nearest node.
fn roll(node: IVec2, terrain: &Terrain, relief: &Relief, seed: u64) -> Option<Placed> {
    let mut random = Random::new(seed, Purpose::Resource, (node.y as u64) << 32 | node.x as u64);
    let needed_density = random.fraction() / (CELL * CELL);
    // This spares most cells the noise.
    if needed_density >= HIGHEST_DENSITY {
        return None;
    }
    let position = position_of(node) + (random.in_unit_square() - 0.5) * CELL;
    let (source, _) = growth(terrain.biome(position))?;
    let (_, density) = growth(relief.biome(position))?;
    (needed_density < density).then_some(Placed { source, position, random })
}

pub fn populate<B: Backend>(
    world: &mut World<B>,
    terrain: Terrain,
    sources: Vec<Placed>,
    villages: Vec<(Vec2, Random)>,
) {
    let (mut next_id, mut indexes) = (NextId::default(), Indexes::default());
    for source in Source::ALL {
        let of_kind = sources.iter().filter(|placed| placed.source == source);
        let placed: Vec<_> = of_kind.map(|placed| (next_id.take(), placed)).collect();
        let entities = match source {
            Source::Deer => world.spawn_batch(placed.iter().map(|&(id, placed)| {
                let (mover, mut random) =
                    (Mover::standing(placed.position, deer::SPEED), placed.random.clone());
                (
                    id,
                    Position(placed.position),
                    source,
                    source.health(),
                    mover,
                    Deer::new(&mut random),
                    random,
                )
            })),
            _ => world.spawn_batch(
                placed.iter().map(|&(id, placed)| (id, Position(placed.position), source, source.health())),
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
}
