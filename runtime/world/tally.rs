//! What polyecs keeps beside a library's world.

use std::{any::TypeId, sync::Arc};

use super::hook::{Demand, Hook};
use crate::{
    backend::Store,
    journal::{Journal, Watching},
    query::{Order, sort_key},
    types::{Entity, Resources, Serial},
};

/// A store with what lives beside it.
///
/// An edit that can drop a component must be made inside `abort_on_panic`, with types whose alignment
/// has been checked.
pub(crate) struct Editor<'w, S> {
    pub(crate) store: &'w mut S,
    pub(crate) resources: &'w mut Resources,
    pub(crate) tally: &'w mut Tally,
}

/// What polyecs has done to one world. It is the whole story while native code has not had the world.
pub(crate) struct Tally {
    /// It wraps, as native code may have spawned what polyecs despawns.
    pub(super) alive: usize,
    /// For [`Store::tidy`].
    pub(super) despawns: usize,
    pub(crate) serials: Option<Serials>,
    /// The entities of a new world in the order of their spawns, for `set_order` to number. Some may be dead. It is kept
    /// only until the end of the world's start-up.
    pub(crate) spawned: Option<Vec<Entity>>,
    /// If not, a despawn needs no lookup. Native code may have made one unseen.
    pub(crate) may_have_hierarchy: bool,
    /// Whether a `Children` has been inserted since native code last had the world.
    pub(super) has_made_lists: bool,
    pub(super) hook: &'static Hook,
    pub(super) demand: Demand,
    journal: Arc<Journal>,
    /// A copy of the journal's list that takes no lock to read, and its revision.
    watchers: (Vec<Watching>, Option<u64>),
}

impl Tally {
    #[inline]
    pub(crate) fn new(journal: Arc<Journal>, hook: &'static Hook) -> Self {
        Self {
            alive: 0,
            despawns: 0,
            serials: None,
            spawned: None,
            may_have_hierarchy: journal.is_shared(),
            has_made_lists: false,
            hook,
            demand: Demand::Unknown,
            journal,
            watchers: (Vec::new(), None),
        }
    }

    #[inline(always)]
    pub(crate) fn journal(&self) -> &Arc<Journal> {
        &self.journal
    }

    /// Those of one type, or of all.
    #[inline]
    pub(super) fn watchers(&mut self, ty: Option<TypeId>) -> impl Iterator<Item = &Watching> {
        let revision = Some(self.journal.revision());
        if self.watchers.1 != revision {
            self.watchers = (self.journal.watchers(), revision);
        }
        self.watchers.0.iter().filter(move |watching| ty.is_none_or(|ty| ty == watching.ty))
    }

    /// The id of the `Post`, which lies in a later layer.
    pub(crate) fn post(&self) -> TypeId {
        self.hook.post
    }

    /// For whenever the world may have got another `Post`.
    #[inline]
    pub(crate) fn forget_post(&mut self) {
        self.demand = Demand::Unknown;
    }

    /// That of a loop or a query that asks for none. `None` in a world without serials.
    #[inline(always)]
    pub(crate) fn order(&self) -> Option<Order> {
        self.serials.map(|serials| serials.order)
    }

    /// Sorts a list of the store's entities that is in the library's order, if the world has serials.
    pub(super) fn sort<S: Store>(&self, store: &S, entities: &mut [Entity]) {
        let order =
            self.serials.map(|serials| if serials.is_hidden { serials.order } else { Order::BySerial });
        if let Some(order) = order.filter(|order| *order != Order::Library) {
            // SAFETY: the store is borrowed.
            entities.sort_by_cached_key(|entity| unsafe { sort_key::<S>(store.shared(), *entity) });
            order.disturb(entities);
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Serials {
    pub(crate) next: u64,
    /// If so, they are there only for `World::set_order`, and are no part of the game's state.
    pub(crate) is_hidden: bool,
    pub(crate) order: Order,
}

impl Serials {
    /// Those that a game has asked for.
    pub(crate) fn starting_at(next: u64) -> Self {
        Self { next, is_hidden: false, order: Order::Library }
    }

    #[inline]
    pub(super) fn draw(&mut self) -> Serial {
        self.next += 1;
        Serial(self.next - 1)
    }
}
