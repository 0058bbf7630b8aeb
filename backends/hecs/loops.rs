//! A system's loop on hecs: its query type, kept between runs, as whole columns. hecs's own
//! `PreparedQuery` lends single rows.

use std::{marker::PhantomData, ptr::NonNull, slice, sync::Arc};

use hecs::{Archetype, World};

use crate::{
    backend::{ComponentType, EntityPointer, Filter, MAX_TERMS, Pointers, Selection, Source},
    backends::archetypes::{self, Archetypes, Slot},
    query::{Data, Match, Matches, NativeData, native_selection},
    system::{
        SystemAccess,
        param::{Context, Param},
        rows::Column,
    },
    types::{Entity, Error},
};

/// The hecs query `Q`, kept between runs.
pub struct ColumnQuery<Q> {
    selection: Arc<Selection<World>>,
    tables: Archetypes<World>,
    matches: Matches<Archetypes<World>>,
    _query: PhantomData<fn() -> Q>,
}

// SAFETY: the pointers in it are read only during a run, on the thread that then has the world.
unsafe impl<Q> Send for ColumnQuery<Q> {}

impl<Q: hecs::Query + NativeData<World>> ColumnQuery<Q> {
    /// A query that has met no world yet.
    pub fn new() -> Self {
        let selection = native_selection::<World, Q, ()>();
        Self { selection, tables: Archetypes::unlisted(), matches: Matches::new(), _query: PhantomData }
    }
}

impl Data for hecs::Entity {
    type Pointers = EntityPointer;
}

impl NativeData<World> for hecs::Entity {
    fn select(_: &mut Selection<World>) {}
}

macro_rules! impl_filter {
    ($($filter:ident)*) => {$(
        impl<Q: Data, T> Data for hecs::$filter<Q, &T> {
            type Pointers = Q::Pointers;
        }

        impl<Q: NativeData<World>, T: hecs::Component> NativeData<World> for hecs::$filter<Q, &T> {
            fn select(selection: &mut Selection<World>) {
                Q::select(selection);
                selection.add_filter(Filter::$filter(ComponentType::of::<T>()));
            }
        }
    )*};
}

impl_filter!(With Without);

// SAFETY: the item reaches the columns of `Q` in the archetypes that its selection matches.
unsafe impl<Q: Data + 'static> Param<World> for ColumnQuery<Q> {
    type Item<'w> = Matching<'w, Q::Pointers>;

    fn declare(&self, access: &mut SystemAccess<World>) {
        access.add_selection(&self.selection);
    }

    fn bind(&mut self, _: &mut World) -> Result<(), Error> {
        self.matches.clear();
        Ok(())
    }

    #[inline]
    unsafe fn fetch<'w>(&'w mut self, context: &Context<'w, World>) -> Result<Self::Item<'w>, Error> {
        let count = self.tables.list_in(context.cell, Q::Pointers::WANTS_ENTITY);
        // SAFETY: the tables are listed, and are those of the world of the last `bind`.
        unsafe { self.matches.update(&self.tables, count, &self.selection) };
        let (world, slots, matches) = (context.cell, self.tables.slots(), self.matches.found.iter());
        Ok(Matching { world, slots, matches, _pointers: PhantomData })
    }
}

/// The columns of each matching archetype that is not empty.
pub struct Matching<'w, P> {
    world: &'w World,
    slots: *const [Slot],
    matches: slice::Iter<'w, Match<Archetypes<World>>>,
    _pointers: PhantomData<P>,
}

impl<'w, P: Pointers> Iterator for Matching<'w, P> {
    type Item = P::Slices<'w, Handles<'w>>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let Match { table, places } = self.matches.next()?;
            let archetype = self.world.archetypes().nth(*table)?;
            if let ids @ [_, ..] = archetype.ids() {
                // SAFETY: the archetype matches and comes once, and `fetch` was promised the access.
                return Some(unsafe {
                    let pointers = P::fetch(&FirstRow(archetype, places), 0).unwrap_unchecked();
                    pointers.slices(ids.len(), Handles { ids, slots: &*self.slots })
                });
            }
        }
    }
}

struct FirstRow<'a>(&'a Archetype, &'a [Option<u16>; MAX_TERMS]);

impl Source for FirstRow<'_> {
    #[inline(always)]
    unsafe fn pointer<T: Send + Sync + 'static>(&self, term: usize) -> Option<NonNull<T>> {
        // SAFETY: the places are this archetype's, and `T` is the type of this one.
        Some(unsafe { archetypes::column::<T>(self.0, self.1[term]?) }.cast())
    }
}

/// An archetype's handles. It stores their ids; the generations are the world's.
#[derive(Clone, Copy)]
pub struct Handles<'w> {
    ids: &'w [u32],
    slots: &'w [Slot],
}

impl Column for Handles<'_> {
    type Item = Entity;

    #[inline(always)]
    fn rows(&self) -> usize {
        self.ids.len()
    }

    fn split(self, row: usize) -> (Self, Self) {
        let (first, second) = self.ids.split_at(row);
        (Self { ids: first, ..self }, Self { ids: second, ..self })
    }

    #[inline(always)]
    unsafe fn row(&mut self, row: usize) -> Entity {
        // SAFETY: as the caller promises. Only a query that wants entities has this column, and the slots.
        unsafe { archetypes::entity(self.slots, *self.ids.get_unchecked(row)) }
    }
}
