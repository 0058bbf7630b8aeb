use polyecs::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    items::{Inventory, Trade},
    scenario::Scenario,
    time::Ticks,
};

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
pub struct Workplace {
    pub trade: Trade,
    pub stockpile: Entity,
}

/// The time left on the product in hand; 0 when idle.
#[derive(Component, Default, Hash, Serialize, Deserialize)]
pub struct Crafting(pub Ticks);

#[system]
pub fn craft(
    workplace: &Workplace,
    crafting: &mut Crafting,
    inventory: &mut Inventory,
    #[resource] scenario: &Scenario,
) {
    let (recipe, raw) = (&scenario.rules.recipes[workplace.trade], scenario.rules.raw_item(workplace.trade));
    if crafting.0 > 0 {
        crafting.0 -= 1;
        inventory[recipe.product] += u64::from(crafting.0 == 0);
    } else if inventory[raw] > 0 {
        inventory[raw] -= 1;
        crafting.0 = recipe.time.0;
    }
}
