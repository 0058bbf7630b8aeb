//! Finds the shots near an enemy. They are filed anew on each tick, in a hashed grid.

use glam::{IVec3, Vec3};
use polyecs::prelude::*;

use super::Battle;

/// In spacings of the formation. Most shots miss, which keeps many in the air.
const HIT_DISTANCE: f32 = 0.065;
const CELL: f32 = 0.5;

const NONE: u32 = u32::MAX;

struct Shot<K> {
    key: K,
    position: Vec3,
    has_hit: bool,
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
    /// A shot, and the next link.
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

    /// Files it in every cell that it reaches into.
    pub fn file(&mut self, key: K, position: Vec3) {
        let (first, last) = (self.cell(position - self.reach), self.cell(position + self.reach));
        for z in first.z..=last.z {
            for y in first.y..=last.y {
                for x in first.x..=last.x {
                    let (word, bit) = self.place(IVec3::new(x, y, z));
                    self.occupied[word] |= bit;
                    self.links.push((self.shots.len() as u32, self.heads[word]));
                    self.heads[word] = self.links.len() as u32 - 1;
                }
            }
        }
        self.shots.push(Shot { key, position, has_hit: false });
    }

    /// Whether any shot hits an enemy here. A shot hits all within its reach in that tick, so the order
    /// of asking cannot matter.
    #[inline]
    pub fn strike(&mut self, position: Vec3) -> bool {
        let (word, bit) = self.place(self.cell(position));
        self.occupied[word] & bit != 0 && self.search(word, position)
    }

    #[inline(never)]
    fn search(&mut self, word: usize, position: Vec3) -> bool {
        let (mut link, mut is_hit) = (self.heads[word], false);
        while let Some(&(shot, next)) = self.links.get(link as usize) {
            let shot = &mut self.shots[shot as usize];
            if shot.position.distance_squared(position) < self.reach * self.reach {
                (shot.has_hit, is_hit) = (true, true);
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
        self.shots.drain(..).filter(|shot| shot.has_hit).map(|shot| shot.key)
    }

    /// Truncating makes the cells at zero twice as wide, which does no harm.
    #[inline]
    fn cell(&self, position: Vec3) -> IVec3 {
        (position * self.cells_per_unit).as_ivec3()
    }

    #[inline]
    fn place(&self, cell: IVec3) -> (usize, u64) {
        let [x, y, z] = cell.as_uvec3().to_array();
        let hash =
            x.wrapping_add(y.wrapping_mul(0x9E37_79B1)).wrapping_add(z.wrapping_mul(0x85EB_CA77)) as usize;
        ((hash / 64) & (self.occupied.len() - 1), 1 << (hash % 64))
    }
}
