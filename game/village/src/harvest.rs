//! Trees, rocks, deposits and deer: what they yield, and to whom.

use polyecs::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    events::{Died, Harvested},
    health::Dead,
    identity::Id,
    index::{Entry, Indexes},
    items::Inventory,
    movement::Position,
    scenario::Scenario,
    terrain::{Biome, Terrain},
    villagers::Villager,
};

/// A resource of the game, as opposed to one of the ECS.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Tree,
    Rock,
    Deposit,
    Deer,
}

impl Source {
    pub const ALL: [Self; 4] = [Self::Tree, Self::Rock, Self::Deposit, Self::Deer];

    pub fn name(self) -> &'static str {
        match self {
            Self::Tree => "tree",
            Self::Rock => "rock",
            Self::Deposit => "deposit",
            Self::Deer => "deer",
        }
    }

    /// Where it is found.
    pub fn biome(self) -> Biome {
        match self {
            Self::Tree => Biome::Forest,
            Self::Rock => Biome::Mountain,
            Self::Deposit => Biome::HighMountain,
            Self::Deer => Biome::Plain,
        }
    }
}

/// On a source that is out of the index. Nobody else attacks it, so its last blow is this one's.
#[derive(Component, Serialize, Deserialize)]
pub struct Claimed {
    pub by: Entity,
}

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

/// Announces a villager's death. What it had claimed is free again, unless that died too.
#[system(with(Dead))]
pub fn release_claim(
    (id, villager): (&Id, &Villager),
    places: &Query<(&Id, &Position, Option<&Source>, Option<&Dead>)>,
    #[resource] indexes: &mut Indexes,
    #[resource] terrain: &Terrain,
    #[resource] post: &Post,
    commands: &mut Commands,
) {
    if let Some((&workplace, ..)) = places.get(villager.workplace) {
        post.publish(Died { villager: *id, workplace, trade: villager.trade, vacates: villager.workplace });
    }
    if let Some(entity) = villager.claim
        && let Some((&id, position, Some(&source), None)) = places.get(entity)
        && let Some(land) = terrain.land(position.0)
    {
        commands.remove::<Claimed>(entity);
        indexes[source].insert(Entry { id, entity, position: position.0, land });
    }
}
