//! The parameter for a `Query`.

use std::{marker::PhantomData, ops::Deref, sync::Arc};

use super::param::{Context, Param, Phase};
use crate::{
    backend::{Filter, Pointers, Selection},
    query::{
        Data, Fetch, FilterShape, Invariant, Leaf, NativeData, NativeFilter, OurFilter, Query, QueryData,
        Queryable, Selected, Selector, assert_shape, native_selection, selection,
    },
    types::Same,
    world::Backend,
};

/// A selector, with the pointers of its data and the type of its filter.
pub struct QueryParam<S: Queryable, P, F>(pub(super) Selector<S>, Invariant<(P, F)>);

/// The parameter for the data `Q` and the filter `F`.
///
/// `P` and `G` are parameters of their own, so that after a wrong `Q` or `F` they are unknown rather than
/// wrong again.
pub fn query<B: Backend, Q, F, P: Pointers, G: FilterShape>() -> QueryParam<B::__Store, P, G>
where
    Q: QueryData<Pointers = P>,
    F: WrittenAs<G>,
{
    assert_shape!(P, G);
    QueryParam(selector(selection::<_, Q, F>(), const { G::__WATCHES }, F::__filter), PhantomData)
}

/// As [`query`], for components that only the library of `B` may know.
pub fn limited_query<B: Backend, D, F, P: Pointers, G: FilterShape>() -> QueryParam<B::__Store, P, G>
where
    D: Data<Pointers = P> + NativeData<B::__Store>,
    F: FilterShape<__Written = G> + NativeFilter<B::__Store>,
{
    assert_shape!(P, G);
    QueryParam(selector(native_selection::<_, D, F>(), const { G::__WATCHES }, F::filter), PhantomData)
}

fn selector<S: Queryable>(
    selection: Arc<Selection<S>>,
    watches: bool,
    filter: fn() -> Filter<Leaf<S>>,
) -> Selector<S> {
    Selector::new(selection, watches.then_some(filter))
}

/// `OurFilter<__Written = G>`, in a form that fails once for a type that is no filter.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a filter",
    label = "not a filter",
    note = "write `With<T>`, `Without<T>`, `Added<T>`, `Written<T>`, `Changed<T>`, `Or<(..)>` or a tuple of these, from `polyecs::filter`"
)]
pub trait WrittenAs<G>: OurFilter {}
#[diagnostic::do_not_recommend]
impl<F: OurFilter> WrittenAs<F::__Written> for F {}

/// [`Param::handle`] for a selector.
pub(super) fn handle<S: Queryable>(selector: &mut Selector<S>, phase: &mut Phase<'_, S>) {
    match (phase, &mut selector.changes) {
        (Phase::Declare(access), changes) => {
            access.sweep = selector.sweeps.then_some(access.selections.len()).or(access.sweep);
            access.selections.push(selector.selection.clone());
            if let Some(changes) = changes {
                access.watched.extend(changes.selections().cloned());
                changes.declare(&mut access.memory);
            }
        }
        (Phase::Bind(binding), changes) => {
            let (world, access) = ((binding.store(), binding.storages, &**binding.journal), binding.access);
            let writes = |id| access.written().any(|ty| ty.id == id);
            let watching = changes.as_mut().zip(binding.memory);
            let bound = watching
                .map_or(Ok(()), |(changes, memory)| changes.bind(world, memory, access.can_fail, &writes));
            binding.failure.check(bound.and_then(|()| selector.bind(world)));
        }
        // SAFETY: an `Idle` promises the world of the binding, and the access.
        (Phase::Begin(idle), Some(changes)) => unsafe {
            changes.begin(idle.context().cell, idle.context().memory())
        },
        // SAFETY: as above.
        (Phase::End(idle, ending), Some(changes)) => unsafe {
            changes.end(idle.context().cell, idle.context().memory(), *ending);
        },
        _ => {}
    }
}

// SAFETY: the item reaches what the declared selection matches, and nothing else.
unsafe impl<S: Queryable, P: Pointers, F: 'static> Param<S> for QueryParam<S, P, F> {
    type Item<'w> = OpenQuery<'w, S, P, F>;

    #[inline(always)]
    fn handle(&mut self, phase: &mut Phase<'_, S>) {
        handle(&mut self.0, phase);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn fetch<'w>(&'w mut self, context: &'w Context<'w, S>) -> Option<Self::Item<'w>> {
        // SAFETY: the caller promises the binding and the access.
        Some(OpenQuery(unsafe { self.0.select(context.cell, context.order) }, PhantomData))
    }
}

/// A query's entities for one run, with the access to them.
pub struct OpenQuery<'w, S: Queryable, P, F>(Selected<'w, S>, Invariant<(P, F)>);

impl<'w, S: Queryable, P, F> OpenQuery<'w, S, P, F> {
    /// Makes a `Query` for one call of the function, so that the optimiser sees its backend there.
    #[inline(always)]
    pub fn lend<Q, Written>(&mut self) -> Query<'_, Q, Written>
    where
        P: PointersOf<Q>,
        F: Same<Written> + FilterShape,
    {
        // SAFETY: they were selected for these pointers and this filter, and the exclusive borrow allows one query at a time.
        unsafe { Query::borrowing::<S, P, F>(&self.0) }
    }

    /// For a `parallel` loop.
    #[inline(always)]
    pub fn share(self) -> SharedQuery<'w, S, P, F> {
        self.0.view();
        SharedQuery(self)
    }
}

/// Lends queries that only read, to any thread.
pub struct SharedQuery<'w, S: Queryable, P, F>(OpenQuery<'w, S, P, F>);

// SAFETY: components are `Sync`, and any thread may read through a view. It is open already.
unsafe impl<S: Queryable, P, F> Sync for SharedQuery<'_, S, P, F> {}

impl<S: Queryable, P, F> SharedQuery<'_, S, P, F> {
    /// As [`OpenQuery::lend`].
    #[inline(always)]
    pub fn lend<Q, Written>(&self) -> ReadOnly<Query<'_, Q, Written>>
    where
        P: PointersOf<Q>,
        F: Same<Written> + FilterShape,
    {
        // SAFETY: they were selected for these pointers and this filter, and no query from here can write.
        ReadOnly(unsafe { Query::borrowing::<S, P, F>(&self.0.0) })
    }
}

pub struct ReadOnly<T>(T);

impl<T> Deref for ReadOnly<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.0
    }
}

/// `Q: Fetch<Pointers = Self>`, turned round so that it is not checked while `Self` is unknown.
pub trait PointersOf<Q>: Pointers {}
impl<Q: Fetch> PointersOf<Q> for Q::Pointers {}
