use glam::Vec3;
use polyecs::prelude::*;

use super::{Battle, DT, Purpose, SECOND, flight::left_of};

pub const SHOT_LIFETIME: u32 = 2 * SECOND;
/// A salvo has one shot for so many enemies at the start.
const ENEMIES_PER_GUN: u32 = 500;
/// How far a shot strays to a side for each unit ahead, at most.
const SPREAD: f32 = 0.3;

const BEAM_RADIUS: f32 = 5.0;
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
    pub const ALL: [Self; 4] = [Self::SlowShots, Self::FastShots, Self::Beam, Self::WideningBeam];

    /// The kills that earn it.
    pub fn price(self, battle: &Battle) -> u32 {
        (battle.enemies * [0, 1, 2, 6][self as usize]).div_ceil(100)
    }

    pub fn earned(battle: &Battle, kills: u32) -> Self {
        Self::ALL.into_iter().rfind(|level| level.price(battle) <= kills).unwrap_or(Self::SlowShots)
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

/// From the velocity with which it leaves the gun, straight ahead.
pub fn shot_velocity(battle: &Battle, id: u64, ahead: Vec3) -> Vec3 {
    let stray = battle.draw(Purpose::Shot, id) * SPREAD;
    ahead + left_of(ahead) * stray.x + Vec3::Y * (ahead.length() * stray.y)
}

/// A cylinder that starts at the ship and has no end. The default is switched off.
#[derive(Resource, Clone, Copy, Default)]
pub struct Beam {
    start: Vec3,
    heading: Vec3,
    pub radius: f32,
}

impl Beam {
    /// After it has widened for so many ticks.
    pub fn new(start: Vec3, heading: Vec3, widened: u32) -> Self {
        Self { start, heading, radius: WIDEST_BEAM.min(BEAM_RADIUS + BEAM_GROWTH * DT * widened as f32) }
    }

    #[inline]
    pub fn hits(&self, position: Vec3) -> bool {
        // The ship is level, and its y is 0.
        let (x, z) = (position.x - self.start.x, position.z - self.start.z);
        let aside = x * self.heading.z - z * self.heading.x;
        aside * aside + position.y * position.y < self.radius * self.radius
            && x * self.heading.x + z * self.heading.z > 0.0
    }
}
