//! The parameter for a library's own query, which a system keeps between runs.

use std::sync::Arc;

use super::{
    SystemAccess,
    ordered::{Loop, Ordered},
    param::{Binding, Context, Failure, Param, Reach},
};
use crate::{
    backend::{Pointers, Selection, Store},
    query::{Order, Queryable, Sorting, View},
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
    QueryParam { selection: Q::selection(), kept: None, in_order: None }
}

pub struct QueryParam<S: Queryable, Q: NativeQuery<S>> {
    selection: Arc<Selection<S>>,
    kept: Option<Q>,
    /// What stands in for the query in an ordered run.
    in_order: Option<Box<InOrder<S>>>,
}

struct InOrder<S: Queryable> {
    view: S::View,
    sorting: Sorting,
}

impl<S: Queryable> InOrder<S> {
    fn new(selection: &Arc<Selection<S>>, binding: &Binding<'_, S>) -> Option<Box<Self>> {
        Some(Box::new(Self { view: binding.view(selection)?, sorting: Sorting::new() }))
    }

    /// # Safety
    ///
    /// As [`Param::fetch`], for the pointers of the selection.
    #[cold]
    unsafe fn lend<'w, P: Pointers>(
        &'w mut self,
        context: &Context<'w, S>,
        order: Order,
    ) -> Ordered<'w, S, P> {
        self.sorting.begin::<S>(&context.cell, Some(order));
        // SAFETY: passed on to the caller.
        unsafe {
            self.view.refresh::<P>(context.cell);
            Ordered::new(&self.view, self.sorting.route_of_all::<S, P>(&self.view, order))
        }
    }
}

// SAFETY: either item keeps to the declared selection.
unsafe impl<S: Queryable, Q: NativeQuery<S>> Param<S> for QueryParam<S, Q> {
    type Item<'w> = Loop<Q::Item<'w>, Ordered<'w, S, Q::Pointers>>;

    fn declare(&self, access: &mut SystemAccess<S>) {
        access.add_selection(&self.selection);
    }

    fn bind(&mut self, binding: &mut Binding<'_, S>) {
        if let Reach::Exclusive(store) = &mut binding.store {
            self.kept = Q::new(store, &self.selection, binding.failure);
        }
        if binding.may_be_ordered {
            self.in_order = InOrder::new(&self.selection, binding);
        }
    }

    #[inline]
    unsafe fn fetch<'w>(&'w mut self, context: &Context<'w, S>) -> Option<Self::Item<'w>> {
        // SAFETY: `bind` made what this order needs for this world, and the caller promises the access.
        Some(unsafe {
            match context.order {
                None | Some(Order::Native) => {
                    Loop::Native(self.kept.as_mut().unwrap_unchecked().lend(context.cell))
                }
                Some(order) => Loop::Ordered(self.in_order.as_mut().unwrap_unchecked().lend(context, order)),
            }
        })
    }
}
