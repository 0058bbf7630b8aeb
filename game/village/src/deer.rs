use std::ops::Range;

use glam::Vec2;
use polyecs::prelude::*;

use crate::{
    harvest::{Claimed, Source},
    identity::Id,
    index::Indexes,
    movement::{Mover, Position},
    random::Random,
    terrain::{Biome, Terrain},
    time::{SECOND, Ticks},
};

pub const SPEED: f32 = 30.0;
const GOAL_DISTANCE: Range<f32> = 20.0..80.0;
/// A deer that finds no goal tries again on the next tick.
const DRAWS_PER_TICK: u16 = 64;
const REFRESH_INTERVAL: Range<Ticks> = SECOND..2 * SECOND + 1;

#[derive(Component, Hash)]
pub struct Deer {
    /// Until its index entry is next brought up to date.
    refresh_in: Ticks,
}

impl Deer {
    pub fn new(random: &mut Random) -> Self {
        Self { refresh_in: REFRESH_INTERVAL.start + random.below(REFRESH_INTERVAL.len() as u32) }
    }
}

#[system(with(Deer), without(Claimed))]
pub fn wander(position: &Position, mover: &mut Mover, random: &mut Random, #[resource] terrain: &Terrain) {
    if mover.has_arrived()
        && let Some(goal) = draw_goal(position.0, random, terrain)
    {
        mover.head_for(goal, position.0);
    }
}

#[inline(never)]
fn draw_goal(from: Vec2, random: &mut Random, terrain: &Terrain) -> Option<Vec2> {
    (0..DRAWS_PER_TICK)
        .map(|failures| from + random.offset(GOAL_DISTANCE.start..GOAL_DISTANCE.end + f32::from(failures)))
        .find(|goal| terrain.biome(*goal) == Biome::Plain && terrain.is_line_clear(from, *goal))
}

#[system(without(Claimed))]
pub fn refresh_index(
    id: &Id,
    position: &Position,
    deer: &mut Deer,
    random: &mut Random,
    #[resource] indexes: &mut Indexes,
) {
    deer.refresh_in -= 1;
    if deer.refresh_in == 0 {
        *deer = Deer::new(random);
        indexes[Source::Deer].relocate(*id, position.0);
    }
}
