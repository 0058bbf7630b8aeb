//! Each workplace keeps one villager.

use polyecs::{
    filter::Changed,
    hierarchy::{ChildOf, Children},
    prelude::*,
};

use crate::{
    map::terrain::Terrain,
    model::{
        buildings::{Staffing, Village, Workplace},
        events::Died,
        health::Attack,
        identity::{Id, Newcomer},
        items::Inventory,
        scenario::Scenario,
        space::{Mover, Path, Position},
        villagers::{Hunger, Starved, Villager},
    },
    rules::behaviour_tree::Cursor,
};

#[system]
pub fn staff(
    (entity, id, position, workplace): (Entity, &Id, &Position, &Workplace),
    staffing: &mut Staffing,
    #[resource] terrain: &Terrain,
    #[resource] scenario: &Scenario,
    commands: &mut Commands,
) {
    match staffing {
        Staffing::Filled(_) => {}
        Staffing::Vacant { arrives_in: arrives_in @ 2.. } => *arrives_in -= 1,
        Staffing::Vacant { .. } => {
            let (door, Workplace { trade, stockpile }) = (terrain.spot_below(position.0), *workplace);
            let body = (
                Newcomer { maker: *id },
                ChildOf::new(entity),
                Villager { trade, workplace: entity, stockpile, claim: None },
                Position(door),
                Mover::of(&scenario.villager, door),
                Path::default(),
                Hunger::default(),
                Attack::default(),
                Inventory::default(),
            );
            *staffing = Staffing::Filled(commands.spawn_template(&scenario.villager, body));
        }
    }
}

/// A workplace learns of its villager's death by message, and sends for another.
#[system]
pub fn mourn(
    #[resource] deaths: &mut Mailbox<Died>,
    workplaces: &mut Query<&mut Staffing>,
    #[resource] starved: &mut Starved,
    #[resource] scenario: &Scenario,
) {
    for death in deaths.read() {
        starved.0 += 1;
        if let Some(staffing) = workplaces.get_mut(death.vacates) {
            *staffing = Staffing::Vacant { arrives_in: scenario.rules.villagers.replacement_delay.0 };
        }
    }
}

#[system(with(Villager), without(Cursor))]
pub fn give_behaviour(entity: Entity, commands: &mut Commands) {
    commands.insert(entity, Cursor::default());
}

/// Tells workplaces and villagers where their village's stockpile is now.
#[system(filter(Changed<Village>))]
pub fn find_stockpile(
    (village, buildings): (&Village, &Children),
    workplaces: &mut Query<(&mut Workplace, Option<&Children>)>,
    villagers: &mut Query<&mut Villager>,
) {
    let Some(stockpile) = village.stockpile else { return };
    for building in buildings {
        let Some((workplace, staff)) = workplaces.get_mut(*building) else { continue };
        workplace.stockpile = stockpile;
        for one in staff.into_iter().flatten() {
            villagers.get_mut(*one).into_iter().for_each(|villager| villager.stockpile = stockpile);
        }
    }
}
