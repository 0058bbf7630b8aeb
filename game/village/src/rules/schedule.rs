//! One tick.

use polyecs::prelude::*;

use crate::{
    model::scenario::Scenario,
    rules::{
        behaviour, clock, construction, deer, harvest, health, hunger, movement, numbering, orders,
        villagers, workplaces,
    },
};

pub fn tick<B: Backend>() -> Schedule<B> {
    let mut schedule = Schedule::new();
    schedule
        .add(orders::ObeySystem)
        .add(clock::AdvanceClockSystem)
        .add(deer::WanderSystem)
        .add(deer::RefreshIndexSystem)
        .add(movement::MovementSystem)
        .add(behaviour::ThinkSystem)
        .add(movement::FollowPathSystem)
        .add(health::DamageSystem)
        .add(health::DeathSystem)
        .add(harvest::DropLootSystem)
        .add(harvest::ReleaseClaimSystem)
        .add(health::RemoveDeadSystem)
        .add(workplaces::CraftSystem)
        .add(villagers::GiveBehaviourSystem)
        .add(villagers::StaffSystem)
        .add(villagers::MournSystem)
        .add(construction::ConstructSystem)
        .add(numbering::NumberNewcomersSystem)
        .add_if(|scenario: &Scenario| scenario.rules.hunger.enabled, hunger::HungerSystem);
    schedule
}
