//! A system's loop on bevy: its own `QueryState`.

use std::sync::Arc;

use bevy_ecs::{
    component::Component,
    query::{QueryData, QueryFilter, QueryState, With, Without},
    system::Query,
    world::{World, unsafe_world_cell::UnsafeWorldCell},
};

use crate::{
    backend::{ComponentType, EntityPointer, Filter, Selection},
    query::{Data, Leaf, NativeData, NativeFilter, native_selection},
    system::{
        kept::{KeptQuery, NativeQuery},
        param::Failure,
    },
};

// SAFETY: both come from `D`.
unsafe impl<D, F> NativeQuery<World> for QueryState<D, F>
where
    D: QueryData + Data + NativeData<World> + 'static,
    F: QueryFilter + NativeFilter<World> + 'static,
{
    type Pointers = D::Pointers;

    fn selection() -> Arc<Selection<World>> {
        native_selection::<World, D, F>()
    }
}

// SAFETY: the item reaches the components of `D` in the archetypes that pass `F`, as the selection says.
unsafe impl<D: QueryData + 'static, F: QueryFilter + 'static> KeptQuery<World> for QueryState<D, F> {
    type Item<'w> = Query<'w, 'w, D, F>;

    fn new(world: &mut World, _: &Arc<Selection<World>>, _: &Failure) -> Option<Self> {
        Some(QueryState::new(world))
    }

    #[inline]
    unsafe fn lend<'w>(&'w mut self, world: UnsafeWorldCell<'w>) -> Self::Item<'w> {
        // SAFETY: the state is that of this world, and the caller promises the access.
        unsafe { self.query_unchecked(world) }
    }
}

impl Data for bevy_ecs::entity::Entity {
    type Pointers = EntityPointer;
}

impl NativeData<World> for bevy_ecs::entity::Entity {
    fn select(_: &mut Selection<World>) {}
}

macro_rules! impl_filter {
    ($($filter:ident)*) => {$(
        impl<T: Component> NativeFilter<World> for $filter<T> {
            fn filter() -> Filter<Leaf<World>> {
                Filter::$filter(ComponentType::of::<T>().into())
            }
        }
    )*};
}

impl_filter!(With Without);
