//! A system's loop on hecs: its query type, kept between runs, as whole columns. hecs's own
//! `PreparedQuery` lends single rows.

use std::{marker::PhantomData, ptr::NonNull, slice, sync::Arc};

use hecs::{Archetype, World};

use crate::{
    backend::{ComponentType, EntityPointer, Filter, MAX_TERMS, Pointers, Selection, Source, Tables},
    backends::archetypes::{self, Archetypes, Listing},
    query::{Data, Match, Matches, NativeData, native_selection},
    system::{
        kept::{KeptQuery, NativeQuery},
        param::Failure,
        rows::Column,
    },
    types::Entity,
};

/// The hecs query `Q`, with the archetypes that it has matched.
pub struct ColumnQuery<Q>(Kept, PhantomData<fn() -> Q>);

/// The part that is compiled once, and not once per query.
struct Kept {
    selection: Arc<Selection<World>>,
    tables: Archetypes<World>,
    matches: Matches<Archetypes<World>>,
}

impl Kept {
    fn new(world: &World, selection: &Arc<Selection<World>>, failure: &Failure) -> Option<Self> {
        let tables = failure.check(Archetypes::new(world, selection))?;
        Some(Self { selection: selection.clone(), tables, matches: Matches::new() })
    }
}

// SAFETY: both come from `Q`.
unsafe impl<Q: hecs::Query + Data + NativeData<World> + 'static> NativeQuery<World> for ColumnQuery<Q> {
    type Pointers = Q::Pointers;

    fn selection() -> Arc<Selection<World>> {
        native_selection::<World, Q, ()>()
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
unsafe impl<Q: Data + 'static> KeptQuery<World> for ColumnQuery<Q> {
    type Item<'w> = Matching<'w, Q::Pointers>;

    fn new(world: &mut World, selection: &Arc<Selection<World>>, failure: &Failure) -> Option<Self> {
        Some(Self(Kept::new(world, selection, failure)?, PhantomData))
    }

    #[inline]
    unsafe fn lend<'w>(&'w mut self, world: &'w World) -> Self::Item<'w> {
        let Kept { selection, tables, matches } = &mut self.0;
        let listed = match Q::Pointers::WANTS_ENTITY {
            // SAFETY: passed on to the caller.
            true => unsafe { tables.list(world) },
            false => (Listing { world, slots: &[] }, world.archetypes().len()),
        };
        matches.update(tables, listed, selection);
        Matching { world: listed.0, matches: matches.found.iter(), _pointers: PhantomData }
    }
}

/// The columns of each matching archetype that is not empty.
pub struct Matching<'w, P> {
    world: Listing<'w>,
    matches: slice::Iter<'w, Match<Archetypes<World>>>,
    _pointers: PhantomData<P>,
}

impl<'w, P: Pointers> Iterator for Matching<'w, P> {
    type Item = P::Slices<'w, Handles<'w>>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let Match { table, places } = self.matches.next()?;
            let archetype = self.world.world.archetypes().nth(*table)?;
            if let ids @ [_, ..] = archetype.ids() {
                // SAFETY: the archetype matches and comes once, and `lend` was promised the access.
                return Some(unsafe {
                    let pointers = P::fetch(&FirstRow(archetype, places), 0).unwrap_unchecked();
                    pointers.slices(ids.len(), Handles { ids, world: self.world })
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

/// An archetype's handles.
#[derive(Clone, Copy)]
pub struct Handles<'w> {
    ids: &'w [u32],
    world: Listing<'w>,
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
        unsafe { Archetypes::<World>::entity(self.world, self.ids.as_ptr().cast(), row) }
    }
}
