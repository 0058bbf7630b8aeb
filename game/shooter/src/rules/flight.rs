//! The scripted pilot, and how the ship answers.

use glam::{Vec2, Vec3};
use polyecs::prelude::*;

use super::{Battle, Purpose, SECOND, bits, heading};

pub const START: Vec3 = Vec3::new(0.0, 0.0, 100.0);

/// The pilot keeps this near the axis.
const RANGE: f32 = 70.0;
const CRUISE_SPEED: f32 = 25.0;
const BOOST_SPEED: f32 = 60.0;
/// The pilot makes up its mind this often.
const DECISION_TICKS: u32 = SECOND / 2;

#[derive(Message, Clone, Copy, Debug)]
pub enum Input {
    /// Towards this point across the axis.
    Steer(Vec2),
    Boost(bool),
    Fire(bool),
}

/// What the pilot does in a tick. It boosts a third of the time, and holds fire a tenth.
pub fn script(battle: &Battle, tick: u32) -> Option<[Input; 3]> {
    let decision = u64::from(tick / DECISION_TICKS);
    tick.is_multiple_of(DECISION_TICKS).then(|| {
        let [way, mood] = [0, 1].map(|part| battle.draw(Purpose::Pilot, 2 * decision + part));
        [Input::Steer(way.truncate() * RANGE), Input::Boost(mood.x > 1.0 / 3.0), Input::Fire(mood.y > -0.8)]
    })
}

#[derive(Component, Clone, Copy, Default)]
pub struct Controls {
    goal: Vec2,
    is_boosting: bool,
    pub is_firing: bool,
}

impl Controls {
    pub fn obey(&mut self, input: Input) {
        match input {
            Input::Steer(goal) => self.goal = goal,
            Input::Boost(is_on) => self.is_boosting = is_on,
            Input::Fire(is_on) => self.is_firing = is_on,
        }
    }

    pub fn velocity(&self, position: Vec3) -> Vec3 {
        let speed = if self.is_boosting { BOOST_SPEED } else { CRUISE_SPEED };
        heading(position, self.goal.extend(position.z), speed).unwrap_or_default()
    }

    pub fn bits(&self) -> ([u32; 3], bool, bool) {
        (bits(self.goal.extend(0.0)), self.is_boosting, self.is_firing)
    }
}
