use std::cell::{OnceCell, RefCell};

use rustc_hash::FxHashMap;

use crate::types::{Entity, Serial};

/// What a handle is hashed and shown as.
#[derive(Clone, Copy)]
pub(super) enum Label {
    Serial(Serial),
    /// A hash of what the entity holds, and of who names it.
    Likeness(u64),
    Dead,
}

pub(super) struct Labels {
    live: Vec<(Entity, Label)>,
    /// Filed only when the first handle is met, as many worlds hold none.
    places: OnceCell<FxHashMap<Entity, usize>>,
    /// The places of the entities without serials whose handles have been met, in order.
    pub(super) met: RefCell<Vec<usize>>,
}

impl Labels {
    pub(super) fn new(live: Vec<(Entity, Label)>) -> Self {
        Self { live, places: OnceCell::new(), met: RefCell::default() }
    }

    pub(super) fn of(&self, entity: Entity) -> Label {
        let places =
            self.places.get_or_init(|| self.live.iter().map(|(entity, _)| *entity).zip(0..).collect());
        let Some(&place) = places.get(&entity) else { return Label::Dead };
        if let Label::Likeness(_) = self.live[place].1 {
            self.met.borrow_mut().push(place);
        }
        self.live[place].1
    }
}
