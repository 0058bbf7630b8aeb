use polyecs::prelude::*;

use crate::model::{health::Health, scenario::Scenario, villagers::Hunger};

#[system]
pub fn hunger(hunger: &mut Hunger, health: &mut Health, #[resource] scenario: &Scenario) {
    let rules = &scenario.rules.hunger;
    hunger.0 += 1;
    if hunger.0 >= rules.starves.0 {
        health.0 -= rules.damage.0;
    }
}
