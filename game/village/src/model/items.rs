//! The eight items, and the four trades that make one of another.

use std::ops::{Index, IndexMut};

use polyecs::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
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

impl Item {
    pub const ALL: [Self; 8] =
        [Self::Wood, Self::Stone, Self::Ore, Self::Meat, Self::Plank, Self::Brick, Self::Iron, Self::Food];

    pub fn name(self) -> &'static str {
        ["wood", "stone", "ore", "meat", "plank", "brick", "iron", "food"][self as usize]
    }
}

#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Inventory([u64; 8]);

impl Inventory {
    pub fn of(items: &[(Item, u64)]) -> Self {
        let mut inventory = Self::default();
        items.iter().for_each(|&(item, count)| inventory[item] += count);
        inventory
    }

    /// The items of which there are any.
    pub fn held(&self) -> impl Iterator<Item = (Item, u64)> {
        Item::ALL.into_iter().zip(self.0).filter(|(_, count)| *count > 0)
    }

    pub fn plus(&self, items: &Self, times: u64) -> Self {
        Self(std::array::from_fn(|item| self.0[item] + times * items.0[item]))
    }

    pub fn covers(&self, cost: &Self) -> bool {
        self.0.iter().zip(cost.0).all(|(held, needed)| *held >= needed)
    }

    pub fn add(&mut self, items: &Self) {
        self.0.iter_mut().zip(items.0).for_each(|(held, more)| *held += more);
    }

    /// It must have so many.
    pub fn hand_over(&mut self, item: Item, count: u64, to: &mut Self) {
        self[item] -= count;
        to[item] += count;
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Trade {
    Woodcutter,
    Hunter,
    StoneMiner,
    IronMiner,
}
