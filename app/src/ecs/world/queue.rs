//! Commands that wait to be applied.

use std::mem;

use bevy_platform::cell::SyncCell;

use super::World;
use crate::ecs::{entity::Entity, error::ErrorContext, system::Command};

pub(crate) enum Queued {
    /// The commonest commands carry only an entity, and need no box.
    Plain(Entity, fn(&mut World, Entity)),
    Boxed(SyncCell<Box<dyn FnOnce(&mut World) + Send>>),
}

impl Queued {
    #[inline]
    pub(crate) fn boxed(command: impl FnOnce(&mut World) + Send + 'static) -> Self {
        Self::Boxed(SyncCell::new(Box::new(command)))
    }
}

#[derive(Default)]
pub struct CommandQueue(pub(crate) Vec<Queued>);

impl CommandQueue {
    pub fn push<C: Command<Out = ()>>(&mut self, command: C) {
        self.0.push(Queued::boxed(|world| command.apply(world)));
    }

    pub fn append(&mut self, other: &mut Self) {
        self.0.append(&mut other.0);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// What a command's hooks and observers record is applied before the next command.
    pub fn apply(&mut self, world: &mut World) {
        world.flush();
        for command in self.0.drain(..) {
            let applied = world.guard(|world| {
                match command {
                    Queued::Plain(entity, apply) => apply(world, entity),
                    Queued::Boxed(apply) => SyncCell::to_inner(apply)(world),
                }
                world.flush();
            });
            if let Err(error) = applied {
                world.fallback_error_handler()(error, ErrorContext::Command { name: "a command".into() });
            }
        }
    }
}

impl World {
    #[inline]
    pub fn flush(&mut self) {
        if !self.queue.is_empty() {
            self.apply_own_queue();
        }
    }

    fn apply_own_queue(&mut self) {
        let mut queue = mem::replace(&mut self.queue, self.spare_queues.pop().unwrap_or_default());
        queue.apply(self);
        self.spare_queues.push(queue);
    }
}
