//! One tick.

use polyecs::{Error, prelude::*};

use crate::{
    model::scenario::Scenario,
    rules::{
        behaviour, clock, construction, deer, harvest, health, hunger, movement, numbering, orders,
        villagers, workplaces,
    },
};

/// The schedule for this world's scenario.
pub fn for_world<B: Backend>(world: &World<B>) -> Result<Schedule<B>, Error> {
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
        .add(hunger::HungerSystem);
    schedule.set_enabled(hunger::HungerSystem, world.resource::<Scenario>()?.rules.hunger.enabled)?;
    Ok(schedule)
}
