//! A kept hecs query that lends whole columns.
//!
//! `PreparedQuery` lends single rows, and `Archetype::get` searches for the type and takes a lock
//! on each call. This keeps what `PreparedQuery` keeps, and reads it the same way.

use std::{marker::PhantomData, mem, ptr::NonNull, slice};

use hecs::{Archetype, ArchetypesGeneration, EntityMeta, Fetch};

use super::Hecs;
use crate::{
    Entity, Error,
    query::{Access, Columns, Data, EntityColumn, MAX_TERMS, Table, Term, Visitor},
    system::{
        param::{Context, Param},
        rows::Column,
    },
};

type Read<T> = <&'static T as hecs::Query>::Fetch;

/// Where each term is among the columns of one archetype.
#[derive(Clone, Copy)]
pub(super) struct Places([u16; MAX_TERMS]);

impl Places {
    const ABSENT: u16 = u16::MAX;

    /// `None` if a required component is missing.
    pub(super) fn find<C: Columns>(archetype: &Archetype) -> Option<Self> {
        struct Finder<'a> {
            archetype: &'a Archetype,
            places: Places,
            term: usize,
            complete: bool,
        }

        impl Visitor for Finder<'_> {
            fn visit<T: Send + Sync + 'static>(&mut self, _: Access, optional: bool) {
                match Read::<T>::prepare(self.archetype) {
                    Some(place) => {
                        self.places.0[self.term] = place.try_into().expect("fewer than 65,535 components")
                    }
                    None => self.complete &= optional,
                }
                self.term += 1;
            }
        }

        let mut finder =
            Finder { archetype, places: Self([Self::ABSENT; MAX_TERMS]), term: 0, complete: true };
        C::visit(&mut finder);
        finder.complete.then_some(finder.places)
    }

    /// # Safety
    ///
    /// These must be the places of `C` in `archetype`.
    #[inline(always)]
    pub(super) unsafe fn columns<C: Columns>(&self, archetype: &Archetype) -> C {
        // SAFETY: `find` saw every required component.
        unsafe { C::fetch(&(archetype, self), 0) }
    }
}

impl Table for (&Archetype, &Places) {
    #[inline(always)]
    unsafe fn column<T: Send + Sync + 'static>(&self, term: usize, _: Access) -> Option<NonNull<T>> {
        const { assert!(size_of::<Read<T>>() == size_of::<NonNull<T>>()) };
        let (archetype, places) = *self;
        let place = Some(places.0[term]).filter(|place| *place != Places::ABSENT)?;
        let fetch = Read::<T>::execute(archetype, place.into());
        // SAFETY: in the pinned hecs, this fetch is a newtype of the column's `NonNull<T>`.
        Some(unsafe { mem::transmute_copy(&fetch) })
    }
}

/// The archetypes of one world that match a query.
#[derive(Default)]
pub(super) struct Matches {
    generation: Option<ArchetypesGeneration>,
    seen: usize,
    pub(super) archetypes: Vec<(usize, Places)>,
}

impl Matches {
    fn clear(&mut self) {
        self.generation = None;
        self.seen = 0;
        self.archetypes.clear();
    }

    #[inline]
    pub(super) fn update(&mut self, world: &hecs::World, matches: fn(&Archetype) -> Option<Places>) {
        if self.generation != Some(world.archetypes_generation()) {
            self.add_new_archetypes(world, matches);
        }
    }

    /// hecs only ever appends archetypes.
    #[cold]
    fn add_new_archetypes(&mut self, world: &hecs::World, matches: fn(&Archetype) -> Option<Places>) {
        let new = world.archetypes().enumerate().skip(self.seen);
        self.archetypes.extend(new.filter_map(|(index, archetype)| Some((index, matches(archetype)?))));
        self.seen = world.archetypes().len();
        self.generation = Some(world.archetypes_generation());
    }
}

/// The hecs query `Q`, kept between runs.
pub struct ColumnQuery<Q> {
    matches: Matches,
    _query: PhantomData<fn() -> Q>,
}

impl<Q> ColumnQuery<Q> {
    /// A query that has met no world yet.
    pub fn new() -> Self {
        Self { matches: Matches::default(), _query: PhantomData }
    }
}

