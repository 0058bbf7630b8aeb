//! How the ship answers to its controls. It stays in the plane where y is 0.

use glam::Vec3;
use polyecs::prelude::*;

use super::bits;

pub const START: Vec3 = Vec3::new(0.0, 0.0, 70.0);

const CRUISE_SPEED: f32 = 25.0;
const BOOST_SPEED: f32 = 60.0;
/// The tangent of the angle turned in a tick. A sine could differ from one processor to the next.
pub const TURN: f32 = 0.015;

/// Each holds until the next of its kind.
#[derive(Message, Clone, Copy, Debug)]
pub enum Input {
    Thrust(bool),
    /// 1 is to the left, and -1 to the right.
    Turn(i8),
    Boost(bool),
    Fire(bool),
}

#[derive(Component, Clone, Copy)]
pub struct Controls {
    /// Of length 1.
    pub heading: Vec3,
    pub turn: i8,
    is_thrusting: bool,
    is_boosting: bool,
    pub is_firing: bool,
}

impl Default for Controls {
    fn default() -> Self {
        Self { heading: Vec3::Z, turn: 0, is_thrusting: false, is_boosting: false, is_firing: false }
    }
}

impl Controls {
    pub fn obey(&mut self, input: Input) {
        match input {
            Input::Thrust(is_on) => self.is_thrusting = is_on,
            Input::Turn(way) => self.turn = way.signum(),
            Input::Boost(is_on) => self.is_boosting = is_on,
            Input::Fire(is_on) => self.is_firing = is_on,
        }
    }

    /// Turns for a tick, and gives the velocity.
    pub fn fly(&mut self) -> Vec3 {
        let turned = self.heading + left_of(self.heading) * (f32::from(self.turn) * TURN);
        self.heading = turned / turned.length();
        match (self.is_boosting, self.is_thrusting) {
            (true, _) => self.heading * BOOST_SPEED,
            (_, true) => self.heading * CRUISE_SPEED,
            _ => Vec3::ZERO,
        }
    }

    pub fn bits(&self) -> ([u32; 3], i8, [bool; 3]) {
        (bits(self.heading), self.turn, [self.is_thrusting, self.is_boosting, self.is_firing])
    }
}

#[inline]
pub fn left_of(heading: Vec3) -> Vec3 {
    Vec3::new(heading.z, 0.0, -heading.x)
}
