//! The last seconds of a fight, for a player who wants them back.

use std::collections::VecDeque;

use polyecs::{
    Error,
    prelude::*,
    rollback::{Checkpoint, Rollback},
};

use crate::{ecs, rules::Battle};

/// Ticks between two checkpoints, and so how much faster time runs backwards.
const STRIDE: u32 = 3;
/// Five seconds.
const MOST_CHECKPOINTS: u32 = 100;
/// In all checkpoints together, at some 50 bytes each.
const MOST_ENEMIES: u32 = 2_500_000;

pub struct Past<B: Backend> {
    rollback: Rollback<B>,
    /// The oldest first.
    checkpoints: VecDeque<Checkpoint<B>>,
    capacity: usize,
    ticks_to_next: u32,
}

impl<B: Backend> Past<B> {
    pub fn new(battle: &Battle) -> Self {
        let capacity = (MOST_ENEMIES / battle.enemies).clamp(1, MOST_CHECKPOINTS) as usize;
        Self { rollback: ecs::rollback(), checkpoints: VecDeque::new(), capacity, ticks_to_next: 0 }
    }

    /// Before each tick.
    pub fn record(&mut self, world: &mut World<B>) -> Result<(), Error> {
        if self.ticks_to_next == 0 {
            self.checkpoints.drain(..(self.checkpoints.len() + 1).saturating_sub(self.capacity));
            self.checkpoints.push_back(self.rollback.capture(world)?);
            self.ticks_to_next = STRIDE;
        }
        self.ticks_to_next -= 1;
        Ok(())
    }

    /// One step back, if there is one left.
    pub fn rewind(&mut self, world: &mut World<B>) -> Result<(), Error> {
        self.ticks_to_next = 0;
        self.checkpoints.pop_back().map_or(Ok(()), |checkpoint| self.rollback.restore(world, &checkpoint))
    }
}
