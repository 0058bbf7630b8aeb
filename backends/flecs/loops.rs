//! A system's loop on flecs.

use std::{marker::PhantomData, sync::Arc};

use super::{
    FlecsWorld,
    query::{Compiled, Results},
    world::Raw,
};
use crate::{
    backend::{Pointers, Selection},
    query::{Data, FilterShape, NativeData, NativeFilter, assert_shape, native_selection},
    system::{
        kept::{KeptQuery, NativeQuery},
        param::Failure,
    },
    types::Entity,
};

/// A cached flecs query for the data `D` and the filter `F`.
pub struct CachedQuery<D, F>(Compiled, PhantomData<fn() -> (D, F)>);

// SAFETY: both come from `D`.
unsafe impl<D, F> NativeQuery<FlecsWorld> for CachedQuery<D, F>
where
    D: Data + NativeData<FlecsWorld> + 'static,
    F: FilterShape + NativeFilter<FlecsWorld> + 'static,
{
    type Pointers = D::Pointers;

    fn selection() -> Arc<Selection<FlecsWorld>> {
        assert_shape!(D::Pointers, F);
        native_selection::<FlecsWorld, D, F>()
    }
}

// SAFETY: the item reaches the columns of `D` in the tables that flecs matches for the selection.
unsafe impl<D: Data + 'static, F: 'static> KeptQuery<FlecsWorld> for CachedQuery<D, F> {
    type Item<'w> = Bound<'w, D::Pointers>;

    fn new(
        world: &mut FlecsWorld,
        selection: &Arc<Selection<FlecsWorld>>,
        failure: &Failure,
    ) -> Option<Self> {
        Some(Self(compile(world, selection, failure)?, PhantomData))
    }

    #[inline]
    unsafe fn lend<'w>(&'w mut self, world: &'w FlecsWorld) -> Self::Item<'w> {
        Bound(&self.0, world.raw(), PhantomData)
    }
}

fn compile(world: &FlecsWorld, selection: &Selection<FlecsWorld>, failure: &Failure) -> Option<Compiled> {
    assert!(!selection.has_choices(), "`#[system]` gives a filter with an `Or` to a view");
    Some(failure.check(Compiled::new(world, selection))?.expect("every type is registered"))
}

/// The query together with its world. The iterator is large, so it is made only in the loop.
pub struct Bound<'w, P>(&'w Compiled, Raw<'w>, PhantomData<P>);

impl<'w, P: Pointers> IntoIterator for Bound<'w, P> {
    type Item = P::Slices<'w, &'w [Entity]>;
    type IntoIter = Matching<'w, P>;

    #[inline(always)]
    fn into_iter(self) -> Matching<'w, P> {
        // SAFETY: `lend` was promised that this is the query's world.
        Matching(unsafe { self.0.results(self.1) }, PhantomData)
    }
}

/// The columns of each matching table.
pub struct Matching<'w, P>(Results<'w>, PhantomData<&'w P>);

impl<'w, P: Pointers> Iterator for Matching<'w, P> {
    type Item = P::Slices<'w, &'w [Entity]>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        // SAFETY: the iterator stands on rows that match and come once, and `lend` was promised the access.
        self.0.advance().then(|| unsafe {
            let entities = &*self.0.entities();
            P::fetch(&self.0, 0).unwrap_unchecked().slices(entities.len(), entities)
        })
    }
}
