use polyecs::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{health::Health, scenario::Scenario, time::Ticks};

/// The time since the last meal.
#[derive(Component, Default, Hash, Serialize, Deserialize)]
pub struct Hunger(pub Ticks);

/// How many villagers have starved to death.
#[derive(Resource, Default, Hash, Serialize, Deserialize)]
pub struct Starved(pub u64);

#[system]
pub fn hunger(hunger: &mut Hunger, health: &mut Health, #[resource] scenario: &Scenario) {
    let rules = &scenario.rules.hunger;
    hunger.0 += 1;
    if hunger.0 >= rules.starves.0 {
        health.0 -= rules.damage.0;
    }
}
