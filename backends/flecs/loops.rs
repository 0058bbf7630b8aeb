//! A system's loop on flecs.

use std::{marker::PhantomData, sync::Arc};

use super::{
    FlecsWorld,
    query::{Compiled, Results},
};
use crate::{
    backend::{ListedIds, Location, Pointers, Selection, Stretch},
    query::{Data, FilterShape, NativeData, NativeFilter, assert_shape, native_selection},
    system::{
        param::Binding,
        source::{LibraryQuery, Source},
    },
};

/// A cached flecs query for the data `D` and the filter `F`.
pub struct CachedQuery<D, F>(Compiled, PhantomData<fn() -> (D, F)>);

// SAFETY: both come from `D`.
unsafe impl<D, F> LibraryQuery<FlecsWorld> for CachedQuery<D, F>
where
    D: Data + NativeData<FlecsWorld> + 'static,
    F: FilterShape + NativeFilter<FlecsWorld> + 'static,
{
    fn selection() -> Arc<Selection<FlecsWorld>> {
        assert_shape!(D::Pointers, F);
        native_selection::<FlecsWorld, D, F>()
    }
}

// SAFETY: it gives the columns of `D` in the tables that flecs matches for the selection, and flecs notes the writes. An id
// has the bits of our handle.
unsafe impl<D: Data + 'static, F: 'static> Source<FlecsWorld> for CachedQuery<D, F> {
    type Pointers = D::Pointers;
    type Stretches<'w> = Matching<'w, D::Pointers>;

    #[inline(always)]
    fn new(binding: &mut Binding<'_, FlecsWorld>, selection: &Arc<Selection<FlecsWorld>>) -> Option<Self> {
        Some(Self(compile(binding, selection)?, PhantomData))
    }

    #[inline(always)]
    unsafe fn open<'w>(&'w mut self, world: &'w FlecsWorld) -> (Self::Stretches<'w>, ListedIds) {
        // SAFETY: the caller promises that this is the query's world.
        (Matching(unsafe { self.0.results(world.raw()) }, PhantomData), ListedIds)
    }
}

fn compile(binding: &Binding<'_, FlecsWorld>, selection: &Selection<FlecsWorld>) -> Option<Compiled> {
    assert!(!selection.has_choices(), "`#[system]` gives a filter with an `Or` to a view");
    Some(binding.failure.check(Compiled::new(binding.store(), selection))?.expect("every type is registered"))
}

pub struct Matching<'w, P>(Results<'w>, PhantomData<P>);

impl<P: Pointers> Iterator for Matching<'_, P> {
    type Item = Stretch<P>;

    #[inline(always)]
    fn next(&mut self) -> Option<Stretch<P>> {
        if !self.0.advance() {
            return None;
        }
        let entities = self.0.entities();
        let start = Location { handles: entities.cast(), ..Location::NOWHERE };
        // SAFETY: the iterator stands on rows that match, whose fields are these pointers' terms.
        let pointers = unsafe { P::fetch(&self.0, 0).unwrap_unchecked() };
        Some(Stretch { pointers, start, len: entities.len() })
    }
}
