//! Keeps a changing set of entities sorted by serial.
//!
//! An entity's *position* is its number in the library's own visit order. That order changes little from run to
//! run, so the new list of entities is matched against the last one in long pieces. Only an entity that starts a
//! piece is looked up, and only those that are new to the set are sorted.

use std::mem;

use crate::types::Entity;

const GONE: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Sorter {
    /// By position.
    pub(super) entities: Vec<Entity>,
    /// Each position once, in the order of the keys.
    pub(super) positions: Vec<u32>,
    /// Beside `positions`.
    keys: Vec<u64>,
    // These four are kept only for their room.
    spare: Vec<Entity>,
    /// The new position for each old one.
    moves: Vec<u32>,
    arrivals: Vec<(u64, u32)>,
    departures: Vec<usize>,
}

impl Sorter {
    /// `list` must give each entity once. Says whether the list is another than the last.
    pub(super) fn update(
        &mut self,
        list: impl FnOnce(&mut Vec<Entity>),
        key_of: &dyn Fn(Entity) -> u64,
    ) -> bool {
        let mut now = mem::take(&mut self.spare);
        now.clear();
        list(&mut now);
        assert!(now.len() < GONE as usize, "too many entities to put in order");
        let has_changed = common_start(&self.entities, &now) < self.entities.len().max(now.len());
        if has_changed {
            self.trace(&now, key_of);
            self.follow_moves();
            self.admit_arrivals();
        }
        self.spare = mem::replace(&mut self.entities, now);
        has_changed
    }

    /// Fills `moves` and `arrivals`.
    fn trace(&mut self, now: &[Entity], key_of: &dyn Fn(Entity) -> u64) {
        self.arrivals.clear();
        self.moves.clear();
        self.moves.resize(self.entities.len(), GONE);
        let (mut old, mut new, mut after_gap) = (0, 0, 0);
        loop {
            let len = common_start(&self.entities[old..], &now[new..]);
            self.moves[old..][..len].iter_mut().zip(new as u32..).for_each(|(to, position)| *to = position);
            (old, new) = (old + len, new + len);

            let Some(&entity) = now.get(new) else { return };
            // Most libraries fill a gap with their last entity, and the list then goes on as before.
            let resumed = mem::replace(&mut after_gap, old + 1);
            if self.entities.get(resumed) == Some(&entity) {
                old = resumed;
                continue;
            }
            let key = key_of(entity);
            let rank = self
                .keys
                .last()
                .filter(|last| key <= **last)
                .and_then(|_| self.keys.binary_search(&key).ok());
            // Two entities can have one key. The one that is not found then leaves and arrives again.
            match rank
                .map(|rank| self.positions[rank] as usize)
                .filter(|position| self.entities[*position] == entity)
            {
                Some(position) => old = position,
                None => {
                    self.arrivals.push((key, new as u32));
                    new += 1;
                }
            }
        }
    }

    fn follow_moves(&mut self) {
        self.departures.clear();
        for (rank, position) in self.positions.iter_mut().enumerate() {
            *position = self.moves[*position as usize];
            if *position == GONE {
                self.departures.push(rank);
            }
        }
        let len = self.keys.len();
        for (earlier, &rank) in self.departures.iter().enumerate() {
            let later = rank + 1..self.departures.get(earlier + 1).copied().unwrap_or(len);
            self.keys.copy_within(later.clone(), rank - earlier);
            self.positions.copy_within(later, rank - earlier);
        }
        self.keys.truncate(len - self.departures.len());
        self.positions.truncate(self.keys.len());
    }

    /// Merges from the end, where most arrivals belong.
    fn admit_arrivals(&mut self) {
        self.arrivals.sort_unstable();
        let mut end = self.keys.len();
        self.keys.resize(end + self.arrivals.len(), 0);
        self.positions.resize(self.keys.len(), GONE);
        for (earlier, &(key, position)) in self.arrivals.iter().enumerate().rev() {
            let later = self.keys[..end].iter().rev().take_while(|other| **other > key).count();
            let rank = end - later;
            self.keys.copy_within(rank..end, rank + earlier + 1);
            self.positions.copy_within(rank..end, rank + earlier + 1);
            (self.keys[rank + earlier], self.positions[rank + earlier]) = (key, position);
            end = rank;
        }
    }
}

/// How many entities the two lists start with alike.
fn common_start(a: &[Entity], b: &[Entity]) -> usize {
    /// A block is compared without a branch.
    const BLOCK: usize = 8;
    let is_equal = |(a, b): &(&[Entity; BLOCK], &[Entity; BLOCK])| {
        a.iter().zip(*b).fold(0, |bits, (a, b)| bits | (a.to_bits() ^ b.to_bits())) == 0
    };
    let whole = BLOCK * a.as_chunks().0.iter().zip(b.as_chunks().0).take_while(is_equal).count();
    whole + a[whole..].iter().zip(&b[whole..]).take_while(|(a, b)| a == b).count()
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    /// Gives the handles' bits in order, and the number of lookups. Serials run against the bits.
    fn update(sorter: &mut Sorter, bits: &[u64]) -> (Vec<u64>, usize) {
        let lookups = Cell::new(0);
        sorter.update(
            |list| list.extend(bits.iter().filter_map(|bits| Entity::from_bits(*bits))),
            &|entity| {
                lookups.set(lookups.get() + 1);
                1_000_000 - entity.to_bits()
            },
        );
        (sorter.positions.iter().map(|position| bits[*position as usize]).collect(), lookups.get())
    }

    #[test]
    fn entities_with_one_key_each_come_once() {
        let mut sorter = Sorter::default();
        for bits in [[1, 2, 3, 4], [4, 3, 2, 1], [2, 5, 4, 1]] {
            sorter.update(|list| list.extend(bits.into_iter().filter_map(Entity::from_bits)), &|_| 7);
            let mut positions = sorter.positions.clone();
            positions.sort_unstable();
            assert_eq!(positions, [0, 1, 2, 3]);
        }
    }

    #[test]
    fn only_the_entities_around_a_change_are_looked_up() {
        let (mut sorter, mut bits) = (Sorter::default(), (1..=1000).map(|n| n * 2).collect::<Vec<u64>>());
        type Edit = fn(&mut Vec<u64>);
        let edits: [(Edit, usize); 6] = [
            (|_| (), 1000),
            (|_| (), 0),
            (|bits| _ = bits.swap_remove(300), 1),
            (|bits| _ = bits.remove(5), 1),
            (|bits| bits.insert(0, 777), 1),
            (|bits| bits.rotate_left(400), 2),
        ];
        for (edit, lookups) in edits {
            edit(&mut bits);
            let mut expected = bits.clone();
            expected.sort_by(|a, b| b.cmp(a));
            assert_eq!(update(&mut sorter, &bits), (expected, lookups));
        }
    }
}
