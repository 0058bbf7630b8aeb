//! Copies the values of one component type out of a world and back, a stretch at a time.

use std::{ptr::NonNull, slice};

use super::differences::{Group, Run};
use crate::{
    backend::{Batch, ComponentType, Given, Pointer, Span},
    journal::Roster,
    query::{OpenView, Queryable, View, selection, view_of, with_data},
    types::{Component, Entity, Error, Same, id_of},
    world::{self, Editor},
};

/// Tells which of the components that another requires come back with it.
pub(super) type IsTransient<'a, S> = &'a dyn Fn(&ComponentType<S>) -> bool;

/// The values of one type in a checkpoint.
pub(super) trait Column<S: Queryable>: Send {
    /// Gives the batch clones of these rows, if their group has the type.
    fn add_to(&self, batch: &mut Batch<S>, group: usize, rows: &[usize]);

    /// Writes the values back that have a place. It gives the runs that need `put`. `now` must be the world as it is.
    fn overwrite(&self, world: &mut Editor<'_, S>, roster: &Roster, now: &[Group], runs: &[Run]) -> Vec<Run>;

    /// Inserts the value at a row of a group, or removes the entity's if there is none.
    fn put(
        &self,
        world: &mut Editor<'_, S>,
        entity: Entity,
        place: (usize, usize),
        is_transient: IsTransient<'_, S>,
    ) -> Result<(), Error>;
}

struct Values<T> {
    values: Vec<T>,
    /// Where those of each group begin, if it has the type.
    starts: Vec<Option<usize>>,
}

pub(super) type CopyColumn<S> = fn(&S, &[Group]) -> Result<Box<dyn Column<S>>, Error>;

/// `groups` must be the world as it is.
pub(super) fn copy<S: Queryable, T: Component + Clone>(
    store: &S,
    groups: &[Group],
) -> Result<Box<dyn Column<S>>, Error> {
    let has = |group: &Group| group.listed.contains(&id_of::<T>());
    let len = groups.iter().filter(|group| has(group)).map(|group| group.layout.entities.len()).sum();
    let mut column = Values { values: Vec::<T>::with_capacity(len), starts: vec![None; groups.len()] };
    if len == 0 {
        return Ok(Box::new(column));
    }
    let storage = S::describe::<T::__Native>().storage(store)?;
    let mut view = view_of(store, &selection::<S, &T, ()>()).ok();
    // SAFETY: the view is for this store, which is borrowed, and has a `T` as its data.
    let view =
        view.as_mut().map(|view| unsafe { *with_data::<S, Pointer<T, false>>(&view.open(store.shared())) });
    for (Group { layout, .. }, start) in groups.iter().zip(&mut column.starts).filter(|(group, _)| has(group))
    {
        *start = Some(column.values.len());
        for entities in layout.stretches().map(|stretch| &layout.entities[stretch]) {
            let mut extend = |first: NonNull<T>, len| {
                // SAFETY: so many values lie there side by side, and the store is borrowed.
                column.values.extend_from_slice(unsafe { slice::from_raw_parts(first.as_ptr(), len) });
            };
            match view.and_then(|view| view.locate(entities[0], false)) {
                Some((first, _)) => extend(first.0, entities.len()),
                // A library may hide an entity from queries, as bevy does a disabled one.
                None => entities.iter().for_each(|entity| {
                    extend(world::find(store, *entity, storage).expect("its layout has the type").cast(), 1);
                }),
            }
        }
    }
    Ok(Box::new(column))
}

impl<S: Queryable, T: Component + Clone> Column<S> for Values<T> {
    fn add_to(&self, batch: &mut Batch<S>, group: usize, rows: &[usize]) {
        if let Some(start) = self.starts[group] {
            batch.push(
                rows.iter().map(|row| T::__Native::from_user(self.values[start + row].clone())).collect(),
            );
        }
    }

    fn overwrite(&self, world: &mut Editor<'_, S>, roster: &Roster, now: &[Group], runs: &[Run]) -> Vec<Run> {
        let has_now: Vec<_> = now.iter().map(|group| group.listed.contains(&id_of::<T>())).collect();
        if self.values.is_empty() && !has_now.contains(&true) {
            return Vec::new();
        }
        // First, so that a `Clone` which panics hides no write.
        if world.watches(id_of::<T>()) {
            for run in runs.iter().filter(|run| has_now[run.now]) {
                world.record_writes(id_of::<T>(), &roster[run.group][run.row..][..run.len]);
            }
        }
        let (mut view, mut left) = (view_of(world.store, &selection::<S, &mut T, ()>()).ok(), Vec::new());
        // SAFETY: the view is for this store, which is borrowed exclusively, and has a `T` as its data.
        let view = view
            .as_mut()
            .map(|view| unsafe { *with_data::<S, Pointer<T, true>>(&view.open(world.store.exclusive())) });
        for run in runs.iter().filter(|run| has_now[run.now] || self.starts[run.group].is_some()) {
            let found = view.and_then(|view| Some((view, view.locate(roster[run.group][run.row], false)?)));
            let Some(((view, (first, location)), start)) = found.zip(self.starts[run.group]) else {
                left.push(*run);
                continue;
            };
            // SAFETY: a run lies within one stretch, and nothing else has the store. Only a library of tables keeps
            // ticks, and its locations name their rows.
            let values = unsafe {
                view.mark(Span::new(location, run.len), 1);
                slice::from_raw_parts_mut(first.0.as_ptr(), run.len)
            };
            values.clone_from_slice(&self.values[start + run.row..][..run.len]);
        }
        left
    }

    fn put(
        &self,
        world: &mut Editor<'_, S>,
        entity: Entity,
        (group, row): (usize, usize),
        is_transient: IsTransient<'_, S>,
    ) -> Result<(), Error> {
        let value = self.starts[group].map(|start| T::__Native::from_user(self.values[start + row].clone()));
        world.unobserved(|world| match value {
            Some(value) => Given::one(value, |value| world.put_exactly(entity, value, is_transient)),
            None => world.strip(entity, S::describe::<T::__Native>()),
        })
    }
}