impl Data for hecs::Entity {
    type Columns = EntityColumn;
}

impl<Q: Data, Filter> Data for hecs::With<Q, Filter> {
    type Columns = Q::Columns;
}

impl<Q: Data, Filter> Data for hecs::Without<Q, Filter> {
    type Columns = Q::Columns;
}

// SAFETY: the item reaches the columns of `Q` and nothing else.
unsafe impl<Q: hecs::Query + Data + 'static> Param<Hecs> for ColumnQuery<Q> {
    type Item<'w> = Archetypes<'w, Q::Columns>;

    fn terms(&self, terms: &mut Vec<Term>) {
        Q::Columns::visit(terms);
    }

    fn bind(&mut self, _: &mut hecs::World) -> Result<(), Error> {
        self.matches.clear();
        Ok(())
    }

    #[inline]
    unsafe fn fetch<'w>(&'w mut self, context: &Context<'w, Hecs>) -> Result<Self::Item<'w>, Error> {
        let world = context.cell;
        self.matches.update(world, |archetype| {
            archetype.satisfies::<Q>().then(|| Places::find::<Q::Columns>(archetype)).flatten()
        });
        let generations = if Q::Columns::WANTS_ENTITY { generations(world, &self.matches) } else { &[] };
        Ok(Archetypes { world, generations, matches: self.matches.archetypes.iter(), _columns: PhantomData })
    }
}

/// The columns of each matching archetype that is not empty.
pub struct Archetypes<'w, C> {
    world: &'w hecs::World,
    generations: &'w [EntityMeta],
    matches: slice::Iter<'w, (usize, Places)>,
    _columns: PhantomData<C>,
}

impl<'w, C: Columns> Iterator for Archetypes<'w, C> {
    type Item = C::Slices<'w, Entities<'w>>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let (index, places) = self.matches.next()?;
            let archetype = self.world.archetypes().nth(*index)?;
            if !archetype.is_empty() {
                let entities = Entities { ids: archetype.ids(), generations: self.generations };
                // SAFETY: the places are this archetype's, it comes once, and `fetch` was promised
                // the access.
                return Some(unsafe { places.columns::<C>(archetype).slices(entities.ids.len(), entities) });
            }
        }
    }
}

/// An archetype's handles. It stores their low halves; the generations are the world's.
#[derive(Clone, Copy)]
pub struct Entities<'w> {
    ids: &'w [u32],
    generations: &'w [EntityMeta],
}

impl Column for Entities<'_> {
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
        // SAFETY: as the caller promises. Only a query that wants entities yields this column.
        unsafe { entity_at(self.ids.as_ptr(), self.generations, row) }
    }
}

/// # Safety
///
/// `ids` must be those of an archetype that has this row, and `generations` be its world's.
#[inline(always)]
pub(super) unsafe fn entity_at(ids: *const u32, generations: &[EntityMeta], row: usize) -> Entity {
    // SAFETY: in the pinned hecs, this fetch is a newtype of a pointer to an archetype's ids.
    unsafe {
        let fetch = mem::transmute::<*const u32, <hecs::Entity as hecs::Query>::Fetch>(ids);
        <hecs::Entity as hecs::Query>::get(generations, &fetch, row).into()
    }
}

/// The world's table of generations, or none if no entity matches. hecs shows it only to a query
/// that is fetching a row.
pub(super) fn generations<'w>(world: &'w hecs::World, matches: &Matches) -> &'w [EntityMeta] {
    struct Generations;

    impl hecs::Query for Generations {
        type Item<'a> = *const [EntityMeta];
        type Fetch = ();

        unsafe fn get<'a>(generations: &[EntityMeta], (): &(), _: usize) -> Self::Item<'a> {
            generations
        }
    }

    let any_id =
        matches.archetypes.iter().find_map(|(index, _)| world.archetypes().nth(*index)?.ids().first());
    // SAFETY: the id is of a live entity, and the table lives in the borrowed world.
    unsafe {
        let entity = any_id.map(|id| world.find_entity_from_id(*id));
        entity
            .and_then(|entity| world.query_one::<Generations>(entity).get().ok())
            .map_or(&[], |table| &*table)
    }
}
