use polyecs::prelude::*;

use crate::{
    health::{Health, POINT_PER_SECOND},
    time::{SECOND, Ticks},
};

pub const WANTS_TO_EAT: Ticks = 60 * SECOND;
const STARVES: Ticks = 120 * SECOND;

/// The time since the last meal.
#[derive(Component, Default, Hash)]
pub struct Hunger(pub Ticks);

/// How many villagers have starved to death.
#[derive(Resource, Default, Hash)]
pub struct Starved(pub u64);

#[system]
pub fn hunger(hunger: &mut Hunger, health: &mut Health) {
    hunger.0 += 1;
    if hunger.0 >= STARVES {
        health.0 -= POINT_PER_SECOND;
    }
}
