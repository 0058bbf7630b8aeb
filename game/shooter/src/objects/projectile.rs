use glam::Vec3;
use polyecs_bench::Checksum;

use crate::{
    play::Body,
    rules::{
        self, Battle, bits,
        score::{Fate, Score},
        weapons::{self, SHOT_LIFETIME},
    },
};

/// There is one kind, so nobody would box it.
pub struct Projectile {
    pub id: u64,
    pub position: Vec3,
    velocity: Vec3,
    ticks_left: u32,
}

impl Projectile {
    pub fn new(battle: &Battle, id: u64, position: Vec3, ahead: Vec3) -> Self {
        Self { id, position, velocity: weapons::shot_velocity(battle, id, ahead), ticks_left: SHOT_LIFETIME }
    }

    /// Says whether it flies on.
    pub fn update(&mut self, score: &mut Score) -> bool {
        self.position = rules::moved(self.position, self.velocity);
        self.ticks_left -= 1;
        if self.ticks_left == 0 {
            score.record(Fate::Spent, self.id, self.position);
        }
        self.ticks_left > 0
    }

    pub fn body(&self) -> Body {
        Body { id: self.id, position: self.position, velocity: self.velocity }
    }

    pub fn checksum(&self, checksum: &mut Checksum) {
        checksum.add(("projectile", self.id, (bits(self.position), bits(self.velocity)), self.ticks_left));
    }
}
