//! A system's loop on flecs.

use std::marker::PhantomData;

use flecs_ecs::core::ComponentId;

use super::{
    Flecs, component,
    query::{Compiled, Results},
    world::{FlecsWorld, Raw},
};
use crate::{
    Entity, Error,
    query::{Access, Columns, Data, StoredIn, Term, terms_of},
    system::param::{Context, Param},
};

type Register = fn(&FlecsWorld);

/// A cached flecs query for `D`.
pub struct CachedQuery<D> {
    filters: Vec<(Term, Register)>,
    compiled: Option<Compiled>,
    _data: PhantomData<fn() -> D>,
}

impl<D> CachedQuery<D> {
    /// A query that has met no world yet.
    pub fn new() -> Self {
        Self { filters: Vec::new(), compiled: None, _data: PhantomData }
    }

    /// Only entities that have `T`.
    pub fn with<T: ComponentId>(self) -> Self {
        self.filter::<T>(false)
    }

    /// Only entities that lack `T`.
    pub fn without<T: ComponentId>(self) -> Self {
        self.filter::<T>(true)
    }

    fn filter<T: ComponentId>(mut self, excluded: bool) -> Self {
        self.filters.push((
            Term { optional: excluded, ..Term::component::<T>(Access::Filter) },
            component::record::<T>,
        ));
        self
    }
}

// SAFETY: the item reaches the columns of `D` and nothing else.
unsafe impl<D: Data<Columns: StoredIn<Flecs>> + 'static> Param<Flecs> for CachedQuery<D> {
    type Item<'w> = Bound<'w, D::Columns>;

    fn terms(&self, terms: &mut Vec<Term>) {
        D::Columns::visit(terms);
        terms.extend(self.filters.iter().map(|(term, _)| *term));
    }

    fn bind(&mut self, world: &mut FlecsWorld) -> Result<(), Error> {
        D::Columns::register(world);
        let mut terms = terms_of::<D::Columns>();
        for (term, register) in &self.filters {
            register(world);
            terms.push(*term);
        }
        self.compiled = Compiled::new(world.raw(), &terms)?;
        Ok(())
    }

    #[inline]
    unsafe fn fetch<'w>(&'w mut self, context: &Context<'w, Flecs>) -> Result<Self::Item<'w>, Error> {
        let compiled = self.compiled.as_ref().expect("`bind` registered every type");
        Ok(Bound { compiled, world: context.cell, _columns: PhantomData })
    }
}

/// The query together with its world. The iterator is large, so it is made only in the loop.
pub struct Bound<'w, C> {
    compiled: &'w Compiled,
    world: Raw<'w>,
    _columns: PhantomData<C>,
}

impl<'w, C: Columns> IntoIterator for Bound<'w, C> {
    type Item = C::Slices<'w, &'w [Entity]>;
    type IntoIter = Tables<'w, C>;

    #[inline(always)]
    fn into_iter(self) -> Tables<'w, C> {
        // SAFETY: `fetch` was promised that this is the world of the last `bind`.
        Tables { results: unsafe { self.compiled.results(self.world) }, _columns: PhantomData }
    }
}

/// The columns of each matching table.
pub struct Tables<'w, C> {
    results: Results<'w>,
    _columns: PhantomData<&'w C>,
}

impl<'w, C: Columns> Iterator for Tables<'w, C> {
    type Item = C::Slices<'w, &'w [Entity]>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        // SAFETY: the iterator stands on rows that match and come once, and `fetch` was promised
        // the access.
        self.results.advance().then(|| unsafe {
            let entities = &*self.results.entities();
            C::fetch(&self.results, 0).slices(entities.len(), entities)
        })
    }
}
