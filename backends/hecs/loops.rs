//! A system's loop on hecs. hecs says which archetypes satisfy its query type, and those are kept between runs and lent as
//! whole columns. hecs's own `PreparedQuery` lends single rows.

use std::{marker::PhantomData, ptr::NonNull, slice, sync::Arc};

use hecs::{Archetype, World};

use crate::{
    backend::{
        ComponentType, EntityPointer, Filter, Location, MAX_TERMS, Pointers, RowSource, Selection, Stretch,
        Tables,
    },
    backends::archetypes::{self, Archetypes, Listing, Slot},
    query::{Data, Match, Matches, NativeData, native_selection},
    system::{
        param::Binding,
        source::{LibraryQuery, Source},
    },
};

/// The hecs query `Q`, with the archetypes that it has matched.
pub struct ColumnQuery<Q>(Kept, PhantomData<fn() -> Q>);

/// The part that is compiled once, and not once per query.
struct Kept {
    selection: Arc<Selection<World>>,
    satisfies: fn(&Archetype) -> bool,
    tables: Archetypes<World>,
    matches: Matches<Archetypes<World>>,
}

impl Kept {
    fn new(
        binding: &Binding<'_, World>,
        selection: &Arc<Selection<World>>,
        satisfies: fn(&Archetype) -> bool,
    ) -> Self {
        let tables = Archetypes::new(binding.store(), selection).expect("hecs lends any component");
        Self { selection: selection.clone(), satisfies, tables, matches: Matches::new() }
    }

    /// Without `wants_entity`, it has no slots.
    ///
    /// # Safety
    ///
    /// The world must have the identity that it had in `new`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn open<'w>(&'w mut self, world: &'w World, wants_entity: bool) -> (Found<'w>, &'w [Slot]) {
        let Self { selection, satisfies, tables, matches } = self;
        let listed = if wants_entity {
            // SAFETY: as the caller promises.
            unsafe { tables.list(world) }
        } else {
            (Listing { world, slots: &[] }, world.archetypes().len())
        };
        if matches.is_behind(listed.1) {
            let (world, satisfies) = (listed.0, *satisfies);
            matches.update(tables, listed, selection, move |table| satisfies(world.get(table)));
        }
        (Found { world, matches: matches.found.iter() }, listed.0.slots)
    }
}

// SAFETY: both come from `Q`.
unsafe impl<Q: hecs::Query + Data + NativeData<World> + 'static> LibraryQuery<World> for ColumnQuery<Q> {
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

// SAFETY: it gives the columns of `Q` in each archetype that satisfies `Q`. hecs notes no writes.
unsafe impl<Q: hecs::Query + Data + 'static> Source<World> for ColumnQuery<Q> {
    type Pointers = Q::Pointers;
    type Stretches<'w> = Matching<'w, Q::Pointers>;

    #[inline(always)]
    fn new(binding: &mut Binding<'_, World>, selection: &Arc<Selection<World>>) -> Option<Self> {
        Some(Self(Kept::new(binding, selection, Archetype::satisfies::<Q>), PhantomData))
    }

    #[inline(always)]
    unsafe fn open<'w>(&'w mut self, world: &'w World) -> (Self::Stretches<'w>, &'w [Slot]) {
        // SAFETY: as the caller promises.
        let (found, slots) = unsafe { self.0.open(world, Q::Pointers::WANTS_ENTITY) };
        (Matching(found, PhantomData), slots)
    }
}

/// The matching archetypes that are not empty.
struct Found<'w> {
    world: &'w World,
    matches: slice::Iter<'w, Match<Archetypes<World>>>,
}

impl<'w> Found<'w> {
    /// Its first row, and the start and the length of its stretch.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next(&mut self) -> Option<(FirstRow<'w>, Location, usize)> {
        loop {
            let Match { table, places } = self.matches.next()?;
            let archetype = self.world.archetypes().nth(*table)?;
            if let ids @ [_, ..] = archetype.ids() {
                let start = Location { handles: ids.as_ptr().cast(), table: *table, row: 0 };
                return Some((FirstRow(archetype, places), start, ids.len()));
            }
        }
    }
}

pub struct Matching<'w, P>(Found<'w>, PhantomData<P>);

impl<P: Pointers> Iterator for Matching<'_, P> {
    type Item = Stretch<P>;

    #[inline(always)]
    fn next(&mut self) -> Option<Stretch<P>> {
        let (row, start, len) = self.0.next()?;
        // SAFETY: the places are those of these pointers' terms, and the archetype has each required one.
        let pointers = unsafe { P::fetch(&RowOf::<P>(row, PhantomData), 0).unwrap_unchecked() };
        Some(Stretch { pointers, start, len })
    }
}

struct FirstRow<'a>(&'a Archetype, &'a [Option<u16>; MAX_TERMS]);

struct RowOf<'a, P>(FirstRow<'a>, PhantomData<P>);

impl<P: Pointers> RowSource for RowOf<'_, P> {
    #[inline(always)]
    unsafe fn pointer<T: Send + Sync + 'static>(&self, term: usize) -> Option<NonNull<T>> {
        let FirstRow(archetype, places) = self.0;
        // SAFETY: the places are this archetype's, which has each required term. `T` is the type of this one.
        unsafe {
            let place =
                if P::OPTIONAL >> term & 1 == 0 { places[term].unwrap_unchecked() } else { places[term]? };
            Some(archetypes::column::<T>(archetype, place).cast())
        }
    }
}
