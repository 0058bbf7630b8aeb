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
        SystemAccess,
        param::{Context, Param},
    },
    types::{Entity, Error},
};

/// A cached flecs query for the data `D` and the filter `F`.
pub struct CachedQuery<D, F> {
    selection: Arc<Selection<FlecsWorld>>,
    compiled: Option<Compiled>,
    _shape: PhantomData<fn() -> (D, F)>,
}

impl<D: Data + NativeData<FlecsWorld>, F: FilterShape + NativeFilter<FlecsWorld>> CachedQuery<D, F> {
    /// A query that has met no world yet.
    pub fn new() -> Self {
        const { assert_shape::<D::Pointers, F>() };
        let selection = native_selection::<FlecsWorld, D, F>();
        assert!(!selection.has_choices(), "`#[system]` gives a filter with an `Or` to a view");
        Self { selection, compiled: None, _shape: PhantomData }
    }
}

// SAFETY: the item reaches the columns of `D` in the tables that flecs matches for the selection.
unsafe impl<D: Data + 'static, F: 'static> Param<FlecsWorld> for CachedQuery<D, F> {
    type Item<'w> = Bound<'w, D::Pointers>;

    fn declare(&self, access: &mut SystemAccess<FlecsWorld>) {
        access.add_selection(&self.selection);
    }

    fn bind(&mut self, world: &mut FlecsWorld) -> Result<(), Error> {
        self.compiled = Compiled::new(world, &self.selection)?;
        Ok(())
    }

    #[inline]
    unsafe fn fetch<'w>(&'w mut self, context: &Context<'w, FlecsWorld>) -> Result<Self::Item<'w>, Error> {
        let compiled = self.compiled.as_ref().expect("every type was registered before `bind`");
        Ok(Bound { compiled, world: context.cell.raw(), _pointers: PhantomData })
    }
}

/// The query together with its world. The iterator is large, so it is made only in the loop.
pub struct Bound<'w, P> {
    compiled: &'w Compiled,
    world: Raw<'w>,
    _pointers: PhantomData<P>,
}

impl<'w, P: Pointers> IntoIterator for Bound<'w, P> {
    type Item = P::Slices<'w, &'w [Entity]>;
    type IntoIter = Matching<'w, P>;

    #[inline(always)]
    fn into_iter(self) -> Matching<'w, P> {
        // SAFETY: `fetch` was promised that this is the world of the last `bind`.
        Matching { results: unsafe { self.compiled.results(self.world) }, _pointers: PhantomData }
    }
}

/// The columns of each matching table.
pub struct Matching<'w, P> {
    results: Results<'w>,
    _pointers: PhantomData<&'w P>,
}

impl<'w, P: Pointers> Iterator for Matching<'w, P> {
    type Item = P::Slices<'w, &'w [Entity]>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        // SAFETY: the iterator stands on rows that match and come once, and `fetch` was promised
        // the access.
        self.results.advance().then(|| unsafe {
            let entities = &*self.results.entities();
            P::fetch(&self.results, 0).unwrap_unchecked().slices(entities.len(), entities)
        })
    }
}
