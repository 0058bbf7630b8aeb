use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use crate::types::{Entity, Serial};

/// What a handle is hashed and shown as.
#[derive(Clone, Copy)]
pub(super) enum Label {
    Serial(Serial),
    /// A hash of what the entity holds.
    Likeness(u64),
    Dead,
}

pub(super) struct Labels {
    pub(super) live: Vec<(Entity, Label)>,
    /// Filed only when the first handle is met, as many worlds hold none.
    pub(super) by_handle: OnceCell<FxHashMap<Entity, Label>>,
}

impl Labels {
    pub(super) fn of(&self, entity: Entity) -> Label {
        let by_handle = self.by_handle.get_or_init(|| self.live.iter().copied().collect());
        by_handle.get(&entity).copied().unwrap_or(Label::Dead)
    }
}
