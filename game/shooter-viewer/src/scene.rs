//! Turns what can be seen of a round into instances: solid hulls, and light.

use std::f32::consts::TAU;

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, vec3};
use shooter::{
    play::Body,
    rules::{
        DT, Purpose,
        enemies::{MOTHER_SHIP, MOTHER_SHIP_RADIUS},
        flight::left_of,
        score::Outcome,
        weapons::{FAST_GUNS, Level, SLOW_GUNS},
    },
};

use crate::{
    camera::Camera,
    explosions,
    models::{NOSE, NOZZLE},
    round::Round,
    sky::Sky,
};

/// As `hulls.wgsl` reads it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Hull {
    position: [f32; 3],
    scale: f32,
    /// Of any length.
    heading: [f32; 3],
    bank: f32,
}

impl Hull {
    fn new(position: Vec3, scale: f32, heading: Vec3, bank: f32) -> Self {
        Self { position: position.into(), scale, heading: heading.into(), bank }
    }
}

/// Light round a line, as `glows.wgsl` reads it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Glow {
    from: [f32; 3],
    radius: f32,
    to: [f32; 3],
    colour: [f32; 3],
}

impl Glow {
    pub fn streak(from: Vec3, to: Vec3, radius: f32, colour: Vec3) -> Self {
        Self { from: from.into(), radius, to: to.into(), colour: colour.into() }
    }

    pub fn ball(middle: Vec3, radius: f32, colour: Vec3) -> Self {
        Self::streak(middle, middle, radius, colour)
    }

    pub fn moved(self, by: Vec3) -> Self {
        Self { from: (Vec3::from(self.from) + by).into(), to: (Vec3::from(self.to) + by).into(), ..self }
    }
}

#[derive(Clone, Copy)]
pub enum Viewpoint {
    BehindTheShip,
    BesideTheMotherShip,
}

#[derive(Default)]
pub struct Scene {
    pub(crate) camera: Camera,
    /// The player, the mother ship, and then the enemies.
    pub hulls: Vec<Hull>,
    pub glows: Vec<Glow>,
    sky: Sky,
}

impl Scene {
    /// The frame is `late` by that part of a tick.
    pub fn compose(&mut self, round: &Round, late: f32, viewpoint: Viewpoint) {
        let (sight, ticks) = (&round.sight, round.sight.score.tick as f32 + late);
        let place = |body: &Body| body.position + body.velocity * (late * DT);
        let (ship, heading) = (place(&sight.ship), sight.controls.heading);
        let (camera, speed) = match viewpoint {
            Viewpoint::BehindTheShip => (round.chase.camera(ship), round.chase.speed),
            Viewpoint::BesideTheMotherShip => {
                (Camera::looking(vec3(40.0, 24.0, -78.0), vec3(36.0, 0.0, 110.0)), 0.0)
            }
        };
        self.camera = camera;

        // A lost mother ship shrinks into its fireball.
        let wreck = match sight.score.outcome {
            Some((Outcome::Lost, tick)) => ((ticks - tick as f32) * DT / 3.0).min(1.0),
            _ => 0.0,
        };
        let enemy_size = (0.27 * round.battle.spacing).min(10.0);
        self.hulls.clear();
        self.hulls.extend([
            Hull::new(ship, 1.0, heading, round.chase.bank),
            Hull::new(MOTHER_SHIP, MOTHER_SHIP_RADIUS * (1.0 - 3.0 * wreck).max(0.0), Vec3::Z, ticks * 0.002),
        ]);
        self.hulls.extend(
            sight.enemies.iter().map(|enemy| Hull::new(place(enemy), enemy_size, enemy.velocity, 0.0)),
        );

        self.glows.clear();
        self.sky.add(camera.eye, heading * speed, &mut self.glows);
        self.glows.extend(sight.shots.iter().map(|shot| {
            let is_fast = shot.velocity.length_squared() > SLOW_GUNS.speed * FAST_GUNS.speed * 1.1;
            let colour = if is_fast { vec3(0.25, 2.0, 0.9) } else { vec3(2.6, 1.3, 0.25) };
            Glow::streak(place(shot), place(shot) + shot.velocity * 0.014, 0.2, colour)
        }));
        self.add_flames(round, ship, ticks);
        if sight.beam.radius > 0.0 {
            self.add_beam(round, ship, ticks);
        }
        self.add_explosions(round, enemy_size, ticks);
        if wreck > 0.0 {
            self.add_fireball(round, 0, MOTHER_SHIP, 1.5 * MOTHER_SHIP_RADIUS, wreck, 150);
        }
    }

