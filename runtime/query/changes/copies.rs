//! The clones that `Changed` compares with.

use std::ptr::NonNull;

use super::ledger::{Ledger, room_to_keep};
use crate::{
    backend::{EntityPointer, Pointer, Pointers, Stretch},
    query::{
        Queryable, View,
        view::{AnyView, on_view},
    },
};

/// So many values are looked up before any is compared. In a loop that short, the processor waits for many copies at once.
const BATCH: usize = 128;

/// Which values are compared.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Scope {
    /// In a roll call.
    All,
    DirtyByScan,
    DirtyByLookup,
}

/// A copy for each line of a ledger.
pub(super) trait Copies: Send {
    /// As [`Ledger::remove`], from so many lines.
    fn remove(&mut self, line: usize, len: usize);

    /// Brings the copies up to date. With `is_news`, those that differ become news.
    ///
    /// # Safety
    ///
    /// The view must be fresh, with the component as its only data. Nothing may write that meanwhile.
    unsafe fn compare(&mut self, view: AnyView, ledger: &mut Ledger, scope: Scope, is_news: bool);
}

/// Lines that have not been compared yet have no copy, and may lie beyond the end.
pub(super) struct Clones<T>(pub(super) Vec<Option<T>>);

impl<T: Clone + PartialEq + Send + Sync + 'static> Clones<T> {
    /// # Safety
    ///
    /// As [`Copies::compare`].
    unsafe fn compare_in<S: Queryable>(
        &mut self,
        view: &S::View,
        ledger: &mut Ledger,
        scope: Scope,
        is_news: bool,
    ) {
        // SAFETY: the view is fresh for these pointers, and a stretch has `len` rows.
        unsafe {
            if scope == Scope::DirtyByLookup {
                let mut found = [(0, NonNull::dangling()); BATCH];
                for first in (0..ledger.queued()).step_by(BATCH) {
                    let mut len = 0;
                    for place in first..ledger.queued().min(first + BATCH) {
                        if let Some((line, entity)) = ledger.dirty_at(place)
                            && let Some((value, _)) = view.locate::<Pointer<T, false>>(entity, false)
                        {
                            found[len] = (line, value.0);
                            len += 1;
                        }
                    }
                    for (line, value) in &found[..len] {
                        self.update(ledger, *line, value.as_ref(), is_news);
                    }
                }
                return;
            }
            view.scan(|Stretch::<(EntityPointer, Pointer<T, false>)> { pointers, start, len }| {
                for offset in 0..len {
                    let entity = view.entity(start, offset);
                    let line = match scope {
                        Scope::All => Some(ledger.answer(entity)),
                        _ => ledger.line_of(entity).filter(|line| ledger.is_dirty(*line)),
                    };
                    if let Some(line) = line {
                        self.update(ledger, line, pointers.1.at(offset).0.as_ref(), is_news);
                    }
                }
            });
        }
    }

    #[inline(always)]
    fn update(&mut self, ledger: &mut Ledger, line: usize, now: &T, is_news: bool) {
        if self.0.len() <= line {
            self.0.resize_with(ledger.len(), || None);
        }
        let copy = &mut self.0[line];
        if copy.as_ref().is_none_or(|copy| copy != now) {
            // First, so that a `Clone` which panics hides no change.
            if is_news {
                ledger.mark_news(line);
            }
            *copy = Some(now.clone());
        }
    }
}

impl<T: Clone + PartialEq + Send + Sync + 'static> Copies for Clones<T> {
    fn remove(&mut self, line: usize, len: usize) {
        self.0.resize_with(len, || None);
        self.0.swap_remove(line);
        room_to_keep(len, self.0.capacity()).into_iter().for_each(|room| self.0.shrink_to(room));
    }

    unsafe fn compare(&mut self, view: AnyView, ledger: &mut Ledger, scope: Scope, is_news: bool) {
        on_view!(view as S => self.compare_in::<S>(view, ledger, scope, is_news));
    }
}
