//! What a query keeps when no system does.

use std::{mem::MaybeUninit, sync::Arc};

use super::{
    data::QueryData,
    filter::QueryFilter,
    order::Order,
    selector::{Selected, Selector},
    terms::{mistake, selection},
    view::Queryable,
};
use crate::{
    backend::{ComponentType, Selection, Storages},
    journal::Journal,
    types::Error,
};

/// A selector that is bound to a world.
pub(crate) struct Owner<S: Queryable> {
    selector: Selector<S>,
    /// It borrows the selector and the world for as long as the query does, and needs no drop.
    selected: MaybeUninit<Selected<'static, S>>,
}

// SAFETY: the selector is `Send`, and `selected` is read only through the borrow that has written it.
unsafe impl<S: Queryable> Send for Owner<S> {}

impl<S: Queryable> Owner<S> {
    /// The caller has asserted the query's shape, so that a mistake is reported at the user's line.
    pub(crate) fn new<Q: QueryData, F: QueryFilter>(
        store: &S,
        journal: &Arc<Journal>,
    ) -> Result<Self, Error> {
        assert!(mistake::<Q::Pointers, F>().is_none());
        Self::of(selection::<S, Q, F>(), store, journal)
    }

    /// It panics if the selection aliases itself.
    pub(crate) fn of(selection: Arc<Selection<S>>, store: &S, journal: &Arc<Journal>) -> Result<Self, Error> {
        selection.written().try_for_each(ComponentType::check_writable)?;
        let storages = Storages::of(store, selection.terms().map(|term| &term.ty))?;
        if let Some(ty) = selection.alias().or(storages.apply(&selection).alias()) {
            panic!("`{}` is in this query mutably and also in another term; name it once", (ty.name)());
        }
        let mut selector = Selector::new(selection, None);
        selector.bind((store, &storages, journal))?;
        Ok(Self { selector, selected: MaybeUninit::uninit() })
    }

    /// # Safety
    ///
    /// As [`Selector::select`].
    pub(crate) unsafe fn select<'w>(
        &'w mut self,
        cell: S::Cell<'w>,
        order: Option<Order>,
    ) -> &'w Selected<'w, S> {
        let place = self.selected.as_mut_ptr().cast::<Selected<'w, S>>();
        // SAFETY: as the caller promises, and the two types differ only in a lifetime.
        unsafe {
            place.write(self.selector.select(cell, order));
            &*place
        }
    }

    /// What the last `select` gave.
    ///
    /// # Safety
    ///
    /// There must have been one, whose conditions hold for `'w` too.
    #[inline(always)]
    pub(crate) unsafe fn selected<'w>(&'w self) -> &'w Selected<'w, S> {
        // SAFETY: as the caller promises, and the two types differ only in a lifetime.
        unsafe { &*self.selected.as_ptr().cast() }
    }
}
