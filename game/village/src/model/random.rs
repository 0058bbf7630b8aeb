use std::ops::Range;

use glam::Vec2;
use polyecs::prelude::*;
use serde::{Deserialize, Serialize};

/// A stream of random numbers. Each entity that decides has its own, so visit order cannot matter.
///
/// It is Sebastiano Vigna's SplitMix64, kept here because a crate's streams may change with its
/// version, and every checksum with them.
#[derive(Component, Clone, Hash, Serialize, Deserialize)]
pub struct Random(u64);

/// What a stream is for, so that no two uses share one.
#[derive(Clone, Copy)]
pub enum Purpose {
    Terrain,
    Resource,
    Village,
    Index,
    Order,
    Yard,
}

impl Random {
    pub fn new(seed: u64, purpose: Purpose, number: u64) -> Self {
        let of_purpose = Self(Self(seed).next() ^ purpose as u64).next();
        Self(Self(of_purpose ^ number).next())
    }

    pub fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    /// From 0 up to 1.
    pub fn fraction(&mut self) -> f32 {
        const BITS: u32 = f32::MANTISSA_DIGITS;
        (self.next() >> (64 - BITS)) as f32 / (1 << BITS) as f32
    }

    pub fn between(&mut self, range: Range<f32>) -> f32 {
        range.start + self.fraction() * (range.end - range.start)
    }

    pub fn below(&mut self, limit: u32) -> u32 {
        (((self.next() >> 32) * u64::from(limit)) >> 32) as u32
    }

    pub fn in_unit_square(&mut self) -> Vec2 {
        Vec2::new(self.fraction(), self.fraction())
    }

    /// A step in any direction. It uses no sine, whose last bit differs between platforms.
    pub fn offset(&mut self, distance: Range<f32>) -> Vec2 {
        loop {
            let point = self.in_unit_square() * 2.0 - 1.0;
            if (1e-4..=1.0).contains(&point.length_squared()) {
                return point * (self.between(distance) / point.length());
            }
        }
    }
}
