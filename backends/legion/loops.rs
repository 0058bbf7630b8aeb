//! A system's loop on legion: its own query, chunk by chunk.

use std::sync::Arc;

use legion::{
    IntoQuery, Query, World,
    query::{
        And, ChunkIter, ComponentFilter, EntityFilter, EntityFilterTuple, Fetch, Not, Passthrough, View,
    },
    storage::Component,
};

use crate::{
    backend::{ComponentType, EntityPointer, Filter, ListedIds, Selection, Stretch},
    query::{Data, Leaf, NativeData, NativeFilter, native_selection},
    system::{
        param::Binding,
        source::{FromColumns, LibraryQuery, Source},
    },
};

type ColumnsOf<'w, V> = <<V as View<'w>>::Fetch as Fetch>::Data;

// SAFETY: both come from `V`.
unsafe impl<V, F> LibraryQuery<World> for Query<V, F>
where
    Self: Source<World, Pointers = V::Pointers>,
    V: IntoQuery + Data + NativeData<World>,
    F: EntityFilter + NativeFilter<World>,
{
    fn selection() -> Arc<Selection<World>> {
        native_selection::<World, V, F>()
    }
}

// SAFETY: it gives the columns of `V` in the archetypes that pass `F`. The selection may require more than `F` does, but
// legion lends nothing of an archetype that lacks a component of `V`. A handle has the bits of ours.
unsafe impl<V: IntoQuery + Data + Send + 'static, F: EntityFilter + 'static> Source<World> for Query<V, F>
where
    V::Pointers: for<'w> FromColumns<ColumnsOf<'w, V::View>>,
{
    type Pointers = V::Pointers;
    type Stretches<'w> = Matching<'w, V, F>;

    fn new(_: &mut Binding<'_, World>, _: &Arc<Selection<World>>) -> Option<Self> {
        Some(Query::new())
    }

    #[inline(always)]
    unsafe fn open<'w>(&'w mut self, world: &'w World) -> (Matching<'w, V, F>, ListedIds) {
        // SAFETY: the caller promises the access.
        (Matching(unsafe { self.iter_chunks_unchecked(world) }), ListedIds)
    }
}

pub struct Matching<'w, V: IntoQuery, F: EntityFilter>(ChunkIter<'w, 'w, V::View, F>);

impl<'w, V: IntoQuery + Data, F: EntityFilter> Iterator for Matching<'w, V, F>
where
    V::Pointers: FromColumns<ColumnsOf<'w, V::View>>,
{
    type Item = Stretch<V::Pointers>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        Some(Stretch::of_columns(self.0.next()?.into_components()))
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
