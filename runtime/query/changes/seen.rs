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
    backend::{EntityPointer, Pointer, Pointers, Stretch},
    journal::{Event, Watcher},
    query::{AnyView, Queryable, View},
    types::Entity,
};

/// Above one dirty value in so many, a scan is faster than lookups.
const ROWS_PER_LOOKUP: usize = 4;

/// What a filter watches its component for.
#[derive(Clone, Copy)]
pub(crate) enum Watch {
    Additions,
    Writes,
    Changes(NewCopies),
}

#[derive(Clone, Copy)]
pub(crate) struct NewCopies(fn() -> Box<dyn Copies>);

impl Watch {
    pub(crate) const fn changes<T: Clone + PartialEq + Send + Sync + 'static>() -> Self {
        Self::Changes(NewCopies(|| Box::new(Clones::<T>(Vec::new()))))
    }

    /// If so, its view has the component as its data, which keeps writers from running meanwhile.
    pub(super) fn follows_writes(self) -> bool {
        !matches!(self, Self::Additions)
    }
}

pub(super) struct Seen {
    watch: Watch,
    ledger: Ledger,
    copies: Option<Box<dyn Copies>>,
    /// Whether it is told of all that happens.
    is_told: bool,
    /// Whether it has had a roll call, and so knows of the entities that are older than itself.
    is_complete: bool,
    /// The library's tick at the end of the last run.
    last_tick: Option<u32>,
    /// For `Store::has_hooks`.
    checked: usize,
}

impl Seen {
    pub(super) fn new(watch: Watch, is_shared: bool) -> Self {
        let copies = if let Watch::Changes(NewCopies(new)) = watch { Some(new()) } else { None };
        let ledger = Ledger::default();
        Self { watch, ledger, copies, is_told: !is_shared, is_complete: false, last_tick: None, checked: 0 }
    }

    /// Lists the news.
    ///
    /// # Safety
    ///
    /// The view must be the one for this watch in this world, and the cell must grant its access. Nothing may be lent.
    pub(super) unsafe fn begin<S: Queryable>(
        &mut self,
        view: &mut S::View,
        cell: S::Cell<'_>,
        news: &mut Vec<Entity>,
    ) {
        self.is_told = self.is_told && !S::has_hooks(cell, &mut self.checked);
        // SAFETY: passed on to the caller. Each watch has these pointers, and `()` stands for any component.
        unsafe {
            match self.watch {
                Watch::Changes(_) => self.compare::<S>(view, cell, true),
                _ if self.is_told && self.is_complete => {}
                Watch::Additions => self.call_roll::<S, ()>(view, cell, None),
                Watch::Writes => self.call_roll::<S, Pointer<(), false>>(view, cell, self.last_tick),
            }
        }
        self.ledger.settle(matches!(self.watch, Watch::Writes), |entity| news.push(entity));
    }

    /// Ends a run, whose own writes are no news. If it has failed, `reached` has the entities that it got to.
    ///
    /// # Safety
    ///
    /// As `begin`.
    pub(super) unsafe fn finish<S: Queryable>(
        &mut self,
        view: &mut S::View,
        cell: S::Cell<'_>,
        may_have_written: bool,
        reached: Option<&[Entity]>,
    ) {
        match self.watch {
            // SAFETY: passed on to the caller.
            Watch::Changes(_) if may_have_written => unsafe { self.compare::<S>(view, cell, false) },
            Watch::Writes if S::KEEPS_TICKS => self.last_tick = Some(S::end_tick(cell)),
            _ => {}
        }
        let Some(reached) = reached else { return self.ledger.clear_queue() };
        reached.iter().for_each(|entity| self.ledger.mark_known(*entity));
        self.ledger.settle(false, |_| {});
    }

    /// # Safety
    ///
    /// As `begin`, and `P` must be the view's pointers.
    unsafe fn call_roll<S: Queryable, P: Pointers>(
        &mut self,
        view: &mut S::View,
        cell: S::Cell<'_>,
        since: Option<u32>,
    ) {
        let ledger = &mut self.ledger;
        ledger.begin_roll_call();
        // SAFETY: passed on to the caller, and a stretch has `len` rows.
        unsafe {
            view.refresh::<P>(cell);
            view.scan(|Stretch::<(EntityPointer, P)> { start, len, .. }| {
                for offset in 0..len {
                    let line = ledger.answer(view.entity(start, offset));
                    if since.is_some_and(|tick| view.is_newer(start, offset, tick)) {
                        ledger.mark_dirty(line);
                    }
                }
            });
        }
        self.end_roll_call();
    }

    /// # Safety
    ///
    /// As `begin`.
    unsafe fn compare<S: Queryable>(&mut self, view: &mut S::View, cell: S::Cell<'_>, is_news: bool) {
        let scope = match self.ledger.queued() {
            _ if !self.is_told || !self.is_complete => Scope::All,
            0 => return,
            queued if queued > self.ledger.len() / ROWS_PER_LOOKUP => Scope::DirtyByScan,
            _ => Scope::DirtyByLookup,
        };
        let copies = self.copies.as_mut().expect("it watches for changes");
        if scope == Scope::All {
            self.ledger.begin_roll_call();
        }
        // SAFETY: passed on to the caller. `refresh` asks only how many terms there are, and which are optional.
        unsafe {
            view.refresh::<Pointer<(), false>>(cell);
            copies.compare(AnyView::new::<S>(view), &mut self.ledger, scope, is_news);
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
        self.copies.iter_mut().for_each(|copies| copies.remove(line, len));
    }
}

impl Watcher for Seen {
    fn note(&mut self, _: &dyn Any, event: Event<'_>) {
        match event {
            Event::Inserted(entities) if self.is_told => {
                for &entity in entities {
                    match self.ledger.line_of(entity) {
                        Some(line) if self.watch.follows_writes() => self.ledger.mark_dirty(line),
                        Some(_) => {}
                        None => _ = self.ledger.add(entity),
                    }
                }
            }
            // The roll call finds these. Until then, native code could despawn them unseen.
            Event::Inserted(_) | Event::Replacing(_) => {}
            Event::Leaving(entity) => {
                self.ledger.line_of(entity).into_iter().for_each(|line| self.remove(line))
            }
            Event::Sharing => self.is_told = false,
        }
    }

    fn note_writes(&mut self, entities: &[Entity]) {
        for entity in entities {
            self.ledger.line_of(*entity).into_iter().for_each(|line| self.ledger.mark_dirty(line));
        }
    }
}
