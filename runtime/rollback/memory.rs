//! Copies a system's memory.

use std::{any::Any, sync::Arc};

use crate::{
    journal::{AnySlot, Memory, Part, Recalled},
    listing::{Kept, ListedSystem, TakesMail, TakesState},
    messages::{
        Message,
        subscription::{Owned, Wish},
    },
    world::{Backend, World},
};

/// A function for each `#[state]` and `#[subscribe]` of one system, in order.
#[derive(Default)]
pub struct Cloners(Vec<fn(&dyn AnySlot) -> PartCopy>);

impl<T: Clone + Send + 'static> TakesState<T> for Cloners {
    fn take(&mut self) {
        self.0.push(copy_slot::<T, ()>);
    }
}

impl<M: Message> TakesMail<M> for Cloners {
    fn take(&mut self) {
        self.0.push(copy_slot::<Owned<M>, Wish<M>>);
    }
}

fn copy_slot<T: Clone + Send + 'static, Seed: 'static>(slot: &dyn AnySlot) -> PartCopy {
    let value = slot.downcast::<T, Seed>().expect("the parts are in the order of the parameters").if_any();
    value.map_or(PartCopy::Nothing, |value| PartCopy::Value(Box::new(T::clone(&value))))
}

trait AnyClone: Send {
    fn clone_any(&self) -> Box<dyn Any>;
}

impl<T: Clone + Send + 'static> AnyClone for T {
    fn clone_any(&self) -> Box<dyn Any> {
        Box::new(self.clone())
    }
}

enum PartCopy {
    Nothing,
    Value(Box<dyn AnyClone>),
    Recalled(Arc<Recalled>),
}

pub(super) struct ListedCloners {
    pub(super) system: ListedSystem,
    pub(super) cloners: Cloners,
}

impl ListedCloners {
    pub(super) fn copy<B: Backend>(
        self: &Arc<Self>,
        world: &World<B>,
        memory: Option<&Memory>,
    ) -> MemoryCopy {
        let mut cloners = self.cloners.0.iter();
        let copy = |part: &Part| match part {
            Part::Scratch(_) => PartCopy::Nothing,
            Part::State(_) | Part::Mail(_) => cloners.next().expect("there is one for each")(part.slot()),
            Part::Watcher(watching, _) => watching
                .watcher
                .recall(&world.store)
                .map(Arc::new)
                .map_or(PartCopy::Nothing, PartCopy::Recalled),
        };
        MemoryCopy {
            listed: self.clone(),
            parts: memory.iter().flat_map(|memory| &memory.parts).map(copy).collect(),
        }
    }
}

/// It has no parts if the system had not met the world.
pub(super) struct MemoryCopy {
    pub(super) listed: Arc<ListedCloners>,
    parts: Vec<PartCopy>,
}

impl MemoryCopy {
    pub(super) fn kept(&self) -> Vec<Kept> {
        let kept = |part: &PartCopy| match part {
            PartCopy::Nothing => Kept::Nothing,
            PartCopy::Value(value) => Kept::Value((**value).clone_any()),
            PartCopy::Recalled(recalled) => Kept::Recalled(recalled.clone()),
        };
        self.parts.iter().map(kept).collect()
    }
}
