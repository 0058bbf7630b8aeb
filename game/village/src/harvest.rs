//! Trees, rocks, deposits and deer: what they yield, and to whom.

use polyecs::prelude::*;

use crate::{
    health::{Dead, Health},
    hunger::Starved,
    identity::Id,
    index::{Entry, Indexes},
    items::{Inventory, Item},
    movement::Position,
    terrain::Terrain,
    villagers::Villager,
};

/// A resource of the game, as opposed to one of the ECS.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    Tree,
    Rock,
    Deposit,
    Deer,
}

impl Source {
    pub const ALL: [Self; 4] = [Self::Tree, Self::Rock, Self::Deposit, Self::Deer];

    /// A point of health is a second of harvesting.
    pub fn health(self) -> Health {
        Health::points(match self {
            Self::Tree => 3,
            Self::Rock => 5,
            Self::Deposit => 7,
            Self::Deer => 9,
        })
    }

    pub fn drop(self) -> Item {
        match self {
            Self::Tree => Item::Wood,
            Self::Rock => Item::Stone,
            Self::Deposit => Item::Ore,
            Self::Deer => Item::Meat,
        }
    }
}

/// On a source that is out of the index. Nobody else attacks it, so its last blow is this one's.
#[derive(Component)]
pub struct Claimed {
    pub by: Entity,
}

#[system(with(Dead))]
pub fn drop_loot(source: &Source, claimed: &Claimed, inventories: &mut Query<&mut Inventory>) {
    if let Some(inventory) = inventories.get_mut(claimed.by) {
        inventory[source.drop()] += 1;
    }
}

/// Nothing but hunger harms a villager. What it had claimed is free again, unless that died too.
#[system(with(Dead))]
pub fn release_claim(
    villager: &Villager,
    sources: &Query<(&Id, &Source, &Position, Option<&Dead>)>,
    #[resource] indexes: &mut Indexes,
    #[resource] terrain: &Terrain,
    #[resource] starved: &mut Starved,
    commands: &mut Commands,
) {
    starved.0 += 1;
    if let Some(entity) = villager.claim
        && let Some((&id, &source, position, None)) = sources.get(entity)
        && let Some(land) = terrain.land(position.0)
    {
        commands.remove::<Claimed>(entity);
        indexes[source].insert(Entry { id, entity, position: position.0, land });
    }
}
