//! The ground: a biome at each node of a grid. Every question is answered by the nearest node.

mod biome;
mod lands;

use glam::{IVec2, Vec2};
use polyecs::prelude::*;
use polyecs_bench::Checksum;
use rayon::prelude::*;

use self::lands::Lands;
pub use self::{
    biome::{Biome, CEILINGS, Octave, Relief},
    lands::Land,
};

use crate::model::space::CELL;

/// A clear line stays this far from water, which is more than a position is ever rounded by.
const CLEARANCE: f32 = 0.125;

#[derive(Resource)]
pub struct Terrain {
    /// Nodes per row. There are some on all four edges.
    width: usize,
    biomes: Vec<Biome>,
    lands: Lands,
    checksum: Checksum,
}

#[inline]
fn nearest_line(coordinate: f32) -> i32 {
    // The cast truncates, which is flooring inside the world. Adding a half before it could round a
    // coordinate up into the next cell.
    ((coordinate * (2.0 / CELL)) as i32 + 1) >> 1
}

pub fn node_at(position: Vec2) -> IVec2 {
    IVec2::new(nearest_line(position.x), nearest_line(position.y))
}

pub fn position_of(node: IVec2) -> Vec2 {
    node.as_vec2() * CELL
}

impl Terrain {
    pub fn generate(side: u32, relief: &Relief) -> Self {
        let (biomes, width) = Self::sample(side, relief);
        Self::from_biomes(biomes, width)
    }

    /// The biome of each node, row by row, and the length of a row.
    pub fn sample(side: u32, relief: &Relief) -> (Vec<Biome>, usize) {
        let width = side as usize / CELL as usize + 1;
        let mut biomes = vec![Biome::Water; width * width];
        biomes.par_chunks_mut(width).enumerate().for_each(|(y, row)| {
            for (x, biome) in (0..).zip(row) {
                *biome = relief.biome(position_of(IVec2::new(x, y as i32)));
            }
        });
        (biomes, width)
    }

    pub fn from_biomes(biomes: Vec<Biome>, width: usize) -> Self {
        let mut checksum = Checksum::new();
        for (place, nodes) in biomes.chunks(16).enumerate() {
            checksum.add((place, nodes.iter().fold(0_u64, |packed, biome| packed << 4 | *biome as u64)));
        }
        Self { width, lands: Lands::label(&biomes, width), biomes, checksum }
    }

    /// The far corner of the world.
    pub fn extent(&self) -> Vec2 {
        position_of(self.nodes() - 1)
    }

    /// The number of nodes along each axis.
    pub fn nodes(&self) -> IVec2 {
        IVec2::new(self.width as i32, (self.biomes.len() / self.width) as i32)
    }

    pub fn checksum(&self) -> Checksum {
        self.checksum
    }

    fn contains(&self, position: Vec2) -> bool {
        position.cmpge(Vec2::ZERO).all() && position.cmple(self.extent()).all()
    }

    /// Outside the world there is only water.
    pub fn biome(&self, position: Vec2) -> Biome {
        if self.contains(position) { self.biome_of(node_at(position)) } else { Biome::Water }
    }

    pub fn biome_of(&self, node: IVec2) -> Biome {
        let is_inside = (0..self.width as i32).contains(&node.x) && node.y >= 0;
        let found = is_inside.then(|| self.biomes.get(node.y as usize * self.width + node.x as usize));
        found.flatten().copied().unwrap_or(Biome::Water)
    }

    /// `None` on water.
    pub fn land(&self, position: Vec2) -> Option<Land> {
        let node = node_at(position).as_uvec2();
        self.lands.at(node.x, node.y).filter(|_| self.contains(position))
    }

    /// Where to stand at something: 1 below it, or on it if that is wet.
    pub fn spot_below(&self, target: Vec2) -> Vec2 {
        Some(target + Vec2::Y).filter(|below| self.biome(*below).is_walkable()).unwrap_or(target)
    }

