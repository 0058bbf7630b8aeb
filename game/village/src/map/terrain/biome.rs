use glam::Vec2;
use noise::{
    Fbm, MultiFractal, NoiseFn, Perlin, Seedable,
    permutationtable::{NoiseHasher, PermutationTable},
};

use crate::model::{
    random::{Purpose, Random},
    scenario::TerrainRules,
    sources::Source,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Biome {
    Water,
    Beach,
    Plain,
    Forest,
    Mountain,
    HighMountain,
}

/// Each biome lies below its height, and high mountain above them all.
pub const CEILINGS: [(f64, Biome); 5] = [
    (-0.30, Biome::Water),
    (-0.185, Biome::Beach),
    (0.0, Biome::Plain),
    (0.41, Biome::Forest),
    (0.61, Biome::Mountain),
];

impl Biome {
    /// Of the ground in a large world, roughly.
    pub fn share(self) -> f64 {
        [0.164, 0.103, 0.234, 0.408, 0.077, 0.014][self as usize]
    }

    /// The share of its speed that a walker keeps here.
    #[inline]
    pub fn pace(self, rules: &TerrainRules) -> f32 {
        (self as usize).checked_sub(1).map_or(1.0, |land| rules.shares()[land])
    }

    pub fn is_walkable(self) -> bool {
        self != Self::Water
    }

    pub fn is_buildable(self) -> bool {
        !matches!(self, Self::Water | Self::HighMountain)
    }
}

impl Source {
    /// Where it is found.
    pub fn biome(self) -> Biome {
        match self {
            Self::Tree => Biome::Forest,
            Self::Rock => Biome::Mountain,
            Self::Deposit => Biome::HighMountain,
            Self::Deer => Biome::Plain,
        }
    }
}

const OCTAVES: usize = 3;

/// The continuous landscape that the grid samples.
pub struct Relief(Fbm<Perlin>);

impl Relief {
    pub fn new(seed: u64) -> Self {
        // Octaves take consecutive seeds, so ours are spread out, and leave room above.
        let seed = Random::new(seed, Purpose::Terrain, 0).below(1 << 31);
        Self(
            Fbm::new(seed)
                .set_octaves(OCTAVES)
                .set_frequency(1.0 / 500.0)
                .set_lacunarity(2.0)
                .set_persistence(0.42),
        )
    }

    /// For a shader to compute the same landscape. The height is their weighted sum.
    pub fn octaves(&self) -> [Octave; OCTAVES] {
        let Fbm { frequency, lacunarity, persistence, .. } = self.0;
        let total: f64 = (0..OCTAVES).map(|octave| persistence.powi(octave as i32)).sum();
        std::array::from_fn(|octave| Octave {
            frequency: frequency * lacunarity.powi(octave as i32),
            weight: persistence.powi(octave as i32) / total,
            lattice: PermutationTable::new(self.0.seed() + octave as u32),
        })
    }

    pub fn biome(&self, position: Vec2) -> Biome {
        let height = self.0.get(position.as_dvec2().into());
        CEILINGS
            .iter()
            .find(|(ceiling, _)| height < *ceiling)
            .map_or(Biome::HighMountain, |(_, biome)| *biome)
    }
}

/// One layer of Perlin noise.
pub struct Octave {
    pub frequency: f64,
    pub weight: f64,
    lattice: PermutationTable,
}

impl Octave {
    /// At a point of the lattice. It is diagonal: bit 0 says that x is negative, and bit 1 that y is.
    pub fn gradient(&self, x: u32, y: u32) -> u8 {
        self.lattice.hash(&[x as isize, y as isize]) as u8 & 0b11
    }
}
