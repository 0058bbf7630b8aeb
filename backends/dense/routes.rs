//! The moves between tables, each worked out once.

use std::{any::TypeId, hash::BuildHasher};

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{
    slots::{BARE, MOST_TABLES},
    table::{Kind, Kinds, Table},
};

/// How an entity of one table gets or loses some types.
pub struct Route {
    /// Each type as it was named, with its column in the target if that has one.
    pub named: Box<[(TypeId, Option<u32>)]>,
    /// For each column of the source, the one of the target that takes its value. `None` for a named type.
    pub kept: Box<[Option<u32>]>,
    pub target: usize,
}

#[derive(Clone, Copy)]
pub enum Edit {
    Insert,
    Remove,
}

pub struct Routes {
    all: Vec<Route>,
    /// By the edit, and then by the source table and a hash of the types, which is a constant where they are.
    places: [FxHashMap<(u32, u64), u32>; 2],
    /// The tables, by their ids in order.
    numbers: FxHashMap<Vec<TypeId>, usize>,
}

impl Routes {
    pub fn new() -> Self {
        let numbers = FxHashMap::from_iter([(Vec::new(), BARE)]);
        Self { all: Vec::new(), places: Default::default(), numbers }
    }

    /// The target is added to the tables if it is new. The kinds of an insertion must differ.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn find<'a>(
        &mut self,
        tables: &mut Vec<Table>,
        source: usize,
        edit: Edit,
        kinds: impl Kinds<'a>,
    ) -> &Route {
        let hash =
            kinds.clone().fold(0, |hash: u64, kind| hash.rotate_left(7) ^ FxBuildHasher.hash_one(kind.id));
        let key = (source as u32, hash);
        let is_right = |place: &usize| {
            let named = &self.all[*place].named;
            named.len() == kinds.len() && kinds.clone().zip(named).all(|(kind, (id, _))| kind.id == *id)
        };
        let known = self.places[edit as usize].get(&key).map(|place| *place as usize).filter(is_right);
        let place = known.unwrap_or_else(|| self.add(tables, key, edit, kinds.copied().collect()));
        &self.all[place]
    }

    #[cold]
    fn add(&mut self, tables: &mut Vec<Table>, key: (u32, u64), edit: Edit, named: Vec<Kind>) -> usize {
        let before = Vec::from_iter(tables[key.0 as usize].columns.iter().map(|column| column.kind));
        let is_kept = |kind: &&Kind| named.iter().all(|other| other.id != kind.id);
        let mut after = Vec::from_iter(before.iter().filter(is_kept).copied());
        if let Edit::Insert = edit {
            after.extend(&named);
            after.sort_by_key(|kind| kind.id);
        }
        let target = *self.numbers.entry(after.iter().map(|kind| kind.id).collect()).or_insert_with(|| {
            assert!(
                tables.len() < MOST_TABLES,
                "`dense` holds at most {MOST_TABLES} different sets of components"
            );
            tables.push(Table::new(&after));
            tables.len() - 1
        });

        let place_of = |kind: &Kind| tables[target].place_of(kind.id).map(|place| place as u32);
        self.all.push(Route {
            named: named.iter().map(|kind| (kind.id, place_of(kind))).collect(),
            kept: before.iter().map(|kind| Some(kind).filter(is_kept).and_then(place_of)).collect(),
            target,
        });
        self.places[edit as usize].insert(key, u32::try_from(self.all.len() - 1).expect("memory ends first"));
        self.all.len() - 1
    }
}
