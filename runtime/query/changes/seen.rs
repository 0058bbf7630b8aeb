//! What one `Added`, `Written` or `Changed` of one system has seen of one world.
//!
//! While only polyecs edits the world, this is told of every edit and write, so a run costs as much as there is news.
//! Otherwise it holds a roll call before each run.

use std::{any::Any, marker::PhantomData, sync::Arc};

use super::{
    copies::{Clones, Copies, Scope},
    ledger::Ledger,
};
use crate::{
    backend::Selection,
    journal::{Event, Interest, Notes, Recalled, Watcher},
    query::view::{OpenView, Queryable, View, view_of},
    types::{Entity, Plain},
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

impl<S: Queryable> Clone for Watch<S> {
    fn clone(&self) -> Self {
        match self {
            Self::Additions => Self::Additions,
            Self::Writes => Self::Writes,
            Self::Changes(NewCopies(new)) => Self::Changes(NewCopies(*new)),
        }
    }
}

impl<S: Queryable> Watch<S> {
    /// `P` is `T`, or the type inside that `Foreign`.
    pub(crate) const fn changes<T: Clone + PartialEq + Send + Sync + 'static, P: Plain<T>>() -> Self {
        Self::Changes(NewCopies(|| Box::new(Clones::<T, P>(Vec::new(), PhantomData))))
    }

    pub(super) fn interest(&self) -> Interest {
        match self {
            Self::Additions => Interest::Added,
            Self::Writes => Interest::Written,
            Self::Changes(_) => Interest::Changed,
        }
    }

    /// If so, its view has the component as its data, which keeps writers from running meanwhile.
    pub(super) fn follows_writes(&self) -> bool {
        !matches!(self, Self::Additions)
    }
}

pub(super) struct Seen<S: Queryable> {
    /// That of the views which it is given.
    selection: Arc<Selection<S>>,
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
        self.end_tick(cell);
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

    fn end_tick(&mut self, cell: S::Cell<'_>) {
        if self.wants_writes && S::KEEPS_TICKS {
            self.last_tick = Some(S::end_tick(cell));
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
    type Seed = (Watch<S>, Arc<Selection<S>>);

    fn new((watch, selection): &Self::Seed, is_shared: bool) -> Self {
        Self {
            selection: selection.clone(),
            wants_writes: matches!(watch, Watch::Writes),
            ledger: Ledger::default(),
            copies: if let Watch::Changes(NewCopies(new)) = watch { Some(new()) } else { None },
            is_told: !is_shared,
            is_complete: false,
            last_tick: None,
            checked: 0,
        }
    }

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

    fn recall(&mut self, store: &dyn Any) -> Option<Recalled> {
        let store: &S = store.downcast_ref().expect("the store that it has met");
        let mut view = view_of(store, &self.selection).ok().filter(|_| self.is_complete)?;
        self.is_told = self.is_told && !S::has_hooks(store.shared(), &mut self.checked);
        let (Self { ledger, copies, wants_writes, is_told, last_tick, .. }, mut notes) =
            (self, Notes::default());
        let last_tick = last_tick.filter(|_| !*is_told);
        // SAFETY: the view is for this store, which is borrowed. With copies or with ticks, the component is its data.
        unsafe {
            let view = view.open(store.shared());
            view.for_each(|entity, location, _| {
                let is_written = |ledger: &Ledger, line| {
                    ledger.is_dirty(line) || last_tick.is_some_and(|tick| view.is_newer(location, tick))
                };
                if let Some(line) = ledger.line_of(entity)
                    && !(ledger.is_news(line) || *wants_writes && is_written(ledger, line))
                {
                    notes.known.push(entity);
                }
            });
            let (holders, values) =
                copies.as_ref().map(|copies| copies.outdated(&view, ledger, *is_told)).unzip();
            Some(Recalled { notes: Notes { holders: holders.unwrap_or_default(), ..notes }, values })
        }
    }

    fn resume(&mut self, store: &dyn Any, _: bool, Recalled { notes, values }: &Recalled) {
        let store: &S = store.downcast_ref().expect("the store that it has met");
        self.is_complete = false;
        // A type that no view can show is left for the system's run to report.
        let Ok(mut view) = view_of(store, &self.selection) else { return };
        // SAFETY: it is the view for this watch, and the store is borrowed.
        unsafe { self.catch_up(&mut view, store.shared(), false) };
        let ledger = &mut self.ledger;
        (0..ledger.len()).for_each(|line| ledger.mark_news(line));
        notes.known.iter().for_each(|entity| ledger.mark_known(*entity));
        ledger.settle(false, |_| {});
        if let Some((copies, values)) = self.copies.as_mut().zip(values.as_deref()) {
            copies.set_outdated(ledger, &notes.holders, values);
        }
        self.end_tick(store.shared());
    }
}
