//! Which handles are alive, and where their entities are.

use std::{
    mem,
    num::NonZeroU64,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

use crate::types::Entity;

/// The number of the table without components.
pub const BARE: usize = 0;

/// All that a lookup needs of one id.
#[derive(Clone, Copy)]
pub struct Slot {
    pub generation: u32,
    /// `BARE` while the id is free or reserved, so that a query needs no test for those.
    pub table: u32,
    pub row: u32,
}

impl Slot {
    const NO_ROW: u32 = u32::MAX;

    fn vacant(generation: u32) -> Self {
        Self { generation, table: BARE as u32, row: Self::NO_ROW }
    }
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
fn handle(id: usize, generation: u32) -> Entity {
    Entity(NonZeroU64::new(u64::from(generation) << 32 | id as u64).expect("no generation is zero"))
}

impl Slots {
    /// The table and the row of an entity that is alive.
    #[inline]
    pub fn find(&self, entity: Entity) -> Option<(usize, usize)> {
        let slot = self.all.get(id(entity))?;
        let is_alive = slot.generation == (entity.0.get() >> 32) as u32 && slot.row != Slot::NO_ROW;
        is_alive.then_some((slot.table as usize, slot.row as usize))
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
        let slot = &mut self.all[id(entity)];
        (slot.table, slot.row) = (table as u32, row as u32);
    }

    /// Makes the handle a reserved one again.
    pub fn vacate(&mut self, entity: Entity) {
        self.place(entity, BARE, Slot::NO_ROW as usize);
    }

    #[inline]
    pub fn free(&mut self, entity: Entity) {
        self.settle();
        let slot = &mut self.all[id(entity)];
        *slot = Slot::vacant(slot.generation.wrapping_add(1).max(1));
        self.free.push(handle(id(entity), slot.generation));
    }
}
