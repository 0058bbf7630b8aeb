//! Finds the nearest unclaimed source, with one k-d tree per kind.
//!
//! The tree only proposes candidates. The choice among them is made here, from true positions and
//! ids, so it never depends on how the tree was filled.

use std::ops;

use glam::Vec2;
use kiddo::{MutableKdTree, SquaredEuclidean};
use polyecs::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

use crate::{
    map::terrain::Land,
    model::{
        identity::Id,
        random::{Purpose, Random},
        sources::Source,
    },
};

/// Lands lie this far apart in the tree, further than any two points of one.
const LAND_SPACING: f64 = 524_288.0;
/// Points are nudged by less than this, since kiddo cannot split a leaf of equal coordinates.
const JITTER: f32 = 0.25;
/// A source can move this far before its point in the tree does, which saves most updates.
const DEER_SLACK: f32 = 160.0;

#[derive(Resource, Clone)]
pub struct Indexes([Index; Source::ALL.len()]);

impl Default for Indexes {
    fn default() -> Self {
        Self(Source::ALL.map(|source| Index::new(if source == Source::Deer { DEER_SLACK } else { 0.0 })))
    }
}

/// Only the entries are saved. The trees are made anew, which changes no answer.
impl Serialize for Indexes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let by_id = |index: &Index| {
            let mut entries: Vec<_> = index.entries().copied().collect();
            entries.sort_unstable_by_key(|entry| entry.id);
            entries
        };
        self.0.each_ref().map(by_id).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Indexes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (saved, mut indexes) =
            (<[Vec<Entry>; Source::ALL.len()]>::deserialize(deserializer)?, Self::default());
        for (index, entries) in indexes.0.iter_mut().zip(saved) {
            let in_range =
                |entry: &Entry| entry.position.abs().cmplt(Vec2::splat(LAND_SPACING as f32 / 2.0)).all();
            if !entries.is_sorted_by(|a, b| a.id < b.id) || !entries.iter().all(in_range) {
                return Err(D::Error::custom("the entries are out of order, or outside the world"));
            }
            index.extend(entries);
        }
        Ok(indexes)
    }
}

impl ops::Index<Source> for Indexes {
    type Output = Index;

    fn index(&self, source: Source) -> &Index {
        &self.0[source as usize]
    }
}

