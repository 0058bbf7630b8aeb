//! Gives the buildings and villagers of a version 1 save their parents.

use polyecs::prelude::*;
use rustc_hash::FxHashMap;

use crate::model::{
    buildings::{Building, Village},
    identity::Id,
    space::Position,
    villagers::Villager,
};

/// A building belongs to the village that has its site, and a villager to its workplace.
pub fn adopt_orphans<B: Backend>(world: &mut World<B>) {
    let key = |site: glam::Vec2| site.to_array().map(f32::to_bits);
    let mut owners = FxHashMap::<_, Vec<_>>::default();
    for (entity, id, village) in &world.query::<(Entity, &Id, &Village)>() {
        village.sites.iter().for_each(|site| owners.entry(key(*site)).or_default().push((*id, entity)));
    }
    // Two villages may have been founded on one spot. The older has the older main building.
    owners.values_mut().for_each(|owners| owners.sort_by_key(|(id, _)| std::cmp::Reverse(*id)));

    let buildings = world.query_filtered::<(&Id, Entity, &Position, &Building), Without<ChildOf>>();
    let mut sites: Vec<_> =
        buildings.iter().map(|(id, entity, site, _)| (*id, entity, key(site.0))).collect();
    drop(buildings);
    sites.sort_by_key(|(id, ..)| *id);
    let mut orphans: Vec<_> = sites
        .into_iter()
        .filter_map(|(_, entity, site)| Some((entity, owners.get_mut(&site)?.pop()?.1)))
        .collect();
    world
        .query_filtered::<(Entity, &Villager), Without<ChildOf>>()
        .for_each(|(entity, villager)| orphans.push((entity, villager.workplace)));

    for (child, parent) in orphans {
        // An edited save may name a parent that is gone. It played without one before.
        _ = world.insert(child, ChildOf::new(parent));
    }
}
