//! The pictures, drawn as shapes at start-up. Each faces right.

mod buildings;
mod nature;
mod pen;
mod people;

use village::model::{buildings::Building, items::Trade, neighbours::Role, sources::Source};

use self::pen::Pen;

/// The side of a picture, in pixels.
pub const PIXELS: u32 = 256;

/// How far down its picture a thing touches the ground.
pub const FOOT: f32 = 0.88;

struct Entry {
    /// In the world.
    side: f32,
    /// On the screen, in points, so that it can be told apart from far out.
    least: f32,
    draw: fn(&mut Pen),
}

const fn entry(side: f32, least: f32, draw: fn(&mut Pen)) -> Entry {
    Entry { side, least, draw }
}

const ENTRIES: [Entry; Picture::COUNT] = [
    entry(102.0, 3.5, nature::pine),
    entry(102.0, 3.5, nature::oak),
    entry(102.0, 3.5, nature::birch),
    entry(102.0, 3.5, nature::fir),
    entry(38.0, 2.5, nature::boulder),
    entry(38.0, 2.5, nature::stones),
    entry(38.0, 3.0, nature::deposit),
    entry(51.0, 4.0, |pen| nature::deer(pen, false)),
    entry(51.0, 4.0, |pen| nature::deer(pen, true)),
    entry(51.0, 11.0, |pen| people::villager(pen, Trade::Woodcutter, 0)),
    entry(51.0, 11.0, |pen| people::villager(pen, Trade::Woodcutter, 1)),
    entry(51.0, 11.0, |pen| people::villager(pen, Trade::Hunter, 2)),
    entry(51.0, 11.0, |pen| people::villager(pen, Trade::Hunter, 1)),
    entry(51.0, 11.0, |pen| people::villager(pen, Trade::StoneMiner, 0)),
    entry(51.0, 11.0, |pen| people::villager(pen, Trade::StoneMiner, 3)),
    entry(51.0, 11.0, |pen| people::villager(pen, Trade::IronMiner, 2)),
    entry(51.0, 11.0, |pen| people::villager(pen, Trade::IronMiner, 3)),
    entry(230.0, 20.0, buildings::hall),
    entry(102.0, 10.0, buildings::stockpile),
    entry(154.0, 14.0, buildings::woodcutter_hut),
    entry(154.0, 14.0, buildings::hunter_hut),
    entry(154.0, 14.0, buildings::miner_hut),
    entry(154.0, 14.0, buildings::smithy),
    entry(58.0, 22.0, people::carrier),
    entry(58.0, 22.0, people::raider),
    entry(58.0, 22.0, people::guard),
];

/// A place in `ENTRIES`, and a layer of the texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Picture(pub u8);

impl Picture {
    pub const COUNT: usize = 26;

    #[inline]
    pub fn of_source(source: Source, variety: u8) -> Self {
        let (first, variants) = [(0, 3), (4, 1), (6, 0), (7, 1)][source as usize];
        Self(first + (variety & variants))
    }

    pub fn of_villager(trade: Trade, variety: u8) -> Self {
        Self(9 + 2 * trade as u8 + variety % 2)
    }

    pub fn of_envoy(role: Role) -> Self {
        Self(23 + role.kind() as u8)
    }

    pub fn of_building(building: Building) -> Self {
        Self(match building {
            Building::Main => 17,
            Building::Stockpile => 18,
            Building::Workplace(trade) => 19 + trade as u8,
        })
    }

    pub fn all() -> impl Iterator<Item = Self> {
        (0..Self::COUNT as u8).map(Self)
    }

    /// In the world, at a zoom.
    pub fn side(self, zoom: f32) -> f32 {
        let Entry { side, least, .. } = ENTRIES[usize::from(self.0)];
        side.max(least / zoom)
    }

    /// Premultiplied RGBA, and each halving of it down to one pixel.
    pub fn levels(self) -> Vec<Vec<u8>> {
        let mut pen = Pen::new(PIXELS);
        (ENTRIES[usize::from(self.0)].draw)(&mut pen);
        std::iter::successors(Some(pen.finish()), |larger| halve(larger)).collect()
    }
}

fn halve(pixels: &[u8]) -> Option<Vec<u8>> {
    let side = Some((pixels.len() / 4).isqrt()).filter(|side| *side > 1)?;
    let mean = |place: usize| {
        let (channel, x, y) = (place % 4, place / 4 % (side / 2), place / 4 / (side / 2));
        let four =
            [0, 1, side, side + 1].map(|step| u16::from(pixels[4 * (2 * y * side + 2 * x + step) + channel]));
        (four.iter().sum::<u16>() / 4) as u8
    };
    Some((0..pixels.len() / 4).map(mean).collect())
}
