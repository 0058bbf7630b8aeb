use std::ops::Range;

use glam::Vec2;
use polyecs::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    map::{
        index::Indexes,
        terrain::{Biome, Terrain},
    },
    model::{
        identity::Id,
        random::Random,
        scenario::{DeerRules, Scenario},
        sources::{Claimed, Source},
        space::{Mover, Position},
        time::Ticks,
    },
};

/// A deer that finds no goal tries again on the next tick.
const DRAWS_PER_TICK: u16 = 64;

#[derive(Component, Clone, Hash, Serialize, Deserialize)]
pub struct Deer {
    /// Until its index entry is next brought up to date.
    pub refresh_in: Ticks,
}

impl Deer {
    fn new(random: &mut Random, rules: &DeerRules) -> Self {
        let (min, max) = (rules.refresh_interval.min.0, rules.refresh_interval.max.0);
        Self { refresh_in: min + random.below(max - min + 1) }
    }
}

/// What a deer has beside its template.
pub fn body(id: Id, position: Vec2, mut random: Random, scenario: &Scenario) -> impl Bundle {
    let mover = Mover::of(scenario.template(Source::Deer), position);
    (id, Position(position), Source::Deer, mover, Deer::new(&mut random, &scenario.rules.deer), random)
}

#[system(with(Deer), without(Claimed), parallel)]
pub fn wander(
    position: &Position,
    mover: &mut Mover,
    random: &mut Random,
    #[resource] terrain: &Terrain,
    #[resource] scenario: &Scenario,
) {
    if mover.has_arrived()
        && let Some(goal) = draw_goal(position.0, scenario.rules.deer.goal_distance.range(), random, terrain)
    {
        mover.head_for(goal, position.0);
    }
}

#[inline(never)]
fn draw_goal(from: Vec2, distance: Range<f32>, random: &mut Random, terrain: &Terrain) -> Option<Vec2> {
    (0..DRAWS_PER_TICK)
        .map(|failures| from + random.offset(distance.start..distance.end + f32::from(failures)))
        .find(|goal| terrain.biome(*goal) == Biome::Plain && terrain.is_line_clear(from, *goal))
}

#[system(without(Claimed))]
pub fn refresh_index(
    id: &Id,
    position: &Position,
    deer: &mut Deer,
    random: &mut Random,
    #[resource] indexes: &mut Indexes,
    #[resource] scenario: &Scenario,
) {
    deer.refresh_in -= 1;
    if deer.refresh_in == 0 {
        *deer = Deer::new(random, &scenario.rules.deer);
        indexes[Source::Deer].relocate(*id, position.0);
    }
}
