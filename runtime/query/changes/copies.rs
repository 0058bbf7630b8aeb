//! The clones that `Changed` compares with.

use std::{any::Any, marker::PhantomData, ptr::NonNull};

use super::ledger::{Ledger, room_to_keep};
use crate::{
    backend::Pointer,
    query::view::{Open, OpenView, Queryable, with_data},
    types::{Entity, Plain},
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
pub(super) trait Copies<S: Queryable>: Send {
    /// As [`Ledger::remove`], from so many lines.
    fn remove(&mut self, line: usize, len: usize);

    /// Brings the copies up to date. With `is_news`, those that differ become news.
    ///
    /// # Safety
    ///
    /// The view must have the component as its only data. Nothing may write that meanwhile.
    unsafe fn compare(&mut self, view: &Open<'_, S>, ledger: &mut Ledger, scope: Scope, is_news: bool);

    /// The copies that differ from their values, as for [`Recalled`](crate::journal::Recalled), and whose they are.
    ///
    /// # Safety
    ///
    /// The view must have the component as its only data. Nothing may write that meanwhile.
    unsafe fn outdated(
        &self,
        view: &Open<'_, S>,
        ledger: &mut Ledger,
        is_only_dirty: bool,
    ) -> (Vec<Entity>, Box<dyn Any + Send + Sync>);

    /// Takes back what `outdated` gave. Those lines become dirty.
    fn set_outdated(&mut self, ledger: &mut Ledger, holders: &[Entity], values: &dyn Any);
}

/// Lines that have not been compared yet have no copy, and may lie beyond the end. `P` is `T`, or the type inside that
/// `Foreign`.
pub(super) struct Clones<T, P>(pub(super) Vec<Option<T>>, pub(super) PhantomData<P>);

impl<T: Clone + PartialEq, P> Clones<T, P> {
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

impl<S: Queryable, T: Clone + PartialEq + Send + Sync + 'static, P: Plain<T>> Copies<S> for Clones<T, P> {
    fn remove(&mut self, line: usize, len: usize) {
        self.0.resize_with(len, || None);
        self.0.swap_remove(line);
        if let Some(room) = room_to_keep(len, self.0.capacity()) {
            self.0.shrink_to(room);
        }
    }

    unsafe fn compare(&mut self, view: &Open<'_, S>, ledger: &mut Ledger, scope: Scope, is_news: bool) {
        // SAFETY: these are the view's pointers.
        let view = unsafe { with_data::<S, Pointer<T, false>>(view) };
        // SAFETY: it is given the view's values, which nothing writes.
        let read = |value: NonNull<T>| unsafe { value.as_ref() };
        if scope != Scope::DirtyByLookup {
            return view.for_each(|entity, _, value| {
                let line = match scope {
                    Scope::All => Some(ledger.answer(entity)),
                    _ => ledger.line_of(entity).filter(|line| ledger.is_dirty(*line)),
                };
                if let Some(line) = line {
                    self.update(ledger, line, read(value.0), is_news);
                }
            });
        }
        let mut found = [(0, NonNull::dangling()); BATCH];
        for first in (0..ledger.queued()).step_by(BATCH) {
            let mut len = 0;
            for place in first..ledger.queued().min(first + BATCH) {
                if let Some((line, entity)) = ledger.dirty_at(place)
                    && let Some((value, _)) = view.locate(entity, false)
                {
                    found[len] = (line, value.0);
                    len += 1;
                }
            }
            for (line, value) in &found[..len] {
                self.update(ledger, *line, read(*value), is_news);
            }
        }
    }

    unsafe fn outdated(
        &self,
        view: &Open<'_, S>,
        ledger: &mut Ledger,
        is_only_dirty: bool,
    ) -> (Vec<Entity>, Box<dyn Any + Send + Sync>) {
        let (mut holders, mut values) = (Vec::new(), Vec::new());
        // SAFETY: these are the view's pointers.
        unsafe { with_data::<S, Pointer<T, false>>(view) }.for_each(|entity, _, value| {
            if let Some(line) = ledger.line_of(entity)
                && (ledger.is_dirty(line) || !is_only_dirty)
                && let Some(Some(copy)) = self.0.get(line)
                // SAFETY: it is one of the view's values, which nothing writes.
                && copy != unsafe { value.0.as_ref() }
            {
                holders.push(entity);
                values.push(P::unwrap(copy.clone()));
            }
        });
        (holders, Box::new(values))
    }

    fn set_outdated(&mut self, ledger: &mut Ledger, holders: &[Entity], values: &dyn Any) {
        let values: &Vec<P> = values.downcast_ref().expect("values of the watched type");
        self.0.resize_with(ledger.len(), || None);
        for (entity, value) in holders.iter().zip(values) {
            if let Some(line) = ledger.line_of(*entity) {
                self.0[line] = Some(value.as_wrapped().clone());
                ledger.mark_dirty(line);
            }
        }
    }
}
