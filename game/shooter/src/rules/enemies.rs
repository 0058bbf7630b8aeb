use std::ops::Range;

use glam::Vec3;

use super::{Battle, DT, Purpose, SECOND, score::Fate, shots::ShotGrid, weapons::Beam};

pub const FORMATION_SIDE: f32 = 200.0;
const FORMATION_CENTRE: Vec3 = Vec3::new(0.0, 0.0, 320.0);
/// Enemies appear in a cube of the formation's size around this.
const ARRIVAL_CENTRE: Vec3 = Vec3::new(0.0, 0.0, 560.0);

pub const WAVES: u32 = 5;
pub const WAVE_TICKS: u32 = SECOND;

const RUSH_SPEED: f32 = 200.0;
const ADVANCE_SPEED: f32 = 3.0;

pub const MOTHER_SHIP: Vec3 = Vec3::ZERO;
pub const MOTHER_SHIP_RADIUS: f32 = 20.0;
pub const ENEMIES_PER_HULL: u32 = 10;

/// The ids of the enemies that arrive in a tick.
pub fn wave(battle: &Battle, tick: u32) -> Range<u64> {
    let arrived_before = |tick: u32| {
        let waves = tick.div_ceil(WAVE_TICKS).min(WAVES);
        (u64::from(battle.enemies) * u64::from(waves)).div_ceil(WAVES.into())
    };
    arrived_before(tick)..arrived_before(tick + 1)
}

pub fn arrival(battle: &Battle, id: u64) -> Vec3 {
    ARRIVAL_CENTRE + battle.draw(Purpose::Enemy, id) * (FORMATION_SIDE / 2.0)
}

/// Its place in the formation, which is filled from the front.
pub fn slot(battle: &Battle, id: u64) -> Vec3 {
    let across = u64::from(battle.across);
    let place = Vec3::new((id % across) as f32, (id / across % across) as f32, (id / across / across) as f32);
    FORMATION_CENTRE + (place + 0.5) * battle.spacing - FORMATION_SIDE / 2.0
}

/// `None` once it is there.
#[inline]
pub fn rush(position: Vec3, slot: Vec3) -> Option<Vec3> {
    let distance = slot.distance(position);
    (distance > RUSH_SPEED * DT).then(|| (slot - position) * (RUSH_SPEED / distance))
}

#[inline]
pub fn advance(position: Vec3) -> Vec3 {
    (MOTHER_SHIP - position) * (ADVANCE_SPEED / position.distance(MOTHER_SHIP))
}

/// What ends an enemy here, if anything.
#[inline(always)]
pub fn fate<K: Copy>(position: Vec3, shots: &ShotGrid<K>, beam: &Beam) -> Option<Fate> {
    if shots.strike(position) || beam.hits(position) {
        return Some(Fate::Killed);
    }
    (position.distance_squared(MOTHER_SHIP) < MOTHER_SHIP_RADIUS * MOTHER_SHIP_RADIUS).then_some(Fate::Rammed)
}

pub fn hull_after(battle: &Battle, rammings: u32) -> u32 {
    battle.hull().saturating_sub(rammings)
}
