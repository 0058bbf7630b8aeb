use glam::{Vec2, Vec3};
use polyecs::prelude::*;

use super::{Battle, DT, Purpose, SECOND};

pub const SHOT_LIFETIME: u32 = 2 * SECOND;
/// A salvo has one shot for so many enemies at the start.
const ENEMIES_PER_GUN: u32 = 500;
/// How far a shot strays across the axis for each unit along it, at most.
const SPREAD: f32 = 0.3;

const BEAM_RADIUS: f32 = 2.0;
/// Per second.
const BEAM_GROWTH: f32 = 20.0;
/// Wider than all there is.
const WIDEST_BEAM: f32 = 1000.0;

/// The weapon that the pilot has earned. The guns go on firing fast shots beside a beam.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Level {
    SlowShots,
    FastShots,
    Beam,
    WideningBeam,
}

impl Level {
    pub fn earned(battle: &Battle, kills: u32) -> Self {
        match u64::from(kills) * 100 / u64::from(battle.enemies) {
            0 => Self::SlowShots,
            1 => Self::FastShots,
            2..6 => Self::Beam,
            _ => Self::WideningBeam,
        }
    }
}

pub struct Guns {
    interval: u32,
    pub speed: f32,
}

pub const SLOW_GUNS: Guns = Guns { interval: 3, speed: 160.0 };
pub const FAST_GUNS: Guns = Guns { interval: 1, speed: 220.0 };

impl Guns {
    /// The ids of the shots that they fire in a tick.
    pub fn salvo(&self, battle: &Battle, tick: u32) -> impl Iterator<Item = u64> + use<> {
        let shots =
            if tick.is_multiple_of(self.interval) { battle.enemies.div_ceil(ENEMIES_PER_GUN) } else { 0 };
        (0..shots).map(move |gun| u64::from(tick) << 32 | u64::from(gun))
    }
}

pub fn shot_velocity(battle: &Battle, id: u64, speed: f32) -> Vec3 {
    (battle.draw(Purpose::Shot, id).truncate() * SPREAD).extend(1.0) * speed
}

/// A cylinder along the axis. The default is switched off.
#[derive(Resource, Clone, Copy, Default)]
pub struct Beam {
    centre: Vec2,
    radius: f32,
}

impl Beam {
    /// After it has widened for so many ticks.
    pub fn from(position: Vec3, widened: u32) -> Self {
        Self {
            centre: position.truncate(),
            radius: WIDEST_BEAM.min(BEAM_RADIUS + BEAM_GROWTH * DT * widened as f32),
        }
    }

    #[inline]
    pub fn hits(&self, position: Vec3) -> bool {
        position.truncate().distance_squared(self.centre) < self.radius * self.radius
    }
}
