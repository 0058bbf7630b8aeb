use glam::Vec3;

use super::{Battle, Purpose, heading, score::Fate, shots::ShotGrid, weapons::Beam};

pub const FORMATION_SIDE: f32 = 200.0;
const FORMATION_CENTRE: Vec3 = Vec3::new(0.0, 0.0, 320.0);
/// Enemies appear in a cube of the formation's size around this.
const ARRIVAL_CENTRE: Vec3 = Vec3::new(0.0, 0.0, 560.0);

const RUSH_SPEED: f32 = 200.0;
const ADVANCE_SPEED: f32 = 3.0;

const MOTHER_SHIP: Vec3 = Vec3::ZERO;
const MOTHER_SHIP_RADIUS: f32 = 20.0;
const HULL: u32 = 1000;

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
    heading(position, slot, RUSH_SPEED)
}

#[inline]
pub fn advance(position: Vec3) -> Vec3 {
    (MOTHER_SHIP - position) * (ADVANCE_SPEED / position.distance(MOTHER_SHIP))
}

/// What ends an enemy here, if anything.
#[inline]
pub fn fate<K: Copy>(position: Vec3, shots: &ShotGrid<K>, beam: &Beam) -> Option<Fate> {
    if shots.strike(position) || beam.hits(position) {
        return Some(Fate::Killed);
    }
    (position.distance_squared(MOTHER_SHIP) < MOTHER_SHIP_RADIUS * MOTHER_SHIP_RADIUS).then_some(Fate::Rammed)
}

pub fn hull_after(rammings: u32) -> u32 {
    HULL.saturating_sub(rammings)
}
