//! One tick.

use polyecs::prelude::*;

use crate::{
    model::{neighbours::Dealings, scenario::Scenario},
    rules::{
        behaviour, clock, construction, deer, harvest, health, hunger, movement,
        neighbours::{self, council, errands, fights},
        numbering, orders, villagers, workplaces,
    },
};

pub fn tick<B: Backend>() -> Schedule<B> {
    let mut schedule = Schedule::new();
    schedule
        .add_if(|orders: &Mailbox<orders::Order>| !orders.is_empty(), orders::ObeySystem)
        .add(clock::AdvanceClockSystem)
        .add(deer::WanderSystem)
        .add(deer::RefreshIndexSystem)
        .add_if(|scenario: &Scenario| scenario.rules.terrain.is_even(), movement::MovementSystem)
        .add_if(|scenario: &Scenario| !scenario.rules.terrain.is_even(), movement::TrudgeSystem)
        .add(behaviour::ThinkSystem)
        .add(movement::FollowPathSystem)
        .add(health::DamageSystem)
        .add(health::DeathSystem)
        .add(harvest::DropLootSystem)
        .add(harvest::ReleaseClaimSystem)
        .add_if(
            neighbours::are_meeting,
            (errands::RecallSystem, fights::FightSystem, errands::RunErrandsSystem, fights::FallSystem),
        )
        .add(health::RemoveDeadSystem)
        .add_if(neighbours::is_council_due, (council::HoldCouncilsSystem, fights::MusterSystem))
        .add(workplaces::CraftSystem)
        .add(villagers::GiveBehaviourSystem)
        .add(villagers::StaffSystem)
        .add(villagers::MournSystem)
        .add(construction::ConstructSystem)
        .add_if(|dealings: &Dealings| dealings.has_meddled, villagers::FindStockpileSystem)
        .add(numbering::NumberNewcomersSystem)
        .add_if(|scenario: &Scenario| scenario.rules.hunger.enabled, hunger::HungerSystem);
    schedule
}
