//! Tells the watchers of a type what one loop or query writes.

use std::slice;

use crate::{
    backend::{Access, Ids, Selection, Span, Store, Term},
    journal::{Journal, Watching},
    types::Entity,
};

/// It holds until the journal's revision changes.
pub(crate) struct Scribe {
    /// Each with the bit of its data term.
    watchers: Vec<(u32, Watching)>,
}

impl Scribe {
    /// `None` if nothing that the selection writes is watched. In a shared world, the watchers look for themselves.
    pub(crate) fn of<S: Store>(selection: &Selection<S>, journal: &Journal) -> Option<Self> {
        if !journal.is_followed() || journal.is_shared() {
            return None;
        }
        let with_bit = |watching: Watching| {
            let is_written =
                |term: &&Term<S>| term.ty.id == watching.ty && term.access == Some(Access::Write);
            let term = selection.data.iter().find(is_written)?;
            watching.wants_writes().then_some((1 << term.number, watching))
        };
        let watchers: Vec<_> = journal.watchers().into_iter().filter_map(with_bit).collect();
        (!watchers.is_empty()).then_some(Self { watchers })
    }

    /// Whether one of the terms whose bits are set is watched.
    pub(crate) fn covers(&self, terms: u32) -> bool {
        self.watchers.iter().any(|(bit, _)| bit & terms != 0)
    }

    fn record(&self, terms: u32, entities: &[Entity]) {
        for (_, watching) in self.watchers.iter().filter(|(bit, _)| bit & terms != 0) {
            watching.watcher.note_writes(entities);
        }
    }

    /// Tells of a write to the terms whose bits are set.
    ///
    /// # Safety
    ///
    /// The span must have handles, for these ids.
    pub(crate) unsafe fn record_span(&self, terms: u32, ids: impl Ids, Span { start, len, .. }: Span) {
        /// Each piece takes the watchers' locks once.
        const PIECE: usize = 64;

        let mut entities = [Entity::PLACEHOLDER; PIECE];
        for first in (0..len).step_by(PIECE).filter(|_| self.covers(terms)) {
            let piece = &mut entities[..PIECE.min(len - first)];
            for (entity, row) in piece.iter_mut().zip(first..) {
                // SAFETY: the span has the row.
                *entity = unsafe { ids.entity(start.after(row)) };
            }
            self.record(terms, piece);
        }
    }

    #[cold]
    pub(crate) fn record_one(&self, terms: u32, entity: Entity) {
        self.record(terms, slice::from_ref(&entity));
    }
}
