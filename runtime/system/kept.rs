//! The parameter for a library's own query, which a system keeps between runs.

use std::sync::Arc;

use super::{
    SystemAccess,
    by_row::{ByRow, Loop},
    param::{Binding, Context, Failure, Param, Reach},
    view::{Duties, ViewParam},
};
use crate::{
    backend::{Pointers, Selection, Store},
    query::{Order, Queryable},
    world::Backend,
};

/// A query for one world.
///
/// # Safety
///
/// What it lends must reach only the data of its selection, in entities that the selection matches.
pub unsafe trait KeptQuery<S: Store>: Sized + Send + 'static {
    type Item<'w>;

    /// The selection's components are registered in the store.
    fn new(store: &mut S, selection: &Arc<Selection<S>>, failure: &Failure) -> Option<Self>;

    /// # Safety
    ///
    /// The world must have the identity that it had in `new`, and grant the access of the selection.
    unsafe fn lend<'w>(&'w mut self, cell: S::Cell<'w>) -> Self::Item<'w>;
}

/// A library's own query, whose type says what it selects.
///
/// # Safety
///
/// The pointers must be those of the selection's data.
pub unsafe trait NativeQuery<S: Store>: KeptQuery<S> {
    type Pointers: Pointers;

    fn selection() -> Arc<Selection<S>>;
}

/// The query `Q` of the library of `B`. It is made for the first world that its system meets, and again
/// for each other.
pub fn query<B: Backend, Q: NativeQuery<B::__Store>>() -> QueryParam<B::__Store, Q> {
    QueryParam { selection: Q::selection(), kept: None, stand_in: None }
}

pub struct QueryParam<S: Queryable, Q: NativeQuery<S>> {
    selection: Arc<Selection<S>>,
    kept: Option<Q>,
    /// For what the library's query cannot do, if some run may need that.
    stand_in: Option<Box<ViewParam<S, Q::Pointers, ()>>>,
}

// SAFETY: either loop keeps to the declared selection.
unsafe impl<S: Queryable, Q: NativeQuery<S>> Param<S> for QueryParam<S, Q> {
    type Item<'w> = QueryLender<'w, S, Q>;

    fn declare(&self, access: &mut SystemAccess<S>) {
        access.add_selection(&self.selection);
    }

    fn bind(&mut self, binding: &mut Binding<'_, S>) {
        if let Reach::Exclusive(store) = &mut binding.store {
            self.kept = Q::new(store, &self.selection, binding.failure);
        }
        self.stand_in = None;
        if binding.may_be_ordered || Duties::of(&self.selection, false, binding).are_any() {
            self.stand_in.insert(Box::new(ViewParam::new(self.selection.clone(), None))).bind(binding);
        }
    }

    #[inline]
    unsafe fn fetch<'w>(&'w mut self, context: &Context<'w, S>) -> Option<Self::Item<'w>> {
        // SAFETY: `bind` made both for this world, and the caller promises the access.
        unsafe {
            let stand_in = match &mut self.stand_in {
                Some(view) => open_if_needed(view, context),
                None => None,
            };
            Some(QueryLender { kept: self.kept.as_mut().unwrap_unchecked(), cell: context.cell, stand_in })
        }
    }
}

/// # Safety
///
/// As [`Param::fetch`].
#[cold]
unsafe fn open_if_needed<'w, S: Queryable, P: Pointers>(
    view: &'w mut ViewParam<S, P, ()>,
    context: &Context<'w, S>,
) -> Option<&'w ViewParam<S, P, ()>> {
    if matches!(context.order, None | Some(Order::Native)) && !view.has_duties() {
        return None;
    }
    // SAFETY: passed on to the caller.
    unsafe { view.open(context) };
    Some(view)
}

/// A library's query, with the access to its matches.
pub struct QueryLender<'w, S: Queryable, Q: NativeQuery<S>> {
    kept: &'w mut Q,
    cell: S::Cell<'w>,
    /// It has been opened for this run.
    stand_in: Option<&'w ViewParam<S, Q::Pointers, ()>>,
}

impl<'w, S: Queryable, Q: NativeQuery<S>> QueryLender<'w, S, Q> {
    /// `tracked` has a bit for each `Mut` among the terms.
    #[inline(always)]
    pub fn into_loop(self, tracked: u32) -> Loop<Q::Item<'w>, ByRow<'w, S, Q::Pointers>> {
        // SAFETY: `fetch` was promised the access, which passes to one of the two.
        unsafe {
            if let Some(view) = self.stand_in
                && let Some(rows) = view.lender().by_row(tracked)
            {
                return Loop::ByRow(rows);
            }
            Loop::Native(self.kept.lend(self.cell))
        }
    }
}
