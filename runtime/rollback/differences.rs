//! Finds where a checkpoint's entities are now.
//!
//! Most keep their rows, so the two lists of each group are compared side by side. Only the rest is looked up.

use std::{any::TypeId, cmp::Ordering};

use rustc_hash::FxHashMap;

use crate::{
    backend::{Layout, Store},
    journal::Roster,
    types::Entity,
};

/// A layout of a world, as a rollback sees it.
pub(super) struct Group {
    /// Sorted, and the transient ones too. They pair a checkpoint's groups with those of a later moment.
    pub(super) types: Vec<Option<TypeId>>,
    pub(super) listed: Vec<TypeId>,
    pub(super) layout: Layout,
}

/// Entities that are neighbours in a group of the checkpoint, and lie in one stretch of the world.
#[derive(Clone, Copy)]
pub(super) struct Run {
    pub(super) group: usize,
    pub(super) row: usize,
    pub(super) len: usize,
    /// The world's group.
    pub(super) now: usize,
}

impl Run {
    /// Each with its group.
    pub(super) fn rows(self) -> impl Iterator<Item = (usize, usize)> {
        (self.row..self.row + self.len).map(move |row| (self.group, row))
    }
}

pub(super) struct Differences {
    pub(super) survivors: Vec<Run>,
    /// For each group of the checkpoint, the rows whose entities have been despawned.
    pub(super) gone: Vec<Vec<usize>>,
    /// The entities that the checkpoint lacks.
    pub(super) later: Vec<Entity>,
}

impl Differences {
    pub(super) fn between<S: Store>(roster: &Roster, types: &[Vec<Option<TypeId>>], now: &[Group]) -> Self {
        let mut by_types: FxHashMap<_, _> = types.iter().zip(0..).collect();
        let (mut survivors, mut strays) = (Vec::new(), Vec::new());
        let (mut gone, mut compared) = (vec![Vec::new(); roster.len()], vec![0; roster.len()]);
        for (place, Group { types, layout, .. }) in now.iter().enumerate() {
            let Some(group) = by_types.remove(types) else {
                strays.extend(layout.entities.iter().map(|entity| (*entity, place)));
                continue;
            };
            let row = &mut compared[group];
            for mut rest in layout.stretches().map(|stretch| &layout.entities[stretch]) {
                while let Some(entity) = rest.first() {
                    let then = &roster[group][*row..];
                    let len = common_start(then, rest);
                    if len > 0 {
                        survivors.push(Run { group, row: *row, len, now: place });
                        (*row, rest) = (*row + len, &rest[len..]);
                        continue;
                    }
                    let order =
                        then.first().map_or(Ordering::Greater, |earlier| order::<S>(*earlier, *entity));
                    if order.is_le() {
                        gone[group].push(*row);
                        *row += 1;
                    }
                    if order.is_ge() {
                        strays.push((*entity, place));
                        rest = &rest[1..];
                    }
                }
            }
        }

        let mut moved: FxHashMap<_, _> = strays.iter().copied().collect();
        for (group, rows) in gone.iter_mut().enumerate() {
            rows.extend(compared[group]..roster[group].len());
            rows.retain(|&row| {
                let run = moved.remove(&roster[group][row]).map(|now| Run { group, row, len: 1, now });
                survivors.extend(run);
                run.is_none()
            });
        }
        let later = strays
            .into_iter()
            .map(|(entity, _)| entity)
            .filter(|entity| moved.contains_key(entity))
            .collect();
        Self { survivors, gone, later }
    }
}

/// Which of two entities that are not the same has to be passed over. A table fills a gap, so there it is both.
fn order<S: Store>(then: Entity, now: Entity) -> Ordering {
    if S::VISITS_BY_ID { (then.to_bits() as u32).cmp(&(now.to_bits() as u32)) } else { Ordering::Equal }
}

fn common_start(first: &[Entity], second: &[Entity]) -> usize {
    const AT_ONCE: usize = 8;

    let agree = |(first, second): &(&[Entity; AT_ONCE], &[Entity; AT_ONCE])| {
        first.iter().zip(*second).fold(0, |bits, (first, second)| bits | first.to_bits() ^ second.to_bits())
            == 0
    };
    let len = AT_ONCE * first.as_chunks().0.iter().zip(second.as_chunks().0).take_while(agree).count();
    len + first[len..].iter().zip(&second[len..]).take_while(|(first, second)| first == second).count()
}
