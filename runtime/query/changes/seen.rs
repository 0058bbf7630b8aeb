//! What one `Added`, `Written` or `Changed` of one system has seen of one world.
//!
//! While only polyecs edits the world, this is told of every edit and write, so a run costs as much as there is news.
//! Otherwise it holds a roll call before each run.

use std::any::Any;

use super::{
    copies::{Clones, Copies, Scope},
    ledger::Ledger,
};
use crate::{
    journal::{Event, Watcher},
    query::view::{OpenView, Queryable, View},
    types::Entity,
};

/// Above one dirty value in so many, a scan is faster than lookups.
const ROWS_PER_LOOKUP: usize = 4;

/// What a filter watches its component for.
pub(crate) enum Watch<S: Queryable> {
    Additions,
    Writes,
    Changes(NewCopies<S>),
}

pub(crate) struct NewCopies<S: Queryable>(fn() -> Box<dyn Copies<S>>);

impl<S: Queryable> Watch<S> {
    pub(crate) const fn changes<T: Clone + PartialEq + Send + Sync + 'static>() -> Self {
        Self::Changes(NewCopies(|| Box::new(Clones::<T>(Vec::new()))))
    }

    /// If so, its view has the component as its data, which keeps writers from running meanwhile.
    pub(super) fn follows_writes(&self) -> bool {
        !matches!(self, Self::Additions)
    }
}

pub(super) struct Seen<S: Queryable> {
    /// Whether each write is news.
    wants_writes: bool,
    ledger: Ledger,
    /// If a write is news only when it changes the value.
    copies: Option<Box<dyn Copies<S>>>,
    /// Whether it is told of all that happens.
    is_told: bool,
    /// Whether it has had a roll call, and so knows of the entities that are older than itself.
    is_complete: bool,
    /// The library's tick at the end of the last run.
    last_tick: Option<u32>,
    /// For `Store::has_hooks`.
    checked: usize,
}

impl<S: Queryable> Seen<S> {
    pub(super) fn new(watch: &Watch<S>, is_shared: bool) -> Self {
        Self {
            wants_writes: matches!(watch, Watch::Writes),
            ledger: Ledger::default(),
            copies: if let Watch::Changes(NewCopies(new)) = watch { Some(new()) } else { None },
            is_told: !is_shared,
            is_complete: false,
            last_tick: None,
            checked: 0,
        }
    }

    /// Lists the news.
    ///
    /// # Safety
    ///
    /// The view must be the one for this watch in this world, and the cell must grant its access. Nothing may be lent.
    pub(super) unsafe fn begin(&mut self, view: &mut S::View, cell: S::Cell<'_>, news: &mut Vec<Entity>) {
        self.is_told = self.is_told && !S::has_hooks(cell, &mut self.checked);
        // SAFETY: as the caller promises.
        unsafe { self.catch_up(view, cell, true) };
        self.ledger.settle(self.wants_writes, |entity| news.push(entity));
    }

    /// Ends a run, whose own writes are no news. If it has failed, `reached` has the entities that it got to.
    ///
    /// # Safety
    ///
    /// The view must be the one for this watch in this world, and the cell must grant its access. Nothing may be lent.
    pub(super) unsafe fn finish(
        &mut self,
        view: &mut S::View,
        cell: S::Cell<'_>,
        may_have_written: bool,
        reached: Option<&[Entity]>,
    ) {
        if self.copies.is_some() && may_have_written {
            // SAFETY: as the caller promises.
            unsafe { self.catch_up(view, cell, false) };
        }
        if self.wants_writes && S::KEEPS_TICKS {
            self.last_tick = Some(S::end_tick(cell));
        }
        let Some(reached) = reached else { return self.ledger.clear_queue() };
        for entity in reached {
            self.ledger.mark_known(*entity);
        }
        self.ledger.settle(false, |_| {});
    }

    /// Holds a roll call if it has not been told everything, and compares the values that may have changed.
    ///
    /// # Safety
    ///
    /// The view must be the one for this watch in this world, and the cell must grant its access. Nothing may be lent.
    unsafe fn catch_up(&mut self, view: &mut S::View, cell: S::Cell<'_>, is_news: bool) {
        let Self { ledger, copies, last_tick, .. } = self;
        let scope = match ledger.queued() {
            _ if !self.is_told || !self.is_complete => Scope::All,
            queued if queued == 0 || copies.is_none() => return,
            queued if queued > ledger.len() / ROWS_PER_LOOKUP => Scope::DirtyByScan,
            _ => Scope::DirtyByLookup,
        };
        if scope == Scope::All {
            ledger.begin_roll_call();
        }
        // SAFETY: as the caller promises. A watch with copies or with ticks has the component as its view's data.
        unsafe {
            let view = view.open(S::shorten(cell));
            match copies {
                Some(copies) => copies.compare(&view, ledger, scope, is_news),
                None => view.for_each(|entity, location, _| {
                    let line = ledger.answer(entity);
                    if last_tick.is_some_and(|tick| view.is_newer(location, tick)) {
                        ledger.mark_dirty(line);
                    }
                }),
            }
        }
        if scope == Scope::All {
            self.end_roll_call();
        }
    }

    fn end_roll_call(&mut self) {
        self.ledger.absent().into_iter().for_each(|line| self.remove(line));
        self.is_complete = true;
    }

    fn remove(&mut self, line: usize) {
        let len = self.ledger.len();
        self.ledger.remove(line);
        if let Some(copies) = &mut self.copies {
            copies.remove(line, len);
        }
    }
}

impl<S: Queryable> Watcher for Seen<S> {
    fn note(&mut self, _: &dyn Any, event: Event<'_>) {
        match event {
            Event::Inserted(entities) if self.is_told => {
                for &entity in entities {
                    match self.ledger.line_of(entity) {
                        Some(line) if self.wants_writes || self.copies.is_some() => {
                            self.ledger.mark_dirty(line)
                        }
                        Some(_) => {}
                        None => _ = self.ledger.add(entity),
                    }
                }
            }
            // The roll call finds these. Until then, native code could despawn them unseen.
            Event::Inserted(_) | Event::Replacing(_) => {}
            Event::Leaving(entity) => {
                if let Some(line) = self.ledger.line_of(entity) {
                    self.remove(line);
                }
            }
            Event::Sharing => self.is_told = false,
        }
    }

    fn note_writes(&mut self, entities: &[Entity]) {
        for entity in entities {
            if let Some(line) = self.ledger.line_of(*entity) {
                self.ledger.mark_dirty(line);
            }
        }
    }
}
