//! Takes a listed system's memory out of a world, and puts it back.

use std::{any::Any, sync::Arc};

use super::Omission;
use crate::{
    journal::{Journal, Memory, NewPart, Part, Recalled, SystemId, Watching},
    messages::Post,
    system::{System, SystemAccess, param::Phase, system_id},
    world::{Backend, World},
};

/// `#[system]` implements it for each `Taker` that takes the types of all its `#[state]` and `#[subscribe]` parameters.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a system")]
pub trait Remembers<Taker> {
    /// Calls `take` for each, in order.
    fn __show(_: &mut Taker) {}
}

/// See [`Remembers`].
pub trait TakesState<T: ?Sized> {
    /// See [`Remembers`].
    fn take(&mut self);
}

/// See [`Remembers`].
pub trait TakesMail<M: ?Sized> {
    /// See [`Remembers`].
    fn take(&mut self);
}

/// What one part of a memory is to hold again.
pub(crate) enum Kept {
    Nothing,
    /// For the slot of a `#[state]` or a `#[subscribe]`.
    Value(Box<dyn Any>),
    Recalled(Arc<Recalled>),
}

pub(crate) struct ListedSystem {
    pub(crate) id: SystemId,
    parts: Vec<NewPart>,
}

impl ListedSystem {
    pub(crate) fn new<B: Backend, S: System>() -> Self {
        let mut access = SystemAccess::new();
        if let Some(mut system) = S::__on::<B>() {
            system.0.handle(&mut Phase::Declare(&mut access));
        }
        Self { id: system_id::<S>(), parts: access.memory }
    }

    /// An empty memory, which tells what parts there are.
    pub(crate) fn blank(&self) -> Memory {
        Memory::apart(self.id, &self.parts)
    }

    /// The one that the world has for it, if any.
    pub(crate) fn memory(&self, journal: &Journal) -> Result<Option<Arc<Memory>>, Omission> {
        let mut memories = journal.memories().into_iter().filter(|memory| memory.system.ty == self.id.ty);
        match (memories.next(), memories.next()) {
            (Some(memory), Some(_)) if memory.parts.iter().any(|part| !matches!(part, Part::Scratch(_))) => {
                Err(Omission::TwoPlaces(self.id))
            }
            (memory, _) => Ok(memory),
        }
    }

    /// As `memory`. For a system that has not met the world yet, it is the start-up mail that is kept for it.
    pub(crate) fn memory_to_keep<B: Backend>(
        &self,
        world: &World<B>,
    ) -> Result<Option<Arc<Memory>>, Omission> {
        let journal = world.tally.journal();
        Ok(self.memory(journal)?.or_else(|| {
            let (first, post) = (journal.start_up.first_missed(self.id.ty)?, world.resource::<Post>().ok()?);
            let memory = self.blank();
            memory.open_mailboxes(post, Some(first)).then(|| Arc::new(memory))
        }))
    }

    /// `kept` has an item for each part, or none at all. `memory` is the world's, if it has one. A watcher of a transient
    /// type is left as it is, since its values are.
    pub(crate) fn resume<B: Backend>(
        &self,
        world: &World<B>,
        memory: Option<Arc<Memory>>,
        kept: Vec<Kept>,
        is_transient: impl Fn(&Watching) -> bool,
    ) {
        let (journal, mut kept) = (world.tally.journal(), kept.into_iter());
        let waiting = || (kept.len() > 0).then(|| journal.add_memory(self.id, &self.parts));
        let Some(memory) = memory.or_else(waiting) else { return };
        for (number, part) in memory.parts.iter().enumerate() {
            match (part, kept.next()) {
                (Part::Watcher(watching, _), _) if is_transient(watching) => {}
                (Part::Watcher(watching, _), Some(Kept::Recalled(recalled))) => {
                    watching.watcher.resume(&world.store, memory.start_watching(number), &recalled);
                }
                (_, Some(Kept::Value(value))) => part.slot().set(Some(value)),
                _ => part.slot().set(None),
            }
        }
    }
}

/// Of every system.
pub(crate) fn forget_scratch(journal: &Journal) {
    for memory in journal.memories() {
        memory
            .parts
            .iter()
            .filter(|part| matches!(part, Part::Scratch(_)))
            .for_each(|part| part.slot().set(None));
    }
}
