//! Villages, and their endless queue of buildings.

use std::ops::Range;

use glam::Vec2;
use polyecs::prelude::*;

use crate::{
    map::terrain::Terrain,
    model::{
        buildings::{Building, Crafting, Staffing, Village, Workplace},
        identity::{Id, Newcomer},
        items::Inventory,
        random::Random,
        scenario::{BuildingRules, Scenario},
        space::Position,
    },
};

/// A village that finds no site tries again on the next tick.
const SITE_DRAWS_PER_TICK: usize = 64;

/// The building that follows `built` others, and its cost.
#[inline]
pub fn next_in_queue(built: usize, rules: &BuildingRules) -> Option<(Building, Inventory)> {
    let Some(workplaces) = built.checked_sub(2) else {
        return Some(([Building::Main, Building::Stockpile][built], Inventory::default()));
    };
    if let Some(queued) = rules.queue.get(workplaces) {
        return Some((Building::Workplace(queued.trade), queued.cost.0));
    }
    let later = workplaces - rules.queue.len();
    let trade = rules.cycle[later.checked_rem(rules.cycle.len())?];
    Some((Building::Workplace(trade), rules.cycle_cost.0.plus(&rules.cost_growth.0, later as u64)))
}

#[system]
pub fn construct(
    (home, id, centre, village, random): (Entity, &Id, &Position, &mut Village, &mut Random),
    inventories: &mut Query<&mut Inventory>,
    #[resource] terrain: &Terrain,
    #[resource] scenario: &Scenario,
    commands: &mut Commands,
) {
    let rules = &scenario.rules.building;
    // A stockpile that was removed is built again before anything else.
    let next = if village.stockpile.is_none() { village.built.min(1) } else { village.built };
    let Some((building, cost)) = next_in_queue(next as usize, rules) else { return };
    let mut nothing = Inventory::default();
    let stock =
        village.stockpile.and_then(|stockpile| inventories.get_mut(stockpile)).unwrap_or(&mut nothing);
    if !stock.covers(&cost) {
        return;
    }
    let Some(site) = find_site(centre.0, &village.sites, rules.site_distance.range(), random, terrain) else {
        return;
    };
    stock.take(&cost);
    village.sites.push(site);
    village.built += u32::from(next == village.built);

    let entity = commands.spawn((Newcomer { maker: *id }, ChildOf::new(home), Position(site), building));
    if building != Building::Main {
        commands.insert(entity, Inventory::default());
    }
    match (building, village.stockpile) {
        (Building::Stockpile, _) => village.stockpile = Some(entity),
        (Building::Workplace(trade), Some(stockpile)) => {
            let vacancy = Staffing::Vacant { arrives_in: 1 };
            commands.insert(entity, (Workplace { trade, stockpile }, Crafting::default(), vacancy));
        }
        _ => {}
    }
}

fn find_site(
    centre: Vec2,
    sites: &[Vec2],
    distance: Range<f32>,
    random: &mut Random,
    terrain: &Terrain,
) -> Option<Vec2> {
    if sites.is_empty() {
        return Some(centre);
    }
    let is_free = |spot: Vec2| sites.iter().all(|site| site.distance(spot) >= distance.start);
    (0..SITE_DRAWS_PER_TICK)
        .map(|_| sites[random.below(sites.len() as u32) as usize] + random.offset(distance.clone()))
        .find(|spot| {
            terrain.biome(*spot).is_buildable()
                && terrain.land(*spot) == terrain.land(centre)
                && is_free(*spot)
        })
}
