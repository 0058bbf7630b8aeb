//! Finds the shots near an enemy. They are filed anew on each tick, in a hashed grid.

use std::sync::atomic::{AtomicBool, Ordering};

use glam::Vec3;
use polyecs::prelude::*;

use super::{Battle, bits};

/// In spacings of the formation. Most shots miss, which keeps many in the air.
const HIT_DISTANCE: f32 = 0.065;
const CELL: f32 = 0.5;

const NONE: u32 = u32::MAX;

/// What a step along each axis adds to the hash of a cell.
const STRIDES: [u32; 3] = [1, 0x9E37_79B1, 0x85EB_CA77];

/// By the set of axes along which a shot reaches into a second cell: what to add to the hash of its first, for each cell.
const NEIGHBOURS: [[u32; 8]; 8] = {
    let (mut table, mut axes) = ([[0_u32; 8]; 8], 1_usize);
    while axes < 8 {
        let (axis, others) = (axes.trailing_zeros() as usize, axes & (axes - 1));
        let (half, mut cell) = (1 << others.count_ones(), 0);
        while cell < half {
            table[axes][cell] = table[others][cell];
            table[axes][half + cell] = table[others][cell].wrapping_add(STRIDES[axis]);
            cell += 1;
        }
        axes += 1;
    }
    table
};

struct Shot<K> {
    key: K,
    position: Vec3,
    has_hit: AtomicBool,
}

/// `K` is what the owner knows a shot by.
#[derive(Resource)]
pub struct ShotGrid<K> {
    reach: f32,
    cells_per_unit: f32,
    shots: Vec<Shot<K>>,
    /// A bit per hash, in a table so sparse that most enemies look no further.
    occupied: Vec<u64>,
    /// For each word of that, the start of a list in `links`.
    heads: Vec<u32>,
    /// A shot, and the next link. Until `index`, the hash of a cell stands in for that.
    links: Vec<(u32, u32)>,
}

impl<K: Copy> ShotGrid<K> {
    pub fn new(battle: &Battle) -> Self {
        let words = (battle.enemies as usize / 4).next_power_of_two();
        Self {
            reach: HIT_DISTANCE * battle.spacing,
            cells_per_unit: 1.0 / (CELL * battle.spacing),
            shots: Vec::new(),
            occupied: vec![0; words],
            heads: vec![NONE; words],
            links: Vec::new(),
        }
    }

    /// Files it in every cell that it reaches into. How many those are cannot be foreseen, so nothing branches on it.
    #[inline(always)]
    pub fn file(&mut self, key: K, position: Vec3) {
        let (first, last) = (self.cell(position - self.reach), self.cell(position + self.reach));
        let axes: usize = (0..3).map(|axis| usize::from(first[axis] != last[axis]) << axis).sum();
        let (shot, len) = (self.shots.len() as u32, self.links.len() + (1 << axes.count_ones()));
        self.links.extend_from_slice(&NEIGHBOURS[axes].map(|step| (shot, hash(first).wrapping_add(step))));
        self.links.truncate(len);
        self.shots.push(Shot { key, position, has_hit: AtomicBool::new(false) });
    }

    /// Once, after the last shot is filed.
    pub fn index(&mut self) {
        let words = self.occupied.len();
        for ((_, next), link) in self.links.iter_mut().zip(0..) {
            let (word, bit) = place(*next, words);
            self.occupied[word] |= bit;
            *next = std::mem::replace(&mut self.heads[word], link);
        }
    }

    /// Whether any shot hits an enemy here. A shot hits all within its reach in that tick, so the order
    /// of asking cannot matter.
    #[inline]
    pub fn strike(&self, position: Vec3) -> bool {
        let (word, bit) = place(hash(self.cell(position)), self.occupied.len());
        self.occupied[word] & bit != 0 && self.search(word, position.x, position.y, position.z)
    }

    /// A `Vec3` would be passed through memory, and the caller's loop would stall on that copy in every row.
    #[inline(never)]
    fn search(&self, word: usize, x: f32, y: f32, z: f32) -> bool {
        let (position, mut link, mut is_hit) = (Vec3::new(x, y, z), self.heads[word], false);
        while let Some(&(shot, next)) = self.links.get(link as usize) {
            let shot = &self.shots[shot as usize];
            if shot.position.distance_squared(position) < self.reach * self.reach {
                shot.has_hit.store(true, Ordering::Relaxed);
                is_hit = true;
            }
            link = next;
        }
        is_hit
    }

    /// Empties the grid, and gives the shots that have hit, in the order filed.
    pub fn clear(&mut self) -> impl DoubleEndedIterator<Item = K> {
        self.occupied.fill(0);
        self.heads.fill(NONE);
        self.links.clear();
        self.shots.drain(..).filter_map(|shot| shot.has_hit.into_inner().then_some(shot.key))
    }

    #[inline]
    fn cell(&self, position: Vec3) -> [u32; 3] {
        /// Floats of this size are whole numbers, so their bits count cells. A cast to an integer costs far more.
        const FAR: f32 = 1.5 * (1 << 23) as f32;
        bits(position * self.cells_per_unit + FAR)
    }
}

#[inline]
fn hash(cell: [u32; 3]) -> u32 {
    cell.iter().zip(STRIDES).fold(0, |hash, (along, stride)| along.wrapping_mul(stride).wrapping_add(hash))
}

#[inline]
fn place(hash: u32, words: usize) -> (usize, u64) {
    ((hash as usize / 64) & (words - 1), 1 << (hash % 64))
}
