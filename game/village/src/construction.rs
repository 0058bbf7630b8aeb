//! Villages, and their endless queue of buildings.

use std::ops::Range;

use glam::Vec2;
use polyecs::prelude::*;

use crate::{
    identity::{Id, Newcomer},
    items::{Inventory, Item, Trade},
    movement::Position,
    random::Random,
    terrain::Terrain,
    villagers::Staffing,
    workplaces::{Crafting, Workplace},
};

/// From one of the village's buildings. No other of them is nearer than its start.
const SITE_DISTANCE: Range<f32> = 150.0..200.0;
/// A village that finds no site tries again on the next tick.
const SITE_DRAWS_PER_TICK: usize = 64;

#[derive(Component, Default)]
pub struct Village {
    /// Where its buildings stand, in the order built.
    pub sites: Vec<Vec2>,
    pub stockpile: Option<Entity>,
}

#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Building {
    Main,
    Stockpile,
    Workplace(Trade),
}

/// The building that follows `built` others, and its cost.
pub fn next_in_queue(built: usize) -> (Building, Inventory) {
    let building = match built {
        0 => Building::Main,
        1 => Building::Stockpile,
        _ => Building::Workplace(Trade::ALL[(built - 2) % Trade::ALL.len()]),
    };
    let [planks, bricks, iron] = match built as u64 {
        0..=2 => [0, 0, 0],
        3 | 4 => [5, 0, 0],
        5 => [10, 5, 0],
        later => [15, 10, 5].map(|first| first + 5 * (later - 6)),
    };
    (building, Inventory::of(&[(Item::Plank, planks), (Item::Brick, bricks), (Item::Iron, iron)]))
}

#[system]
pub fn construct(
    (id, centre, village, random): (&Id, &Position, &mut Village, &mut Random),
    inventories: &mut Query<&mut Inventory>,
    #[resource] terrain: &Terrain,
    commands: &mut Commands,
) {
    let (building, cost) = next_in_queue(village.sites.len());
    let mut nothing = Inventory::default();
    let stock =
        village.stockpile.and_then(|stockpile| inventories.get_mut(stockpile)).unwrap_or(&mut nothing);
    if !stock.covers(&cost) {
        return;
    }
    let Some(site) = find_site(centre.0, &village.sites, random, terrain) else { return };
    stock.take(&cost);
    village.sites.push(site);

    let entity = commands.spawn((Newcomer { maker: *id }, Position(site), building));
    if building != Building::Main {
        commands.insert(entity, Inventory::default());
    }
    match (building, village.stockpile) {
        (Building::Stockpile, _) => village.stockpile = Some(entity),
        (Building::Workplace(trade), Some(stockpile)) => {
            commands.insert(entity, Workplace { trade, stockpile });
            commands.insert(entity, Crafting::default());
            commands.insert(entity, Staffing::Vacant { arrives_in: 1 });
        }
        _ => {}
    }
}

fn find_site(centre: Vec2, sites: &[Vec2], random: &mut Random, terrain: &Terrain) -> Option<Vec2> {
    if sites.is_empty() {
        return Some(centre);
    }
    let is_free = |spot: Vec2| sites.iter().all(|site| site.distance(spot) >= SITE_DISTANCE.start);
    (0..SITE_DRAWS_PER_TICK)
        .map(|_| sites[random.below(sites.len() as u32) as usize] + random.offset(SITE_DISTANCE))
        .find(|spot| {
            terrain.biome(*spot).is_buildable()
                && terrain.land(*spot) == terrain.land(centre)
                && is_free(*spot)
        })
}
