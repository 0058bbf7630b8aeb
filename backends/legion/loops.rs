//! A system's loop on legion: its own query, chunk by chunk.

use std::sync::Arc;

use legion::{
    IntoQuery, Query, World,
    query::{And, ChunkIter, ComponentFilter, EntityFilter, EntityFilterTuple, Not, Passthrough},
    storage::Component,
};

use crate::{
    backend::{ComponentType, EntityPointer, Filter, Selection},
    query::{Data, Leaf, NativeData, NativeFilter, native_selection},
    system::{
        kept::{KeptQuery, NativeQuery},
        param::Failure,
    },
};

// SAFETY: both come from `V`.
unsafe impl<V, F> NativeQuery<World> for Query<V, F>
where
    V: IntoQuery + Data + NativeData<World> + Send + 'static,
    F: EntityFilter + NativeFilter<World> + 'static,
{
    type Pointers = V::Pointers;

    fn selection() -> Arc<Selection<World>> {
        native_selection::<World, V, F>()
    }
}

// SAFETY: the item reaches the components of `V` in the archetypes that pass `F`. The selection may
// require more than `F` does, but legion lends nothing of an archetype that lacks a component of `V`.
unsafe impl<V: IntoQuery + Send + 'static, F: EntityFilter + 'static> KeptQuery<World> for Query<V, F> {
    type Item<'w> = ChunkIter<'w, 'w, V::View, F>;

    fn new(_: &mut World, _: &Arc<Selection<World>>, _: &Failure) -> Option<Self> {
        Some(Query::new())
    }

    #[inline]
    unsafe fn lend<'w>(&'w mut self, world: &'w World) -> Self::Item<'w> {
        // SAFETY: the caller promises the access.
        unsafe { self.iter_chunks_unchecked(world) }
    }
}

impl Data for legion::Entity {
    type Pointers = EntityPointer;
}

impl NativeData<World> for legion::Entity {
    fn select(_: &mut Selection<World>) {}
}

macro_rules! impl_filter {
    ($($parameter:ident: $bound:path, $native:ty => $filter:expr;)*) => {$(
        impl<$parameter: $bound> NativeFilter<World> for $native {
            fn filter() -> Filter<Leaf<World>> {
                $filter
            }
        }
    )*};
}

impl_filter! {
    T: Component, ComponentFilter<T> => Filter::With(ComponentType::of::<T>().into());
    T: Component, Not<ComponentFilter<T>> => Filter::Without(ComponentType::of::<T>().into());
    F: NativeFilter<World>, And<F> => F::filter();
}

impl<F: NativeFilter<World> + legion::query::LayoutFilter> NativeFilter<World>
    for EntityFilterTuple<F, Passthrough>
{
    fn filter() -> Filter<Leaf<World>> {
        F::filter()
    }
}
