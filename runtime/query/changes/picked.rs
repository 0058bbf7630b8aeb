//! The rows that a filter has picked for one run.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::ledger::clear;
use crate::{
    backend::{Location, Span},
    types::Entity,
};

#[derive(Default)]
pub(crate) struct Picked {
    /// Each is a single row. They are in the library's order, so that of the writes makes no difference.
    pub(crate) rows: Vec<Span>,
    /// Each row's entity, and whether it has been handed to the system. It is empty unless the system can fail.
    reached: Vec<(Entity, AtomicBool)>,
}

impl Picked {
    /// `find` gives the row of an entity that matches, which may come twice. `entity_at` is given if the system can fail.
    #[inline]
    pub(super) fn fill(
        &mut self,
        entities: &[Entity],
        find: impl Fn(Entity) -> Option<Location>,
        entity_at: Option<impl Fn(Location) -> Entity>,
    ) {
        clear(&mut self.rows);
        for entity in entities {
            if let Some(row) = find(*entity) {
                self.rows.push(Span::new(row, 1));
            }
        }
        if !self.rows.is_sorted_by(|earlier, later| earlier.start.rank() < later.start.rank()) {
            self.rows.sort_unstable_by_key(|row| row.start.rank());
            self.rows.dedup_by_key(|row| row.start.rank());
        }
        clear(&mut self.reached);
        if let Some(entity_at) = entity_at {
            self.reached.extend(self.rows.iter().map(|row| (entity_at(row.start), AtomicBool::new(false))));
        }
    }

    /// Whether the row is picked. If so, it counts as handed to the system.
    pub(crate) fn reach(&self, location: Location) -> bool {
        let Ok(place) = self.rows.binary_search_by_key(&location.rank(), |row| row.start.rank()) else {
            return false;
        };
        if let Some((_, is_reached)) = self.reached.get(place) {
            is_reached.store(true, Relaxed);
        }
        true
    }

    /// As `reach`, for a row that is known to be picked.
    #[inline]
    pub(crate) fn note_reached(&self, location: Location) {
        if !self.reached.is_empty() {
            self.reach(location);
        }
    }

    pub(super) fn reached(&self) -> Vec<Entity> {
        let reached = self.reached.iter().filter(|(_, is_reached)| is_reached.load(Relaxed));
        reached.map(|(entity, _)| *entity).collect()
    }
}
