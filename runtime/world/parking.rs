//! While a world has checkpoints, a despawn keeps the entity's id, so that a restore can give the same handle back.

use super::Editor;
use crate::{
    backend::{Layout, Store, known_types},
    journal::Journal,
    types::{Entity, Error},
};

impl<S: Store> Editor<'_, S> {
    #[inline]
    pub(super) fn contains(&self, entity: Entity) -> bool {
        self.store.contains(entity) && !self.tally.journal().hides(entity)
    }

    /// As `Store::despawn`.
    pub(super) fn despawn_or_park(&mut self, entity: Entity) -> bool {
        if !self.tally.journal().has_checkpoints() {
            return self.store.despawn(entity);
        }
        if !self.store.contains(entity) {
            return false;
        }
        let stand_in = self.store.park(entity);
        if self.tally.journal().parking().park(entity, stand_in) {
            self.release_parked();
        }
        true
    }

    /// Without observers. Unless `are_wanted` by some checkpoint, their ids are free at once.
    pub(crate) fn despawn_quietly(&mut self, entities: &[Entity], are_wanted: bool) {
        self.tally.journal().set_has_checkpoints(are_wanted);
        self.unobserved(|world| entities.iter().for_each(|entity| _ = world.despawn_one(*entity)));
        self.tally.journal().set_has_checkpoints(true);
    }

    /// Gives the library the ids back that no checkpoint needs.
    #[cold]
    pub(crate) fn release_parked(&mut self) {
        let journal = self.tally.journal();
        let mut parking = journal.parking();
        let (released, has_checkpoints) = (parking.release(), parking.has_rosters());
        drop(parking);
        if !has_checkpoints {
            journal.set_has_checkpoints(false);
        }
        released.into_iter().for_each(|stand_in| _ = self.store.despawn(stand_in));
    }

    /// Fails unless [`revive`](Self::revive) can take them. Native code may have despawned one, or its stand-in.
    pub(crate) fn check_revival(&self, entities: &[Entity]) -> Result<(), Error> {
        let (parking, is_there) = (self.tally.journal().parking(), |stand_in| self.store.contains(stand_in));
        let is_lost = |entity: &&Entity| {
            !parking.stand_in(**entity).is_some_and(|stand_in| stand_in.is_none_or(is_there))
        };
        entities.iter().find(is_lost).map_or(Ok(()), |entity| Err(Error::CannotRevive(*entity)))
    }

    /// Makes parked handles reserved ones.
    pub(crate) fn revive(&mut self, entities: &[Entity]) {
        let mut parking = self.tally.journal().parking();
        entities.iter().for_each(|entity| parking.unpark(*entity));
        drop(parking);
        self.store.revive(entities);
    }
}

/// All the entities that are alive, by their types.
pub(crate) fn layouts<S: Store>(store: &S, journal: &Journal) -> Vec<Layout> {
    let mut layouts = store.layouts(&known_types::all());
    if journal.has_checkpoints() {
        let parking = journal.parking();
        // In a shared world, a stand-in may have been given anything.
        let may_have_stand_ins = |layout: &&mut Layout| journal.is_shared() || layout.types.is_empty();
        for layout in layouts.iter_mut().filter(|_| !parking.stand_ins.is_empty()).filter(may_have_stand_ins)
        {
            layout.retain(|entity| !parking.stand_ins.contains(entity));
        }
    }
    layouts.retain(|layout| !layout.entities.is_empty());
    layouts
}

/// How many of the store's entities are stand-ins.
pub(super) fn stand_ins<S: Store>(store: &S, journal: &Journal) -> usize {
    if !journal.has_checkpoints() {
        return 0;
    }
    journal.parking().stand_ins.iter().filter(|stand_in| store.contains(**stand_in)).count()
}
