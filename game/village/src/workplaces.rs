use polyecs::prelude::*;

use crate::{
    items::{Inventory, Trade},
    time::Ticks,
};

#[derive(Component)]
pub struct Workplace {
    pub trade: Trade,
    pub stockpile: Entity,
}

/// The time left on the product in hand; 0 when idle.
#[derive(Component, Default, Hash)]
pub struct Crafting(pub Ticks);

#[system]
pub fn craft(workplace: &Workplace, crafting: &mut Crafting, inventory: &mut Inventory) {
    let recipe = workplace.trade.recipe();
    if crafting.0 > 0 {
        crafting.0 -= 1;
        inventory[recipe.product] += u64::from(crafting.0 == 0);
    } else if inventory[recipe.source.drop()] > 0 {
        inventory[recipe.source.drop()] -= 1;
        crafting.0 = recipe.time;
    }
}
