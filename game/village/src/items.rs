//! The eight items, and the four trades that make one of another.

use std::ops::{Index, IndexMut};

use polyecs::prelude::*;

use crate::{
    harvest::Source,
    time::{SECOND, Ticks},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Item {
    Wood,
    Stone,
    Ore,
    Meat,
    Plank,
    Brick,
    Iron,
    Food,
}

#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Inventory([u64; 8]);

impl Inventory {
    pub fn of(items: &[(Item, u64)]) -> Self {
        let mut inventory = Self::default();
        items.iter().for_each(|&(item, count)| inventory[item] += count);
        inventory
    }

    pub fn covers(&self, cost: &Self) -> bool {
        self.0.iter().zip(cost.0).all(|(held, needed)| *held >= needed)
    }

    pub fn add(&mut self, items: &Self) {
        self.0.iter_mut().zip(items.0).for_each(|(held, more)| *held += more);
    }

    /// Takes all of `items`, or nothing if some are missing.
    pub fn take(&mut self, items: &Self) -> bool {
        let covered = self.covers(items);
        if covered {
            self.0.iter_mut().zip(items.0).for_each(|(held, taken)| *held -= taken);
        }
        covered
    }
}

impl From<Item> for Inventory {
    fn from(item: Item) -> Self {
        Self::of(&[(item, 1)])
    }
}

impl Index<Item> for Inventory {
    type Output = u64;

    fn index(&self, item: Item) -> &u64 {
        &self.0[item as usize]
    }
}

impl IndexMut<Item> for Inventory {
    fn index_mut(&mut self, item: Item) -> &mut u64 {
        &mut self.0[item as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Trade {
    Woodcutter,
    Hunter,
    StoneMiner,
    IronMiner,
}

/// What a trade harvests, and what its workplace makes of the drop.
pub struct Recipe {
    pub source: Source,
    pub product: Item,
    pub time: Ticks,
}

impl Trade {
    /// In the order in which a village builds their workplaces.
    pub const ALL: [Self; 4] = [Self::Woodcutter, Self::Hunter, Self::StoneMiner, Self::IronMiner];

    pub fn recipe(self) -> Recipe {
        match self {
            Self::Woodcutter => Recipe { source: Source::Tree, product: Item::Plank, time: SECOND },
            Self::StoneMiner => Recipe { source: Source::Rock, product: Item::Brick, time: 3 * SECOND },
            Self::IronMiner => Recipe { source: Source::Deposit, product: Item::Iron, time: 5 * SECOND },
            Self::Hunter => Recipe { source: Source::Deer, product: Item::Food, time: 7 * SECOND },
        }
    }
}
