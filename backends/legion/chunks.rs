//! A system's loop on legion.

use legion::{
    IntoQuery, Query, World,
    query::{ChunkIter, EntityFilter},
};

use super::Legion;
use crate::{
    Error,
    query::{Columns, Data, EntityColumn, Term},
    system::param::{Context, Param},
};

/// A `legion::Query`, made anew for each world, as it never forgets one that it has seen.
pub struct Kept<Q>(Option<Q>);

impl<Q> Kept<Q> {
    /// A query that has met no world yet.
    pub fn new() -> Self {
        Self(None)
    }
}

impl Data for legion::Entity {
    type Columns = EntityColumn;
}

// SAFETY: the item reaches the components of `V` and nothing else.
unsafe impl<V, F> Param<Legion> for Kept<Query<V, F>>
where
    V: IntoQuery + Data + Send + 'static,
    F: EntityFilter + 'static,
{
    type Item<'w> = ChunkIter<'w, 'w, V::View, F>;

    fn terms(&self, terms: &mut Vec<Term>) {
        V::Columns::visit(terms);
    }

    fn bind(&mut self, _: &mut World) -> Result<(), Error> {
        self.0 = Some(Query::new());
        Ok(())
    }

    #[inline]
    unsafe fn fetch<'w>(&'w mut self, context: &Context<'w, Legion>) -> Result<Self::Item<'w>, Error> {
        // SAFETY: `bind` made the query, and the caller promises the access.
        Ok(unsafe { self.0.as_mut().unwrap_unchecked().iter_chunks_unchecked(context.cell) })
    }
}
