//! The despawned entities that a checkpoint may bring back. Their ids are kept out of use until none has them.

use std::sync::{Arc, Weak};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::types::Entity;

/// The entities of one checkpoint, in groups.
pub(crate) type Roster = Vec<Vec<Entity>>;

#[derive(Default)]
pub(crate) struct Parking {
    /// From the oldest on.
    rosters: Vec<Enrolled>,
    /// The number of the latest.
    latest: u64,
    parked: FxHashMap<Entity, Parked>,
    /// The empty entities that hold the ids in the library.
    pub(crate) stand_ins: FxHashSet<Entity>,
    /// With so many parked, it is worth a search for those that no roster has.
    crowded: usize,
    /// How many the last search has left.
    needed: usize,
}

struct Enrolled {
    number: u64,
    roster: Weak<Roster>,
    /// Whether an older one has been restored since, which may have brought back entities that this lacks.
    is_overtaken: bool,
}

struct Parked {
    stand_in: Option<Entity>,
    /// No checkpoint after this one has the entity.
    latest: u64,
}

impl Parking {
    pub(crate) fn enrol(&mut self, roster: &Arc<Roster>) {
        self.latest += 1;
        self.rosters.push(Enrolled {
            number: self.latest,
            roster: Arc::downgrade(roster),
            is_overtaken: false,
        });
        self.crowded = 0;
    }

    /// Notes a restore. It says whether another checkpoint may have a living entity that this one lacks.
    pub(crate) fn return_to(&mut self, roster: &Arc<Roster>) -> bool {
        let place = self.rosters.iter().position(|it| it.roster.as_ptr() == Arc::as_ptr(roster));
        let (own, later) =
            self.rosters[place.expect("it is enrolled")..].split_first_mut().expect("it is there");
        later.iter_mut().for_each(|later| later.is_overtaken = true);
        own.is_overtaken || later.iter().any(|later| later.roster.strong_count() > 0)
    }

    pub(crate) fn has_rosters(&self) -> bool {
        !self.rosters.is_empty()
    }

    /// Says whether it is time to `release`.
    pub(crate) fn park(&mut self, entity: Entity, stand_in: Option<Entity>) -> bool {
        self.parked.insert(entity, Parked { stand_in, latest: self.latest });
        self.stand_ins.extend(stand_in);
        self.parked.len() >= self.crowded
    }

    /// `None` if the entity is not parked.
    pub(crate) fn stand_in(&self, entity: Entity) -> Option<Option<Entity>> {
        Some(self.parked.get(&entity)?.stand_in)
    }

    pub(crate) fn unpark(&mut self, entity: Entity) {
        if let Some(Parked { stand_in: Some(stand_in), .. }) = self.parked.remove(&entity) {
            self.stand_ins.remove(&stand_in);
        }
    }

    /// Forgets the entities that no checkpoint has any more, and gives their stand-ins.
    pub(crate) fn release(&mut self) -> Vec<Entity> {
        /// A search reads every roster, and each despawn pays for so many of their entities.
        const READ_PER_DESPAWN: usize = 16;
        const FEWEST: usize = 256;

        let (mut released, before) = (Vec::new(), self.rosters.len());
        self.rosters.retain(|it| it.roster.strong_count() > 0);
        if self.rosters.len() < before {
            let oldest = self.rosters.first().map_or(u64::MAX, |it| it.number);
            self.release_if(|_, parked| parked.latest < oldest, &mut released);
        } else if self.parked.len() < self.crowded {
            return released;
        }
        let rosters: Vec<_> = self.rosters.iter().filter_map(|it| it.roster.upgrade()).collect();
        let groups = rosters.iter().flat_map(|roster| roster.iter());
        let spare = groups.clone().map(Vec::len).sum::<usize>() / READ_PER_DESPAWN + FEWEST;
        self.needed = self.needed.min(self.parked.len());
        if self.parked.len() >= 2 * self.needed + spare {
            let needed: FxHashSet<_> =
                groups.flatten().filter(|entity| self.parked.contains_key(entity)).copied().collect();
            self.release_if(|entity, _| !needed.contains(entity), &mut released);
            self.needed = needed.len();
        }
        self.crowded = 2 * self.needed + spare;
        self.parked.shrink_to(2 * self.crowded);
        self.stand_ins.shrink_to(2 * self.crowded);
        released
    }

    fn release_if(&mut self, is_free: impl FnMut(&Entity, &mut Parked) -> bool, released: &mut Vec<Entity>) {
        for stand_in in self.parked.extract_if(is_free).filter_map(|(_, parked)| parked.stand_in) {
            self.stand_ins.remove(&stand_in);
            released.push(stand_in);
        }
    }
}
