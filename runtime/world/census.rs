//! Tells the observers what native code has done, from the layouts before and after.

use std::any::TypeId;

use rustc_hash::FxHashMap;

use super::{Edit, Editor};
use crate::{
    backend::{Layout, Store, known_types},
    types::Entity,
};

/// Some entities of one layout, with its types.
type Group = (Vec<TypeId>, Vec<Entity>);

impl<S: Store> Editor<'_, S> {
    /// All that has gone is told of first, and then all that has come.
    pub(super) fn announce_differences(&mut self, before: &[Layout], now: &[Layout]) {
        let (before, now) = (moved::<S>(before, now), moved::<S>(now, before));
        let (had, has) = (FxHashMap::from_iter(each(&before)), FxHashMap::from_iter(each(&now)));
        for (entity, types) in each(&before) {
            let kept = has.get(&entity);
            for ty in types.iter().filter(|ty| kept.is_none_or(|kept| !kept.contains(ty))) {
                self.tell_observers(Edit::Removing(entity, *ty));
            }
            if kept.is_none() {
                self.tell_observers(Edit::Despawning(entity));
            }
        }
        for (entity, types) in each(&now) {
            let Some(old) = had.get(&entity) else {
                self.tell_observers(Edit::Spawned(&[entity], types));
                continue;
            };
            for ty in types.iter().filter(|ty| !old.contains(ty)) {
                self.tell_observers(Edit::Added(entity, *ty));
            }
        }
    }
}

/// The entities that are not at the same place of the same layout among the `others`. Most stay where they are.
fn moved<S: Store>(layouts: &[Layout], others: &[Layout]) -> Vec<Group> {
    let others: FxHashMap<_, _> = keyed(others).collect();
    let group = |(key, entities): (Key<'_>, &[Entity])| {
        let other = others.get(&key).copied().unwrap_or_default();
        let moved = entities.iter().enumerate().filter(|(place, entity)| other.get(*place) != Some(entity));
        let moved: Vec<_> = moved.map(|(_, entity)| *entity).collect();
        (!moved.is_empty())
            .then(|| (key.0.iter().flatten().map(|ty| known_types::plain::<S>(*ty)).collect(), moved))
    };
    keyed(layouts).filter_map(group).collect()
}

/// A layout's types, and how many before it look the same, as they differ only in types without a name.
type Key<'a> = (&'a [Option<TypeId>], usize);

fn keyed(layouts: &[Layout]) -> impl Iterator<Item = (Key<'_>, &[Entity])> {
    let mut counts = FxHashMap::<_, usize>::default();
    layouts.iter().map(move |layout| {
        let count = counts.entry(&*layout.types).or_default();
        *count += 1;
        ((&*layout.types, *count - 1), &*layout.entities)
    })
}

fn each(groups: &[Group]) -> impl Iterator<Item = (Entity, &[TypeId])> {
    groups.iter().flat_map(|(types, entities)| entities.iter().map(move |entity| (*entity, &**types)))
}
