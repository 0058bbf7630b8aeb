//! A world's entities by the types that they have, which is how a snapshot and a checkpoint list them.

use std::{any::TypeId, ops::Range};

use rustc_hash::FxHashMap;

use crate::types::Entity;

/// Entities that have the same component types.
pub struct Layout {
    /// `None` for a component that is no Rust type, or whose type the library does not tell.
    pub(crate) types: Vec<Option<TypeId>>,
    pub(crate) entities: Vec<Entity>,
    /// Where in that list each stretch ends.
    ends: Vec<usize>,
}

impl Layout {
    /// `is_one_stretch` says whether the values of each type lie side by side, in the order of the entities.
    pub fn new(types: Vec<Option<TypeId>>, entities: Vec<Entity>, is_one_stretch: bool) -> Self {
        let first_end = if is_one_stretch { entities.len().max(1) } else { 1 };
        Self { ends: (first_end..=entities.len()).collect(), types, entities }
    }

    /// Adds a stretch, which may go on where the last has ended.
    #[inline]
    pub fn push(&mut self, stretch: impl IntoIterator<Item = Entity>, goes_on: bool) {
        self.entities.extend(stretch);
        match self.ends.last_mut() {
            Some(end) if goes_on => *end = self.entities.len(),
            _ => self.ends.push(self.entities.len()),
        }
    }

    pub(crate) fn retain(&mut self, is_kept: impl FnMut(&Entity) -> bool) {
        let len = self.entities.len();
        self.entities.retain(is_kept);
        if self.entities.len() < len {
            self.ends = (1..=self.entities.len()).collect();
        }
    }

    /// As ranges of `entities`.
    pub(crate) fn stretches(&self) -> impl Iterator<Item = Range<usize>> {
        self.ends.iter().scan(0, |start, end| Some(std::mem::replace(start, *end)..*end))
    }
}

/// Gathers the layouts of a library that has no tables to read them from.
#[derive(Default)]
pub struct Layouts {
    pub all: Vec<Layout>,
    places: FxHashMap<Vec<Option<TypeId>>, usize>,
    /// Neighbours tend to be alike, and then need no map.
    latest: usize,
}

impl Layouts {
    #[inline]
    pub fn of(&mut self, types: &[Option<TypeId>]) -> &mut Layout {
        if self.all.get(self.latest).is_none_or(|latest| latest.types != types) {
            self.latest = self.places.get(types).copied().unwrap_or_else(|| {
                self.places.insert(types.to_vec(), self.all.len());
                self.all.push(Layout::new(types.to_vec(), Vec::new(), false));
                self.all.len() - 1
            });
        }
        &mut self.all[self.latest]
    }
}

/// Groups entities by the types that `list` appends for each. Each is a stretch by itself.
pub fn layouts_by(
    entities: impl Iterator<Item = Entity>,
    list: impl Fn(Entity, &mut Vec<Option<TypeId>>),
) -> Vec<Layout> {
    let (mut layouts, mut types) = (Layouts::default(), Vec::new());
    for entity in entities {
        types.clear();
        list(entity, &mut types);
        layouts.of(&types).push([entity], false);
    }
    layouts.all
}
