//! Each workplace keeps one villager.

use polyecs::prelude::*;

use crate::{
    behaviour_tree::Cursor,
    health::{Attack, Health},
    hunger::Hunger,
    identity::{Id, Newcomer},
    items::{Inventory, Trade},
    movement::{Mover, Path, Position},
    terrain::Terrain,
    time::{SECOND, Ticks},
    workplaces::Workplace,
};

const SPEED: f32 = 120.0;
const HEALTH: Health = Health::points(60);
const REPLACEMENT_DELAY: Ticks = 60 * SECOND;

#[derive(Component, Clone, Copy)]
pub struct Villager {
    pub trade: Trade,
    pub workplace: Entity,
    pub stockpile: Entity,
    pub claim: Option<Entity>,
}

#[derive(Component)]
pub enum Staffing {
    Vacant { arrives_in: Ticks },
    Filled(Entity),
}

#[system]
pub fn staff(
    (entity, id, position, workplace): (Entity, &Id, &Position, &Workplace),
    staffing: &mut Staffing,
    villagers: &Query<&Villager>,
    #[resource] terrain: &Terrain,
    commands: &mut Commands,
) {
    match staffing {
        Staffing::Filled(villager) if villagers.get(*villager).is_some() => {}
        Staffing::Filled(_) => *staffing = Staffing::Vacant { arrives_in: REPLACEMENT_DELAY },
        Staffing::Vacant { arrives_in: arrives_in @ 2.. } => *arrives_in -= 1,
        Staffing::Vacant { .. } => {
            let door = terrain.spot_below(position.0);
            *staffing = Staffing::Filled(commands.spawn((
                Newcomer { maker: *id },
                Villager {
                    trade: workplace.trade,
                    workplace: entity,
                    stockpile: workplace.stockpile,
                    claim: None,
                },
                Position(door),
                Mover::standing(door, SPEED),
                Path::default(),
                HEALTH,
                Hunger::default(),
                Attack::default(),
                Inventory::default(),
            )));
        }
    }
}

#[system(with(Villager), without(Cursor))]
pub fn give_behaviour(entity: Entity, commands: &mut Commands) {
    commands.insert(entity, Cursor::default());
}