impl ops::IndexMut<Source> for Indexes {
    fn index_mut(&mut self, source: Source) -> &mut Index {
        &mut self.0[source as usize]
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Entry {
    pub id: Id,
    pub entity: Entity,
    pub position: Vec2,
    pub land: Land,
}

struct Filed {
    entry: Entry,
    /// Where the tree has it.
    anchor: Vec2,
}

impl Filed {
    fn point(&self) -> [f64; 2] {
        let nudge = Random::new(0, Purpose::Index, self.entry.id.0.into()).in_unit_square() * JITTER;
        let [x, y] = point(self.anchor, self.entry.land);
        [x + f64::from(nudge.x), y + f64::from(nudge.y)]
    }
}

fn point(position: Vec2, land: Land) -> [f64; 2] {
    [f64::from(position.x) + f64::from(land.0) * LAND_SPACING, f64::from(position.y)]
}

pub struct Index {
    tree: MutableKdTree<f64, 2>,
    /// What the tree refused. Every search looks at all of these.
    refused: Vec<Id>,
    filed: FxHashMap<Id, Filed>,
    /// Spares the tree a search that would end on another land, after visiting much of it.
    per_land: FxHashMap<Land, usize>,
    slack: f32,
}

/// kiddo's tree cannot be cloned, so it is made anew, which changes no answer.
impl Clone for Index {
    fn clone(&self) -> Self {
        let mut clone = Self::new(self.slack);
        clone.extend(self.entries().copied().collect());
        clone
    }
}

impl Index {
    fn new(slack: f32) -> Self {
        Self {
            tree: MutableKdTree::default(),
            refused: Vec::new(),
            filed: FxHashMap::default(),
            per_land: FxHashMap::default(),
            slack,
        }
    }

    /// In any order.
    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.filed.values().map(|filed| &filed.entry)
    }

    /// Inserts in a shuffled order, as the tree stays as lopsided as it was fed.
    pub fn extend(&mut self, mut entries: Vec<Entry>) {
        entries.sort_by_cached_key(|entry| Random::new(1, Purpose::Index, entry.id.0.into()).next());
        self.filed.reserve(entries.len());
        entries.into_iter().for_each(|entry| self.insert(entry));
    }

    pub fn insert(&mut self, entry: Entry) {
        self.remove(entry.id);
        let filed = Filed { entry, anchor: entry.position };
        if self.tree.add(&filed.point(), entry.id.0).is_err() {
            self.refused.push(entry.id);
        }
        self.filed.insert(entry.id, filed);
        *self.per_land.entry(entry.land).or_default() += 1;
    }

    /// Moves an entry within its land.
    #[inline(never)]
    pub fn relocate(&mut self, id: Id, position: Vec2) {
        let Some(filed) = self.filed.get_mut(&id) else { return };
        filed.entry.position = position;
        if filed.anchor.distance_squared(position) > self.slack * self.slack
            && let Some(entry) = self.remove(id)
        {
            self.insert(entry);
        }
    }

    /// Of equally near ones, the lowest id.
    pub fn take_nearest(&mut self, from: Vec2, land: Land) -> Option<Entity> {
        self.per_land.get(&land).filter(|count| **count > 0)?;
        let point = point(from, land);
        let query = || self.tree.query(&point);
        let to_nearest_point = query().nearest_one::<SquaredEuclidean<f64>>().execute().distance.sqrt();
        // That entry may be further than its point, and another nearer than its own.
        let reach = to_nearest_point * (1.0 + 1e-9) + 2.0 * f64::from(self.slack + 2.0 * JITTER);
        let proposed = query().within::<SquaredEuclidean<f64>>(reach * reach).unsorted().execute();

        let candidates = proposed.iter().map(|found| Id(found.item)).chain(self.refused.iter().copied());
        let distance = |entry: &Entry| entry.position.as_dvec2().distance_squared(from.as_dvec2());
        let nearest = candidates
            .map(|id| &self.filed[&id].entry)
            .filter(|entry| entry.land == land)
            .min_by(|a, b| distance(a).total_cmp(&distance(b)).then(a.id.cmp(&b.id)))?;
        Some(self.remove(nearest.id)?.entity)
    }

    /// On any land, by id.
    pub fn take_within(&mut self, centre: Vec2, radius: f32) -> Vec<Entity> {
        let within = self.entries().filter(|entry| entry.position.distance(centre) <= radius);
        let mut ids: Vec<_> = within.map(|entry| entry.id).collect();
        ids.sort_unstable();
        ids.into_iter().filter_map(|id| Some(self.remove(id)?.entity)).collect()
    }

    fn remove(&mut self, id: Id) -> Option<Entry> {
        let filed = self.filed.remove(&id)?;
        *self.per_land.entry(filed.entry.land).or_default() -= 1;
        self.refused.retain(|refused| *refused != id);
        self.tree.remove(&filed.point(), id.0);
        // kiddo can misplace a point that lies on a splitting line, and then fails to remove it.
        if self.tree.size() + self.refused.len() != self.filed.len() {
            let entries = self.entries().copied().collect();
            *self = Self::new(self.slack);
            self.extend(entries);
        }
        Some(filed.entry)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Empties an index from random places, and checks each answer against a scan.
    fn check<B: Backend>(slack: f32, places: &[(Vec2, Land)]) -> usize {
        let entities = World::<B>::new().spawn_batch(places.iter().map(|_| ()));
        let numbered = (0..).zip(entities).zip(places);
        let mut entries: Vec<_> = numbered
            .map(|((id, entity), &(position, land))| Entry { id: Id(id), entity, position, land })
            .collect();
        let mut index = Index::new(slack);
        entries.iter().rev().for_each(|entry| index.insert(*entry));
        let refused = index.refused.len();

        let mut random = Random::new(7, Purpose::Index, 0);
        while !entries.is_empty() {
            let mover = random.below(entries.len() as u32) as usize;
            entries[mover].position += random.offset(0.0..2.0 * slack).round();
            index.relocate(entries[mover].id, entries[mover].position);

            let (from, land) = ((random.in_unit_square() * 80.0).round() * 8.0, Land(random.below(3)));
            let distance = |entry: &Entry| entry.position.as_dvec2().distance_squared(from.as_dvec2());
            let on_land = entries.iter().enumerate().filter(|(_, entry)| entry.land == land);
            let nearest =
                on_land.min_by(|(_, a), (_, b)| distance(a).total_cmp(&distance(b))).map(|(place, _)| place);
            assert_eq!(index.take_nearest(from, land), nearest.map(|place| entries.remove(place).entity));
        }
        assert_eq!(index.entries().count(), 0);
        refused
    }

    #[test]
    fn a_grid_fed_row_by_row_loses_nothing_and_ties_go_to_the_lowest_id() {
        let grid: Vec<_> = (0..1600)
            .map(|n| (Vec2::new((n % 40) as f32, (n / 40) as f32) * 16.0, Land(u32::from(n % 7 == 0))))
            .collect();
        polyecs::for_each_backend!(B => {
            check::<B>(0.0, &grid);
            check::<B>(DEER_SLACK, &grid);
        });
    }

    #[test]
    fn points_that_the_tree_refuses_are_still_found() {
        // So far out that the nudge is lost in rounding.
        let pile = [(Vec2::splat(1e17), Land(0)); 100];
        polyecs::for_each_backend!(B => assert!(check::<B>(0.0, &pile) > 0));
    }
}
