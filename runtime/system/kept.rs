//! The parameter for a library's own query, which a system keeps between runs.

use std::sync::Arc;

use super::{
    SystemAccess,
    param::{Binding, Context, Failure, Param, Reach},
};
use crate::{
    backend::{Selection, Store},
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
pub trait NativeQuery<S: Store>: KeptQuery<S> {
    fn selection() -> Arc<Selection<S>>;
}

/// The query `Q` of the library of `B`. It is made for the first world that its system meets, and again
/// for each other.
pub fn query<B: Backend, Q: NativeQuery<B::__Store>>() -> QueryParam<B::__Store, Q> {
    QueryParam { selection: Q::selection(), kept: None }
}

pub struct QueryParam<S: Store, Q> {
    selection: Arc<Selection<S>>,
    kept: Option<Q>,
}

// SAFETY: the item keeps to the declared selection.
unsafe impl<S: Store, Q: KeptQuery<S>> Param<S> for QueryParam<S, Q> {
    type Item<'w> = Q::Item<'w>;

    fn declare(&self, access: &mut SystemAccess<S>) {
        access.add_selection(&self.selection);
    }

    fn bind(&mut self, binding: &mut Binding<'_, S>) {
        if let Reach::Exclusive(store) = &mut binding.store {
            self.kept = Q::new(store, &self.selection, binding.failure);
        }
    }

    #[inline]
    unsafe fn fetch<'w>(&'w mut self, context: &Context<'w, S>) -> Option<Self::Item<'w>> {
        // SAFETY: `bind` made the query for this world, and the caller promises the access.
        Some(unsafe { self.kept.as_mut().unwrap_unchecked().lend(context.cell) })
    }
}
