//! A system's loop on bevy: its own `QueryState`.

use std::sync::Arc;

use bevy_ecs::{
    component::Component,
    query::{QueryData, QueryFilter, QueryState, With, Without},
    system::Query,
    world::World,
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

/// A `QueryState`, made for the first world that its system meets and again for each other.
pub struct Kept<State>(Option<State>, Arc<Selection<World>>);

impl<D: QueryData + NativeData<World>, F: QueryFilter + NativeFilter<World>> Kept<QueryState<D, F>> {
    /// A query that has met no world yet.
    pub fn new() -> Self {
        Self(None, native_selection::<World, D, F>())
    }
}

// SAFETY: the item reaches the components of `D` in the archetypes that pass `F`, as the selection says.
unsafe impl<D: QueryData + 'static, F: QueryFilter + 'static> Param<World> for Kept<QueryState<D, F>> {
    type Item<'w> = Query<'w, 'w, D, F>;

    fn declare(&self, access: &mut SystemAccess<World>) {
        access.add_selection(&self.1);
    }

    fn bind(&mut self, world: &mut World) -> Result<(), Error> {
        self.0 = Some(QueryState::new(world));
        Ok(())
    }

    #[inline]
    unsafe fn fetch<'w>(&'w mut self, context: &Context<'w, World>) -> Result<Self::Item<'w>, Error> {
        // SAFETY: `bind` made the state for this world, and the caller promises the access.
        Ok(unsafe { self.0.as_mut().unwrap_unchecked().query_unchecked(context.cell) })
    }
}

impl NativeData<World> for bevy_ecs::entity::Entity {
    fn select(_: &mut Selection<World>) {}
}

macro_rules! impl_filter {
    ($($filter:ident)*) => {$(
        impl<T: Component> NativeFilter<World> for $filter<T> {
            fn filter() -> Filter<ComponentType<World>> {
                Filter::$filter(ComponentType::of::<T>())
            }
        }
    )*};
}

impl_filter!(With Without);
