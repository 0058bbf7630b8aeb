//! What a source yields, and to whom.

use polyecs::prelude::*;

use crate::{
    map::{
        index::{Entry, Indexes},
        terrain::Terrain,
    },
    model::{
        events::{Died, Harvested},
        health::Dead,
        identity::Id,
        items::Inventory,
        scenario::Scenario,
        sources::{Claimed, Source},
        space::Position,
        villagers::Villager,
    },
};

#[system(with(Dead))]
pub fn drop_loot(
    (&source, &kind, claimed): (&Id, &Source, &Claimed),
    villagers: &mut Query<(&Id, &mut Inventory)>,
    #[resource] scenario: &Scenario,
    #[resource] post: &Post,
) {
    if let Some((&villager, inventory)) = villagers.get_mut(claimed.by) {
        let item = scenario.rules.sources[kind].drop;
        inventory[item] += 1;
        post.publish(Harvested { villager, source, kind, item });
    }
}

pub type Claimable = (&'static Id, &'static Position, Option<&'static Source>, Option<&'static Dead>);

/// Announces a villager's death. What it had claimed is free again, unless that died too.
#[system(with(Dead))]
pub fn release_claim(
    (id, villager): (&Id, &Villager),
    places: &Query<Claimable>,
    #[resource] indexes: &mut Indexes,
    #[resource] terrain: &Terrain,
    #[resource] post: &Post,
    commands: &mut Commands,
) {
    if let Some((&workplace, ..)) = places.get(villager.workplace) {
        post.publish(Died { villager: *id, workplace, trade: villager.trade, vacates: villager.workplace });
    }
    villager.claim.into_iter().for_each(|claim| free_claim(claim, places, indexes, terrain, commands));
}

pub fn free_claim(
    entity: Entity,
    places: &Query<Claimable>,
    indexes: &mut Indexes,
    terrain: &Terrain,
    commands: &mut Commands,
) {
    if let Some((&id, position, Some(&source), None)) = places.get(entity)
        && let Some(land) = terrain.land(position.0)
    {
        commands.remove::<Claimed>(entity);
        indexes[source].insert(Entry { id, entity, position: position.0, land });
    }
}
