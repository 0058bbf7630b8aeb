//! The edits: each finds its route, and moves the entity once.

use std::{any::TypeId, ptr::NonNull};

use super::{
    routes::{Edit, Route, Routes},
    slots::{BARE, Slots},
    table::{Column, Kind, Kinds, Table, copy},
};
use crate::types::Entity;

pub struct Storage {
    pub(super) rows: Rows,
    routes: Routes,
}

/// Each entity that is alive has one row, which its slot names.
pub(super) struct Rows {
    pub slots: Slots,
    pub tables: Vec<Table>,
    /// How often some table's columns have moved.
    pub growths: u64,
}

/// Rows that still lack the values of a route's named types. They must be written before the store is used again.
pub(super) struct Gap<'a> {
    route: &'a Route,
    columns: &'a [Column],
    row: usize,
}

impl Gap<'_> {
    /// Moves so many values of this size into the column of the named type with this number.
    ///
    /// # Safety
    ///
    /// They must be of that type, one for each row of the gap, and are given up.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub unsafe fn write(&self, number: usize, first: NonNull<u8>, size: usize, count: usize) {
        // SAFETY: as the caller promises. The target of an insertion has a column for each named type.
        unsafe {
            let place = self.route.named.get_unchecked(number).1.unwrap_unchecked();
            copy(first, self.columns.get_unchecked(place as usize).first.add(self.row * size), size * count);
        }
    }
}

impl Rows {
    /// Moves a row along its table's route, and gives the new one. `leave` gets each column whose value stays behind.
    ///
    /// # Safety
    ///
    /// The route must start at this table, and `leave` must not unwind. The route's named types must then be written, as far as
    /// the target has them.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn shift(
        &mut self,
        (source, row): (usize, usize),
        route: &Route,
        leave: impl Fn(&Column),
    ) -> usize {
        let Ok([from, to]) = self.tables.get_disjoint_mut([source, route.target]) else {
            let columns = self.tables[source].columns.iter().zip(&route.kept);
            columns.filter(|(_, kept)| kept.is_none()).for_each(|(column, _)| leave(column));
            return row;
        };
        to.make_room(1, &mut self.growths);
        let (entity, new_row) = (from.entities[row], to.entities.len());
        to.entities.push(entity);
        // SAFETY: the route leads from each column to one of its type, in which there is room for the row.
        let moved = unsafe {
            from.swap_out(row, |place, column| match *route.kept.get_unchecked(place) {
                Some(kept) => {
                    let first = to.columns.get_unchecked(kept as usize).first;
                    copy(column.at(row), first.add(new_row * column.size()), column.size());
                }
                None => leave(column),
            })
        };
        self.slots.place(entity, route.target, new_row);
        moved.inspect(|moved| self.slots.place(*moved, source, row));
        new_row
    }

    /// As `shift`. The values that stay behind are dropped.
    unsafe fn shift_and_drop(&mut self, from: (usize, usize), route: &Route) -> usize {
        // SAFETY: as the caller promises. The row has a value, which is then overwritten or left out, and an edit aborts if
        // a `Drop` panics.
        unsafe { self.shift(from, route, |column| column.drop_value(from.1)) }
    }

    /// Drops the entity's values, and says whether it was alive. Its slot is left to the caller.
    #[inline]
    pub fn unlist(&mut self, entity: Entity) -> bool {
        let Some((table, row)) = self.slots.find(entity) else { return false };
        // SAFETY: the row has a value in each column, and an edit aborts if a `Drop` panics.
        let moved = unsafe { self.tables[table].swap_out(row, |_, column| column.drop_value(row)) };
        moved.inspect(|moved| self.slots.place(*moved, table, row));
        true
    }

    /// Gives reserved entities the next rows of a table, and gives the first of those.
    ///
    /// # Safety
    ///
    /// The entities must have no row, and each column must then be written for them.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub unsafe fn list(&mut self, entities: &[Entity], number: usize) -> usize {
        self.slots.settle();
        let table = &mut self.tables[number];
        table.make_room(entities.len(), &mut self.growths);
        let first = table.entities.len();
        table.entities.extend_from_slice(entities);
        entities.iter().zip(first..).for_each(|(entity, row)| self.slots.place(*entity, number, row));
        first
    }

    #[inline]
    pub fn find(&self, entity: Entity, id: TypeId) -> Option<NonNull<u8>> {
        let (table, row) = self.slots.find(entity)?;
        let table = &self.tables[table];
        // SAFETY: the table has the row.
        Some(unsafe { table.columns[table.place_of(id)?].at(row) })
    }
}

/// Spawns entities of one layout.
pub(super) struct Spawner<'a> {
    rows: &'a mut Rows,
    route: &'a Route,
}

impl Spawner<'_> {
    pub fn make_room(&mut self, more: usize) {
        self.rows.tables[self.route.target].make_room(more, &mut self.rows.growths);
    }

    #[inline(always)]
    pub fn reserve(&mut self) -> Entity {
        self.rows.slots.reserve()
    }

    /// # Safety
    ///
    /// The spawner's kinds must differ, the handles must be reserved ones, and the gap must be written.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub unsafe fn add(&mut self, entities: &[Entity]) -> Gap<'_> {
        // SAFETY: as the caller promises.
        let row = unsafe { self.rows.list(entities, self.route.target) };
        Gap { route: self.route, columns: &self.rows.tables[self.route.target].columns, row }
    }
}

impl Storage {
    pub(super) fn new() -> Self {
        let rows = Rows { slots: Slots::default(), tables: vec![Table::new(&[])], growths: 0 };
        Self { rows, routes: Routes::new() }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn spawner<'a>(&mut self, kinds: impl Kinds<'a>) -> Spawner<'_> {
        let route = self.routes.find(&mut self.rows.tables, BARE, Edit::Insert, kinds);
        Spawner { rows: &mut self.rows, route }
    }

    /// Makes room for these kinds in an entity, and drops those of them that it has. `None` if it is not alive.
    ///
    /// # Safety
    ///
    /// The kinds must differ, and the gap must be written.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn widen<'a>(&mut self, entity: Entity, kinds: impl Kinds<'a>) -> Option<Gap<'_>> {
        let from = self.rows.slots.find(entity)?;
        let route = self.routes.find(&mut self.rows.tables, from.0, Edit::Insert, kinds);
        // SAFETY: the route is that of the entity's table, and the caller writes the gap.
        let row = unsafe { self.rows.shift_and_drop(from, route) };
        Some(Gap { route, columns: &self.rows.tables[route.target].columns, row })
    }

    /// Drops those of these kinds that an entity has, and says whether it was alive.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn narrow<'a>(&mut self, entity: Entity, kinds: impl Kinds<'a>) -> bool {
        let Some(from) = self.rows.slots.find(entity) else { return false };
        let route = self.routes.find(&mut self.rows.tables, from.0, Edit::Remove, kinds);
        // SAFETY: the route is that of the entity's table, and its target has none of the named types.
        unsafe { self.rows.shift_and_drop(from, route) };
        true
    }

    /// As `narrow`, for a value that has been moved out.
    pub(super) fn forget(&mut self, entity: Entity, kind: &Kind) {
        if let Some(from) = self.rows.slots.find(entity) {
            let route = self.routes.find(&mut self.rows.tables, from.0, Edit::Remove, [kind].into_iter());
            // SAFETY: as in `narrow`.
            unsafe { self.rows.shift(from, route, |_| {}) };
        }
    }
}
