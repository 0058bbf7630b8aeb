//! The scripted pilot.

use glam::Vec3;

use super::{
    Battle, Purpose, SECOND,
    flight::{Input, TURN, left_of},
};

/// It makes up its mind this often.
const DECISION_TICKS: u32 = SECOND / 2;
/// It aims this far down the z axis, at a point up to `SWEEP` to either side.
const AIM: f32 = 320.0;
const SWEEP: f32 = 60.0;
/// It flies no further, so that the enemies stay ahead.
const FURTHEST: f32 = 130.0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pilot {
    Scripted,
    /// Whoever sends the inputs.
    Player,
}

/// What it does in a tick. It flies a fifth of the time, a quarter of that boosted, and holds fire a tenth.
pub fn script(battle: &Battle, tick: u32, position: Vec3, heading: Vec3) -> [Input; 4] {
    let mood = battle.draw(Purpose::Pilot, (tick / DECISION_TICKS).into());
    let way = Vec3::new(mood.x * SWEEP, 0.0, AIM) - position;
    let to_the_left = way.dot(left_of(heading)) / way.length();
    let may_fly = position.z < FURTHEST;
    [
        Input::Turn(i8::from(to_the_left > TURN) - i8::from(to_the_left < -TURN)),
        Input::Thrust(may_fly && mood.y > 0.6),
        Input::Boost(may_fly && mood.y > 0.9),
        Input::Fire(mood.z > -0.8),
    ]
}
