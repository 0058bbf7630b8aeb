//! The game's arithmetic. The mother ship is at the origin, y is up, and the enemies come down the z axis.

pub mod enemies;
pub mod flight;
pub mod pilot;
pub mod score;
pub mod shots;
pub mod weapons;

use glam::Vec3;
use polyecs::prelude::*;
use rand_xoshiro::{
    SplitMix64,
    rand_core::{RngCore, SeedableRng},
};

pub const SECOND: u32 = 60;
pub const DT: f32 = 1.0 / SECOND as f32;

/// What follows from the size and the seed. The formation is equally large at every size, so with more
/// enemies each is smaller and there are more guns, and the game takes the same course.
#[derive(Resource, Clone, Copy)]
pub struct Battle {
    pub enemies: u32,
    pub seed: u64,
    /// Enemies along an edge of the formation.
    pub across: u32,
    /// Between neighbours in it.
    pub spacing: f32,
}

impl Battle {
    pub fn new(enemies: u32, seed: u64) -> Self {
        let across = (1..).find(|across: &u32| across.pow(3) >= enemies).expect("some cube is large enough");
        Self { enemies, seed, across, spacing: enemies::FORMATION_SIDE / across as f32 }
    }

    /// The mother ship's, at the start.
    pub fn hull(&self) -> u32 {
        self.enemies.div_ceil(enemies::ENEMIES_PER_HULL)
    }

    /// Three numbers from -1 up to 1, which depend on the seed and the arguments alone.
    pub fn draw(&self, purpose: Purpose, number: u64) -> Vec3 {
        let mix = |word| SplitMix64::seed_from_u64(word).next_u64();
        let bits = mix(mix(mix(self.seed) ^ purpose as u64) ^ number);
        Vec3::from_array([0, 21, 42].map(|shift| (bits >> shift & 0x1F_FFFF) as f32)) / 0x10_0000 as f32 - 1.0
    }
}

#[derive(Clone, Copy)]
pub enum Purpose {
    Enemy,
    Pilot,
    Shot,
}

#[inline]
pub fn moved(position: Vec3, velocity: Vec3) -> Vec3 {
    position + velocity * DT
}

#[inline]
pub fn bits(vector: Vec3) -> [u32; 3] {
    vector.to_array().map(f32::to_bits)
}
