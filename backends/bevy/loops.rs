//! A system's loop on bevy: its own `QueryState`.

use std::sync::Arc;

use bevy_ecs::{
    component::Component,
    query::{ArchetypeFilter, ContiguousQueryData, QueryContiguousIter, QueryState, With, Without},
    world::{World, unsafe_world_cell::UnsafeWorldCell},
};

use crate::{
    backend::{ComponentType, EntityPointer, Filter, ListedIds, Selection, Stretch},
    query::{Data, Leaf, NativeData, NativeFilter, native_selection},
    system::{
        param::Binding,
        source::{FromColumns, LibraryQuery, Source},
    },
};

// SAFETY: both come from `D`.
unsafe impl<D, F> LibraryQuery<World> for QueryState<D, F>
where
    Self: Source<World, Pointers = D::Pointers>,
    D: ContiguousQueryData + Data + NativeData<World>,
    F: ArchetypeFilter + NativeFilter<World>,
{
    fn selection() -> Arc<Selection<World>> {
        native_selection::<World, D, F>()
    }
}

// SAFETY: it gives the columns of `D` in the tables that pass `F`, as the selection says. Taking a mutable one marks it.
// A handle has the bits of ours.
unsafe impl<D: ContiguousQueryData + Data + 'static, F: ArchetypeFilter + 'static> Source<World>
    for QueryState<D, F>
where
    D::Pointers: for<'w> FromColumns<D::Contiguous<'w, 'w>>,
{
    type Pointers = D::Pointers;
    type Stretches<'w> = Matching<'w, D, F>;

    /// Sparse sets have no columns.
    fn new(binding: &mut Binding<'_, World>, _: &Arc<Selection<World>>) -> Option<Self> {
        let world = binding.store_mut()?;
        let mut state = QueryState::new(world);
        // SAFETY: the state is that of this world, which is borrowed exclusively.
        let has_columns = unsafe { tables(&mut state, world.as_unsafe_world_cell()) }.is_some();
        has_columns.then_some(state)
    }

    #[inline(always)]
    unsafe fn open<'w>(&'w mut self, world: UnsafeWorldCell<'w>) -> (Matching<'w, D, F>, ListedIds) {
        // SAFETY: as the caller promises.
        (Matching(unsafe { tables(self, world) }.expect("`new` has found it dense")), ListedIds)
    }
}

/// # Safety
///
/// The state must be that of this world, which must grant its access.
#[inline]
unsafe fn tables<'w, D: ContiguousQueryData, F: ArchetypeFilter>(
    state: &'w mut QueryState<D, F>,
    world: UnsafeWorldCell<'w>,
) -> Option<QueryContiguousIter<'w, 'w, D, F>> {
    // SAFETY: as the caller promises.
    unsafe { state.query_unchecked(world) }.contiguous_iter_inner().ok()
}

pub struct Matching<'w, D: ContiguousQueryData, F: ArchetypeFilter>(QueryContiguousIter<'w, 'w, D, F>);

impl<'w, D: ContiguousQueryData + Data, F: ArchetypeFilter> Iterator for Matching<'w, D, F>
where
    D::Pointers: FromColumns<D::Contiguous<'w, 'w>>,
{
    type Item = Stretch<D::Pointers>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        Some(Stretch::of_columns(self.0.next()?))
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
