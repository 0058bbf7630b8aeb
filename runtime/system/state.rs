//! The parameters for `#[state]` and `#[scratch]`.

use std::sync::Arc;

use super::param::{Context, Param, Phase};
use crate::{
    backend::Store,
    journal::{AnySlot, Lent, NewPart, Part, Slot},
};

pub struct StateParam<T> {
    first: fn() -> T,
    is_scratch: bool,
    part: usize,
}

/// `#[state] &mut T`, or `#[scratch]`.
pub fn state<T: Default + Send + 'static>(is_scratch: bool) -> StateParam<T> {
    state_from(T::default, is_scratch)
}

/// The same with a first value.
pub fn state_from<T: Send + 'static>(first: fn() -> T, is_scratch: bool) -> StateParam<T> {
    StateParam { first, is_scratch, part: 0 }
}

fn new_part(is_scratch: bool, new_slot: fn() -> Box<dyn AnySlot>) -> NewPart {
    Arc::new(move || if is_scratch { Part::Scratch(new_slot()) } else { Part::State(new_slot()) })
}

// SAFETY: the item reaches nothing in the context but its own part of the memory.
unsafe impl<S: Store, T: Send + 'static> Param<S> for StateParam<T> {
    type Item<'w> = Lent<'w, T>;

    fn handle(&mut self, phase: &mut Phase<'_, S>) {
        if let Phase::Declare(access) = phase {
            self.part = access.remember(new_part(self.is_scratch, || Box::new(Slot::<T>::new(()))));
        }
    }

    #[inline]
    unsafe fn fetch<'w>(&'w mut self, context: &'w Context<'w, S>) -> Option<Lent<'w, T>> {
        Some(context.memory().slot::<T, ()>(self.part).lend(self.first))
    }
}
