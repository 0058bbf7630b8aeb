//! One system's place in a schedule.

use std::any::TypeId;

use super::{Occasion, Runner, groups::Member};
use crate::{
    system::System,
    types::Error,
    world::{Backend, Editor},
};

pub(super) struct Entry<B: Backend> {
    pub(super) is_enabled: bool,
    pub(super) id: TypeId,
    pub(super) runner: Runner<B::__Store>,
}

impl<B: Backend> Entry<B> {
    pub(super) fn all_of(members: fn(&mut dyn FnMut(Member<B>))) -> Vec<Self> {
        let mut entries = Vec::new();
        members(&mut |Member { id, runner }| entries.push(Self { is_enabled: true, id, runner }));
        entries
    }

    #[inline]
    pub(super) fn run(
        &mut self,
        occasion: Occasion,
        world: &mut Editor<'_, B::__Store>,
    ) -> Result<(), Error> {
        world.tally.journal().start_up.note_run(self.id);
        self.runner.run(occasion, world)
    }

    pub(super) fn is<S: System>(&self) -> bool {
        self.id == TypeId::of::<S>()
    }
}
