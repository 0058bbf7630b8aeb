use polyecs::prelude::*;

use crate::model::{
    buildings::{Crafting, Workplace},
    items::Inventory,
    scenario::Scenario,
};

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