    fn add_flames(&mut self, round: &Round, ship: Vec3, ticks: f32) {
        let (heading, bank) = (round.sight.controls.heading, round.chase.bank);
        let left = left_of(heading) * bank.cos() - Vec3::Y * bank.sin();
        let length = (0.3 + round.chase.speed / 16.0) * (1.0 + 0.08 * (ticks * 2.1).sin());
        for side in [-1.0, 1.0] {
            let nozzle = ship + left * side * NOZZLE.x + heading * (NOZZLE.z - 0.15);
            self.glows.extend([
                Glow::streak(nozzle, nozzle - heading * length * 0.6, 0.3, vec3(0.8, 1.8, 3.0)),
                Glow::streak(nozzle, nozzle - heading * length, 0.75, vec3(0.05, 0.25, 0.9)),
            ]);
        }
    }

    /// A bright core, and rings that run down the edge of what it hits.
    fn add_beam(&mut self, round: &Round, ship: Vec3, ticks: f32) {
        const RINGS: u8 = 14;
        const ARCS: u8 = 64;

        let (heading, radius) = (round.sight.controls.heading, round.sight.beam.radius);
        let colour = match Level::earned(&round.battle, round.sight.score.kills) {
            Level::WideningBeam => vec3(0.8, 0.2, 1.6),
            _ => vec3(0.15, 0.6, 1.6),
        };
        let (nose, pulse) = (ship + heading * (NOSE + 0.5), 1.0 + 0.1 * (ticks * 0.9).sin());
        let end = nose + heading * 1500.0;
        self.glows.extend([
            Glow::streak(nose, end, 0.4 * pulse, colour + 3.0),
            Glow::streak(nose, end, 1.5 * pulse, colour * 1.2),
            Glow::ball(nose + heading, 2.4 * pulse, colour),
        ]);
        for ring in 0..RINGS {
            let along = (f32::from(ring) + (ticks / 24.0).fract()) / f32::from(RINGS);
            let middle = nose + heading * along * (350.0 + 4.0 * radius);
            let point = |arc: u8| {
                let way = Vec2::from_angle(TAU * f32::from(arc) / f32::from(ARCS)) * radius;
                middle + left_of(heading) * way.x + Vec3::Y * way.y
            };
            let shine = colour * (1.0 - along) * (along * 12.0).min(1.0);
            let width = 0.12 + 0.012 * radius;
            self.glows.extend((0..ARCS).map(|arc| Glow::streak(point(arc), point(arc + 1), width, shine)));
        }
    }

    fn add_explosions(&mut self, round: &Round, size: f32, ticks: f32) {
        let burning = &round.explosions.burning;
        // Nobody sees the sparks of one among thousands.
        let sparks = (6000 / burning.len().max(1)).min(7) as u64;
        for explosion in burning {
            let age = (ticks - explosion.tick as f32) / explosions::TICKS as f32;
            self.add_fireball(round, explosion.enemy, explosion.position, size, age, sparks);
        }
    }

    /// Its age is from 0 to 1.
    fn add_fireball(&mut self, round: &Round, seed: u64, middle: Vec3, size: f32, age: f32, sparks: u64) {
        let (left, spread) = (1.0 - age, age.sqrt());
        let heat = vec3(2.6 * left.powi(3), 1.2 * left.powi(6), 0.6 * left.powi(12));
        self.glows.push(Glow::ball(middle, size * (0.9 + 1.7 * spread), heat));
        self.glows.extend((0..sparks).map(|spark| {
            let flight = round.battle.draw(Purpose::Shot, seed << 8 | spark) * size * 5.0 * spread;
            Glow::streak(middle + flight * 0.7, middle + flight, size * 0.08, vec3(3.0, 1.4, 0.4) * left)
        }));
    }
}
