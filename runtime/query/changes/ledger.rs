//! The entities that have a watched component, and which of them are news to one system.

use std::mem;

use rustc_hash::FxHashMap;

use crate::types::Entity;

const NOT_QUEUED: u32 = u32::MAX;

struct Entry {
    entity: Entity,
    /// In the queue.
    place: u32,
    /// The last roll call at which it was there.
    round: u16,
    is_news: bool,
    /// Whether it has been written since it was last looked at.
    is_dirty: bool,
}

/// Each entity has a *line*, which is its place in the list. Only a removal changes one, that of the last entity.
#[derive(Default)]
pub(super) struct Ledger {
    entries: Vec<Entry>,
    lines: FxHashMap<Entity, u32>,
    /// The lines that are news or dirty.
    queue: Vec<u32>,
    /// The line after the last that was asked for. Loops tend to come in the order of the list, and then need no map.
    next: usize,
    round: u16,
    /// How many have answered this roll call.
    present: usize,
}

impl Ledger {
    #[inline]
    pub(super) fn len(&self) -> usize {
        self.entries.len()
    }

    #[inline]
    pub(super) fn queued(&self) -> usize {
        self.queue.len()
    }

    #[inline]
    pub(super) fn line_of(&mut self, entity: Entity) -> Option<usize> {
        let line = match self.entries.get(self.next) {
            Some(entry) if entry.entity == entity => self.next,
            _ => *self.lines.get(&entity)? as usize,
        };
        self.next = line + 1;
        Some(line)
    }

    /// It is news, and dirty.
    pub(super) fn add(&mut self, entity: Entity) -> usize {
        let line = self.entries.len();
        self.lines.insert(entity, line.try_into().expect("fewer than 2³² entities"));
        self.entries.push(Entry {
            entity,
            place: NOT_QUEUED,
            round: self.round,
            is_news: true,
            is_dirty: true,
        });
        self.enqueue(line);
        line
    }

    /// The last entity moves to this line.
    pub(super) fn remove(&mut self, line: usize) {
        let Entry { entity, place, .. } = self.entries[line];
        if place != NOT_QUEUED {
            let last = *self.queue.last().expect("it has this one");
            self.entries[last as usize].place = place;
            self.queue.swap_remove(place as usize);
        }
        self.entries.swap_remove(line);
        self.lines.remove(&entity);
        if let Some(moved) = self.entries.get(line) {
            self.lines.insert(moved.entity, line as u32);
            if let Some(queued) = self.queue.get_mut(moved.place as usize) {
                *queued = line as u32;
            }
        }
        if let Some(room) = room_to_keep(self.entries.len(), self.entries.capacity()) {
            self.entries.shrink_to(room);
            self.lines.shrink_to(room);
            self.queue.shrink_to(room);
        }
    }

    #[inline]
    fn enqueue(&mut self, line: usize) -> &mut Entry {
        let entry = &mut self.entries[line];
        if entry.place == NOT_QUEUED {
            entry.place = self.queue.len() as u32;
            self.queue.push(line as u32);
        }
        entry
    }

    #[inline]
    pub(super) fn mark_dirty(&mut self, line: usize) {
        self.enqueue(line).is_dirty = true;
    }

    #[inline]
    pub(super) fn mark_news(&mut self, line: usize) {
        self.enqueue(line).is_news = true;
    }

    /// It is news no more from the next `settle` on.
    pub(super) fn mark_known(&mut self, entity: Entity) {
        if let Some(line) = self.line_of(entity) {
            self.entries[line].is_news = false;
        }
    }

    #[inline]
    pub(super) fn is_dirty(&self, line: usize) -> bool {
        self.entries[line].is_dirty
    }

    #[inline]
    pub(super) fn is_news(&self, line: usize) -> bool {
        self.entries[line].is_news
    }

    /// The line and the entity at a place in the queue, if that is dirty.
    #[inline]
    pub(super) fn dirty_at(&self, place: usize) -> Option<(usize, Entity)> {
        let line = self.queue[place] as usize;
        self.entries[line].is_dirty.then_some((line, self.entries[line].entity))
    }

    /// Leaves nothing dirty, and shows what is news.
    pub(super) fn settle(&mut self, is_dirt_news: bool, mut visit: impl FnMut(Entity)) {
        let mut kept = 0;
        self.queue.retain(|line| {
            let entry = &mut self.entries[*line as usize];
            entry.is_news |= mem::take(&mut entry.is_dirty) && is_dirt_news;
            entry.place = if entry.is_news { kept } else { NOT_QUEUED };
            if entry.is_news {
                kept += 1;
                visit(entry.entity);
            }
            entry.is_news
        });
    }

    /// Leaves nothing dirty, and no news.
    pub(super) fn clear_queue(&mut self) {
        for line in self.queue.drain(..) {
            let entry = &mut self.entries[line as usize];
            (entry.place, entry.is_news, entry.is_dirty) = (NOT_QUEUED, false, false);
        }
    }

    pub(super) fn begin_roll_call(&mut self) {
        (self.round, self.present, self.next) = (self.round.wrapping_add(1), 0, 0);
    }

    /// Notes that the entity is there, and gives its line. It is added if it has none.
    #[inline]
    pub(super) fn answer(&mut self, entity: Entity) -> usize {
        let line = self.line_of(entity).unwrap_or_else(|| self.add(entity));
        self.entries[line].round = self.round;
        self.present += 1;
        line
    }

    /// The lines of those that have not answered, from the last down, so that they can be removed in turn.
    pub(super) fn absent(&self) -> Vec<usize> {
        let lines = (0..self.len()).rev().filter(|line| self.entries[*line].round != self.round);
        lines.take(self.len() - self.present).collect()
    }
}

/// What a list should shrink to, if it has far more room than it needs.
pub(super) fn room_to_keep(len: usize, capacity: usize) -> Option<usize> {
    Some(2 * len.max(128)).filter(|room| capacity > 4 * room)
}

/// Empties a list, which keeps little more room than it has just needed.
pub(super) fn clear<T>(list: &mut Vec<T>) {
    if let Some(room) = room_to_keep(list.len(), list.capacity()) {
        list.shrink_to(room);
    }
    list.clear();
}
