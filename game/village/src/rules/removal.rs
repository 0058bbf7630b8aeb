//! Taking a villager, a building or a village out of the world.

use polyecs::{
    hierarchy::{ChildOf, Children},
    prelude::*,
};

use crate::{
    map::{index::Indexes, terrain::Terrain},
    model::{
        buildings::{Building, Staffing, Village},
        identity::Id,
        scenario::Scenario,
        space::Position,
        villagers::Villager,
    },
    rules::harvest::{Claimable, free_claim},
};

pub type Member = (Entity, &'static Id, Option<&'static ChildOf>, Option<&'static Children>);
pub type Duties =
    (Option<&'static mut Village>, Option<&'static mut Staffing>, Option<&'static mut Villager>, &'static Id);

pub struct Removal<'a, 'q, 'c> {
    pub members: &'a Query<'a, Member>,
    pub buildings: &'a Query<'a, (&'static Building, &'static Position)>,
    pub duties: &'a mut Query<'q, Duties>,
    pub sources: &'a Query<'a, Claimable>,
    pub indexes: &'a mut Indexes,
    pub terrain: &'a Terrain,
    pub scenario: &'a Scenario,
    pub commands: &'a mut Commands<'c>,
}

impl Removal<'_, '_, '_> {
    /// With all that belongs to it. A main building takes its village along.
    pub fn remove(&mut self, id: Id) -> Option<()> {
        let (mut entity, _, parent, _) = self.members.iter().find(|(_, other, ..)| **other == id)?;
        let is_village = self.duties.get(entity)?.0.is_some();
        // A source has no parent, and is for `Clear`.
        let parent = if is_village { entity } else { parent?.parent() };

        match (self.buildings.get(entity), self.duties.get_mut(parent)?) {
            (Some((Building::Main, _)), _) => entity = parent,
            (Some((_, position)), (Some(village), ..)) => {
                village.sites.retain(|site| *site != position.0);
                village.stockpile.take_if(|stockpile| *stockpile == entity);
            }
            (_, (_, Some(staffing), ..)) => {
                *staffing =
                    Staffing::Vacant { arrives_in: self.scenario.rules.villagers.replacement_delay.0 };
            }
            _ => {}
        }
        self.free_claims(entity);
        self.commands.despawn(entity);
        Some(())
    }

    fn free_claims(&mut self, entity: Entity) {
        if let Some((.., Some(villager), _)) = self.duties.get_mut(entity)
            && let Some(claim) = villager.claim.take()
        {
            free_claim(claim, self.sources, self.indexes, self.terrain, self.commands);
        }
        let children = self.members.get(entity).and_then(|(.., children)| children);
        children.into_iter().flatten().for_each(|child| self.free_claims(*child));
    }
}
