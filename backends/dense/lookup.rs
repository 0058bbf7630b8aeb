//! The tables, as a query sees them.

use std::ptr::NonNull;

use super::{
    Native,
    slots::{self, Slot},
    table::Table,
};
use crate::{
    backend::{Library, ListedIds, Selection, Tables, Term},
    types::{Entity, Error},
};

pub struct Lookup;

#[derive(Clone, Copy)]
pub struct Listing<'w> {
    slots: &'w [Slot],
    tables: &'w [Table],
    growths: u64,
}

// SAFETY: an entity has one row, which its slot names. Tables are only appended, and columns move only in a growth.
unsafe impl Tables for Lookup {
    type Store = Native;
    type Listing<'w> = Listing<'w>;
    type Place = u16;
    type Column = NonNull<u8>;
    type Ids<'w> = ListedIds;

    fn new(_: &Native, _: &Selection<Native>) -> Result<Self, Error> {
        Ok(Self)
    }

    #[inline(always)]
    unsafe fn list<'w>(
        &mut self,
        Native { rows, .. }: <Native as Library>::Cell<'w>,
    ) -> (Listing<'w>, usize) {
        (Listing { slots: &rows.slots.all, tables: &rows.tables, growths: rows.growths }, rows.tables.len())
    }

    #[inline(always)]
    fn revision(world: Listing<'_>) -> Option<u64> {
        Some(world.growths)
    }

    fn place(&self, world: Listing<'_>, table: usize, term: &Term<Native>) -> Option<u16> {
        let place = world.tables[table].place_of(term.ty.key.id)?;
        Some(place.try_into().expect("fewer than 65,536 components"))
    }

    #[inline(always)]
    fn len(&self, world: Listing<'_>, table: usize) -> usize {
        world.tables[table].entities.len()
    }

    #[inline]
    unsafe fn column(&self, world: Listing<'_>, table: usize, place: u16, _: &Term<Native>) -> NonNull<u8> {
        world.tables[table].columns[usize::from(place)].first
    }

    #[inline(always)]
    fn handles(&self, world: Listing<'_>, table: usize) -> *const () {
        world.tables[table].entities.as_ptr().cast()
    }

    #[inline(always)]
    fn ids(_: Self::Listing<'_>) -> Self::Ids<'_> {
        ListedIds
    }

    #[inline(always)]
    fn locate(&self, world: Listing<'_>, entity: Entity) -> Option<(usize, usize)> {
        slots::locate(world.slots, entity)
    }
}