    /// Whether every cell that the segment touches is dry. Testing points along it would let it cut
    /// the corner of a wet one.
    pub fn is_line_clear(&self, from: Vec2, to: Vec2) -> bool {
        let (top, bottom) = if from.y <= to.y { (from, to) } else { (to, from) };
        let slope = (bottom.x - top.x) / (bottom.y - top.y);
        let is_row_clear = |row: i32| {
            let (centre, reach) = (row as f32 * CELL, CELL / 2.0 + CLEARANCE);
            let x_at = |y: f32| top.x + slope * (y - top.y);
            let enters = if centre - reach <= top.y { top.x } else { x_at((centre - reach).min(bottom.y)) };
            let leaves =
                if centre + reach >= bottom.y { bottom.x } else { x_at((centre + reach).max(top.y)) };
            let mut columns =
                nearest_line(enters.min(leaves) - CLEARANCE)..=nearest_line(enters.max(leaves) + CLEARANCE);
            columns.all(|column| self.biome_of(IVec2::new(column, row)).is_walkable())
        };
        let mut rows = nearest_line(top.y - CLEARANCE)..=nearest_line(bottom.y + CLEARANCE);
        self.contains(from) && self.contains(to) && rows.all(is_row_clear)
    }
}

#[cfg(test)]
impl Terrain {
    /// `~` is water, `^` high mountain, and anything else plain.
    pub fn drawn(rows: &[&str]) -> Self {
        let biome = |symbol| match symbol {
            '~' => Biome::Water,
            '^' => Biome::HighMountain,
            _ => Biome::Plain,
        };
        Self::from_biomes(rows.iter().flat_map(|row| row.chars().map(biome)).collect(), rows[0].len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::random::{Purpose, Random};

    #[test]
    fn biomes_take_the_shares_of_the_original() {
        let terrain = Terrain::generate(16_384, &Relief::new(0));
        for biome in CEILINGS.map(|(_, biome)| biome).into_iter().chain([Biome::HighMountain]) {
            let count = terrain.biomes.iter().filter(|node| **node == biome).count();
            let share = count as f64 / terrain.biomes.len() as f64;
            assert!((share - biome.share()).abs() < 0.015, "{biome:?}: {share}");
        }
    }

    #[test]
    fn land_is_connected_by_sides_and_not_by_corners() {
        let terrain = Terrain::drawn(&[
            ".~.~.", //
            ".~.~~", //
            "...~.", //
            "~~~.~", //
        ]);
        let label = |x, y| {
            terrain.land(position_of(IVec2::new(x, y))).map_or('~', |land| char::from(b'0' + land.0 as u8))
        };
        let rows = [0, 1, 2, 3].map(|y| (0..5).map(|x| label(x, y)).collect::<String>());
        assert_eq!(rows, ["0~0~1", "0~0~~", "000~2", "~~~3~"]);
        assert_eq!(
            [Vec2::new(-1.0, 0.0), Vec2::new(65.0, 0.0)].map(|outside| terrain.land(outside)),
            [None, None]
        );
    }

    #[test]
    fn a_line_is_clear_exactly_when_it_keeps_off_the_water() {
        let terrain = Terrain::drawn(&[".....", ".....", "..~..", ".....", "....."]);
        let mut random = Random::new(0, Purpose::Terrain, 0);
        for case in 0..3000 {
            let (from, mut to) = (random.in_unit_square() * 64.0, random.in_unit_square() * 64.0);
            match case % 10 {
                0 => to.x = from.x,
                1 => to.y = from.y,
                _ => {}
            }
            let points = (0..=2000).map(|step| from.lerp(to, step as f32 / 2000.0));
            let gap = points.map(|point| (point - 32.0).abs().max_element() - 8.0).fold(f32::MAX, f32::min);
            if (gap - CLEARANCE).abs() > 0.05 {
                assert_eq!(terrain.is_line_clear(from, to), gap > CLEARANCE, "{from} to {to}");
            }
        }
    }
}
