//! [`Checkpoint`], and the edits that bring its entities back.

use std::{
    any::TypeId,
    fmt,
    sync::{Arc, Weak},
};

use super::{
    columns::{Column, IsTransient},
    differences::{Differences, Group, Run},
    memory::MemoryCopy,
};
use crate::{
    backend::Batch,
    journal::{Journal, Roster},
    types::{Error, Resource},
    world::{Backend, Serials, World},
};

/// One moment of one world, from [`Rollback::capture`](super::Rollback::capture).
#[must_use = "dropping a checkpoint gives it up"]
pub struct Checkpoint<B: Backend> {
    pub(super) journal: Weak<Journal>,
    pub(super) roster: Arc<Roster>,
    /// Of each group in the roster, as [`Group::types`].
    pub(super) types: Vec<Vec<Option<TypeId>>>,
    pub(super) columns: Vec<Box<dyn Column<B::__Store>>>,
    pub(super) resources: Vec<Box<dyn ResourceCopy<B>>>,
    pub(super) memories: Vec<MemoryCopy>,
    pub(super) serials: Option<Serials>,
}

impl<B: Backend> Checkpoint<B> {
    /// The number of its entities.
    pub fn len(&self) -> usize {
        self.roster.iter().map(Vec::len).sum()
    }

    /// Whether it has no entities.
    pub fn is_empty(&self) -> bool {
        self.roster.is_empty()
    }

    /// `now` is the world as it is. Whatever can be refused is, before the first edit.
    pub(super) fn restore_entities(
        &self,
        world: &mut World<B>,
        now: &[Group],
        is_transient: IsTransient<'_, B::__Store>,
    ) -> Result<(), Error> {
        let Differences { survivors, gone, later } =
            Differences::between::<B::__Store>(&self.roster, &self.types, now);
        let mut world = world.editor();
        let mut batches = Vec::new();
        for (group, rows) in gone.iter().enumerate().filter(|(_, rows)| !rows.is_empty()) {
            let entities: Vec<_> = rows.iter().map(|row| self.roster[group][*row]).collect();
            world.check_revival(&entities)?;
            let mut batch = Batch::new(rows.len());
            self.columns.iter().for_each(|column| column.add_to(&mut batch, group, rows));
            batch.add_required(is_transient);
            batch.locate(world.store)?;
            batches.push((entities, batch));
        }

        let are_later_wanted = world.tally.journal().parking().return_to(&self.roster);
        // The values go back in place first, as any other edit may move rows.
        let overwrite = |column: &dyn Column<_>| column.overwrite(&mut world, &self.roster, now, &survivors);
        let left: Vec<Vec<Run>> = self.columns.iter().map(|column| &**column).map(overwrite).collect();
        let mut outcome = Ok(());
        world.unobserved(|world| {
            for (entities, batch) in batches {
                world.revive(&entities);
                // SAFETY: each handle has just been revived, and the batch is located.
                unsafe { world.fill(&entities, batch) };
            }
        });
        for (column, runs) in self.columns.iter().zip(left) {
            for (group, row) in runs.into_iter().flat_map(Run::rows) {
                outcome =
                    outcome.and(column.put(&mut world, self.roster[group][row], (group, row), is_transient));
            }
        }
        world.despawn_quietly(&later, are_later_wanted);

        let order = world.tally.order();
        world.tally.serials =
            self.serials.map(|serials| Serials { order: order.unwrap_or(serials.order), ..serials });
        outcome
    }
}

impl<B: Backend> fmt::Debug for Checkpoint<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Checkpoint").field("backend", &B::NAME).field("len", &self.len()).finish()
    }
}

pub(super) trait ResourceCopy<B: Backend>: Send {
    fn restore(&self, world: &mut World<B>);
}

impl<B: Backend, R: Resource + Clone> ResourceCopy<B> for Option<R> {
    fn restore(&self, world: &mut World<B>) {
        match (self, world.resource_mut::<R>()) {
            (Some(copy), Ok(resource)) => resource.clone_from(copy),
            (Some(copy), Err(_)) => world.insert_resource(copy.clone()),
            (None, _) => drop(world.remove_resource::<R>()),
        }
    }
}

pub(super) type CopyResource<B> = fn(&World<B>) -> Box<dyn ResourceCopy<B>>;

pub(super) fn copy_resource<B: Backend, R: Resource + Clone>(world: &World<B>) -> Box<dyn ResourceCopy<B>> {
    Box::new(world.resource::<R>().ok().cloned())
}
