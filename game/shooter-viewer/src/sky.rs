//! What is too far away to pass, and the dust that shows the ship's speed.

use glam::{Vec3, vec3};
use shooter::rules::{Battle, Purpose};

use crate::scene::Glow;

/// The way to the planet, and the sine of the angle from its middle to its edge.
pub const PLANET: Vec3 = vec3(0.6, -0.352, 0.718_398);
pub const PLANET_RADIUS: f32 = 0.3;

const STARS: u64 = 6000;
const STAR_DISTANCE: f32 = 50_000.0;
const MOTES: u64 = 200;
/// Of the cube round the eye that the dust fills.
const DUST_SIDE: f32 = 90.0;

pub struct Sky {
    /// Round the origin.
    stars: Vec<Glow>,
    motes: Vec<Vec3>,
}

impl Default for Sky {
    fn default() -> Self {
        let dice = Battle::new(1, 0);
        let star = |number| {
            let (point, look) = (dice.draw(Purpose::Enemy, number), dice.draw(Purpose::Shot, number));
            let way = point.normalize();
            let is_hidden = way.dot(PLANET) > 0.0 && way.cross(PLANET).length() < PLANET_RADIUS;
            let (size, tint) = (look.x.abs().powi(8), Vec3::ONE + vec3(0.3, 0.0, -0.3) * look.y);
            let radius = STAR_DISTANCE * (0.0018 + 0.003 * size);
            (point.length() < 1.0 && !is_hidden).then(|| {
                Glow::ball(way * STAR_DISTANCE, radius, tint * (0.2 + 0.3 * look.z.abs() + 2.0 * size))
            })
        };
        let mote = |number| dice.draw(Purpose::Pilot, number) * DUST_SIDE / 2.0;
        Self { stars: (0..STARS).filter_map(star).collect(), motes: (0..MOTES).map(mote).collect() }
    }
}

impl Sky {
    pub fn add(&self, eye: Vec3, velocity: Vec3, glows: &mut Vec<Glow>) {
        glows.extend(self.stars.iter().map(|star| star.moved(eye)));
        glows.extend(self.motes.iter().map(|mote| {
            let offset = (*mote - eye).rem_euclid(Vec3::splat(DUST_SIDE)) - DUST_SIDE / 2.0;
            let nearness = (1.0 - 2.0 * offset.length() / DUST_SIDE).max(0.0);
            Glow::streak(eye + offset, eye + offset + velocity * 0.04, 0.05, vec3(0.5, 0.7, 1.0) * nearness)
        }));
    }
}
