//! A system's loop on legion: its own query, chunk by chunk.

use std::sync::Arc;

use legion::{
    IntoQuery, Query, World,
    query::{And, ChunkIter, ComponentFilter, EntityFilter, EntityFilterTuple, Not, Passthrough},
    storage::Component,
};

use crate::{
    backend::{ComponentType, Filter, Selection},
    query::{NativeData, NativeFilter, native_selection},
    system::{
        SystemAccess,
        param::{Context, Param},
    },
    types::Error,
};

/// A `legion::Query`, made anew for each world, as it never forgets one that it has seen.
pub struct Kept<Q>(Option<Q>, Arc<Selection<World>>);

impl<V: IntoQuery + NativeData<World>, F: EntityFilter + NativeFilter<World>> Kept<Query<V, F>> {
    /// A query that has met no world yet.
    pub fn new() -> Self {
        Self(None, native_selection::<World, V, F>())
    }
}

// SAFETY: the item reaches the components of `V` in the archetypes that pass `F`. The selection may
// require more than `F` does, but legion lends nothing of an archetype that lacks a component of `V`.
unsafe impl<V: IntoQuery + Send + 'static, F: EntityFilter + 'static> Param<World> for Kept<Query<V, F>> {
    type Item<'w> = ChunkIter<'w, 'w, V::View, F>;

    fn declare(&self, access: &mut SystemAccess<World>) {
        access.add_selection(&self.1);
    }

    fn bind(&mut self, _: &mut World) -> Result<(), Error> {
        self.0 = Some(Query::new());
        Ok(())
    }

    #[inline]
    unsafe fn fetch<'w>(&'w mut self, context: &Context<'w, World>) -> Result<Self::Item<'w>, Error> {
        // SAFETY: `bind` made the query, and the caller promises the access.
        Ok(unsafe { self.0.as_mut().unwrap_unchecked().iter_chunks_unchecked(context.cell) })
    }
}

impl NativeData<World> for legion::Entity {
    fn select(_: &mut Selection<World>) {}
}

macro_rules! impl_filter {
    ($($parameter:ident: $bound:path, $native:ty => $filter:expr;)*) => {$(
        impl<$parameter: $bound> NativeFilter<World> for $native {
            fn filter() -> Filter<ComponentType<World>> {
                $filter
            }
        }
    )*};
}

impl_filter! {
    T: Component, ComponentFilter<T> => Filter::With(ComponentType::of::<T>());
    T: Component, Not<ComponentFilter<T>> => Filter::Without(ComponentType::of::<T>());
    F: NativeFilter<World>, And<F> => F::filter();
}

impl<F: NativeFilter<World> + legion::query::LayoutFilter> NativeFilter<World>
    for EntityFilterTuple<F, Passthrough>
{
    fn filter() -> Filter<ComponentType<World>> {
        F::filter()
    }
}
