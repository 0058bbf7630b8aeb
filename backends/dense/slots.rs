//! Which handles are alive, and where their entities are.

use std::{
    mem,
    num::NonZeroU64,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

use crate::types::Entity;

/// The number of the table without components.
pub const BARE: usize = 0;

/// All that a lookup needs of one id, in one load: its generation, its table and its row. The table is `BARE` while the id
/// is free or reserved, so that a query needs no test for those.
#[derive(Clone, Copy)]
pub struct Slot(u64);

const ROW_BITS: u32 = 28;
const TABLE_BITS: u32 = 20;
const NO_ROW: usize = (1 << ROW_BITS) - 1;
const LAST_GENERATION: u32 = u32::MAX >> (ROW_BITS + TABLE_BITS - 32);

pub const MOST_ROWS: usize = NO_ROW;
pub const MOST_TABLES: usize = 1 << TABLE_BITS;

impl Slot {
    #[inline(always)]
    fn new(generation: u32, table: usize, row: usize) -> Self {
        Self(u64::from(generation) << (ROW_BITS + TABLE_BITS) | (table as u64) << ROW_BITS | row as u64)
    }

    #[inline(always)]
    fn vacant(generation: u32) -> Self {
        Self::new(generation, BARE, NO_ROW)
    }
}

/// The table and the row in an entity's slot, if that has its generation. It has no call, for a debug build's sake.
#[inline(always)]
pub fn locate(slots: &[Slot], entity: Entity) -> Option<(usize, usize)> {
    let bits = entity.0.get();
    if bits as u32 as usize >= slots.len() {
        return None;
    }
    let Slot(slot) = slots[bits as u32 as usize];
    if slot >> (ROW_BITS + TABLE_BITS) != bits >> 32 {
        return None;
    }
    Some(((slot >> ROW_BITS) as usize & (MOST_TABLES - 1), slot as usize & NO_ROW))
}

#[derive(Default)]
pub struct Slots {
    /// By id.
    pub all: Vec<Slot>,
    /// The next handle of each free id. The last is used first.
    free: Vec<Entity>,
    /// How many handles have been given out since `settle`: the last of `free`, and then new ones.
    reserved: AtomicUsize,
}

#[inline(always)]
fn id(entity: Entity) -> usize {
    entity.0.get() as u32 as usize
}

#[inline(always)]
fn generation(entity: Entity) -> u32 {
    (entity.0.get() >> 32) as u32
}

#[inline(always)]
fn handle(id: usize, generation: u32) -> Entity {
    Entity(NonZeroU64::new(u64::from(generation) << 32 | id as u64).expect("no generation is zero"))
}

impl Slots {
    /// The table and the row of an entity that is alive.
    #[inline]
    pub fn find(&self, entity: Entity) -> Option<(usize, usize)> {
        locate(&self.all, entity).filter(|(_, row)| *row != NO_ROW)
    }

    /// One thread reserves at a time, so a load and a store do, without the cost of a locked addition.
    #[inline]
    pub fn reserve(&self) -> Entity {
        let before = self.reserved.load(Relaxed);
        self.reserved.store(before + 1, Relaxed);
        match before.checked_sub(self.free.len()) {
            None => self.free[self.free.len() - 1 - before],
            Some(new) => {
                assert!(self.all.len() + new < u32::MAX as usize, "a world has fewer than 2^32 entities");
                handle(self.all.len() + new, 1)
            }
        }
    }

    /// Gives each reserved handle its slot.
    #[inline]
    pub fn settle(&mut self) {
        let reserved = mem::take(self.reserved.get_mut());
        let new = reserved.saturating_sub(self.free.len());
        self.free.truncate(self.free.len() - (reserved - new));
        if new > 0 {
            self.all.resize(self.all.len() + new, Slot::vacant(1));
        }
    }

    #[inline]
    pub fn place(&mut self, entity: Entity, table: usize, row: usize) {
        self.all[id(entity)] = Slot::new(generation(entity), table, row);
    }

    /// Makes the handle a reserved one again.
    pub fn vacate(&mut self, entity: Entity) {
        self.place(entity, BARE, NO_ROW);
    }

    /// An id that has had its last generation is never used again, so that dead handles stay dead.
    #[inline]
    pub fn free(&mut self, entity: Entity) {
        self.settle();
        if generation(entity) == LAST_GENERATION {
            return self.vacate(entity);
        }
        self.all[id(entity)] = Slot::vacant(generation(entity) + 1);
        self.free.push(handle(id(entity), generation(entity) + 1));
    }
}
