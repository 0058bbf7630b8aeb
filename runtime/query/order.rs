//! Visits the matches of a view by serial.

use std::{cell::UnsafeCell, ptr::NonNull, sync::Once};

use super::{Picked, Queryable, View, sorter::Sorter};
use crate::{
    backend::{Access, EntityPointer, Pointers, Start, Store, Stretch},
    types::{Entity, Serial},
};

/// How a loop and its queries go through a world with serials. The last two expose a dependence on order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// The library's own.
    Native,
    /// From the lowest serial to the highest.
    BySerial,
    /// From the highest to the lowest.
    Reversed,
    /// An order that depends on the serials and on this seed alone.
    Shuffled(u32),
}

impl Order {
    /// Rearranges what has been sorted by serial.
    pub(crate) fn disturb<T>(self, sorted: &mut [T]) {
        match self {
            Self::Native | Self::BySerial => {}
            Self::Reversed => sorted.reverse(),
            Self::Shuffled(seed) => {
                let mut state = u64::from(seed);
                for last in (1..sorted.len()).rev() {
                    // Knuth's generator for MMIX, whose high bits are the good ones.
                    state =
                        state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
                    sorted.swap(last, ((u128::from(state) * (last as u128 + 1)) >> 64) as usize);
                }
            }
        }
    }
}

/// What an entity is sorted by. One that native code made has no serial, and comes last.
///
/// # Safety
///
/// Nothing may be editing the world of the cell.
pub(crate) unsafe fn sort_key<S: Store>(cell: S::Cell<'_>, entity: Entity) -> u64 {
    // SAFETY: it is a `Serial`, which nothing writes.
    unsafe {
        let serial = (S::describe::<Serial>().find)(cell, entity, Access::Read);
        serial.map_or(entity.to_bits() | 1 << 63, |serial| serial.cast::<Serial>().read().get())
    }
}

/// What one view keeps of its order. It is brought up to date when a run first asks for it.
pub(crate) struct Sorting<P> {
    /// Of this run. `None` in a world without serials.
    pub(super) order: Option<Order>,
    /// Points to the `Cell` of this run.
    cell: NonNull<()>,
    update: Once,
    /// It is written only in `update`, and lent only after it.
    sorted: UnsafeCell<Option<Box<Sorted<P>>>>,
}

// SAFETY: the pointers in it are read only in the run that took them.
unsafe impl<P> Send for Sorting<P> {}

struct Sorted<P> {
    /// By stretch.
    pointers: Vec<P>,
    rows: Rows,
}

/// The part that is compiled once per backend, and not once per query.
#[derive(Default)]
struct Rows {
    stretches: Vec<Span>,
    /// By position.
    stretch_of: Vec<u32>,
    sorter: Sorter,
    /// The positions, for an order that is not by serial.
    disturbed: Vec<u32>,
}

#[derive(Clone, Copy)]
struct Span {
    start: Start,
    /// The position of its first row, and that after its last.
    first: usize,
    end: usize,
}

impl<P> Sorting<P> {
    /// It knows no world.
    pub(crate) fn new() -> Self {
        Self { order: None, cell: NonNull::dangling(), update: Once::new(), sorted: None.into() }
    }

    /// The cell must stay where it is for the whole run.
    #[inline(always)]
    pub(crate) fn begin<S: Store>(&mut self, cell: &S::Cell<'_>, order: Option<Order>) {
        (self.order, self.cell, self.update) = (order, NonNull::from(cell).cast(), Once::new());
    }

    /// The order of this run, unless that is the library's.
    #[inline(always)]
    pub(crate) fn wanted(&self) -> Option<Order> {
        self.order.filter(|order| *order != Order::Native)
    }
}

impl<P: Pointers> Sorting<P> {
    /// `order` is by serial, or that of this run.
    ///
    /// # Safety
    ///
    /// It must be after `begin` for `S`, in the same run. The view must be fresh for `P`, and always the same one,
    /// on one world. `picked` must be what its filter has picked, if it watches.
    #[inline(never)]
    pub(crate) unsafe fn route<S: Queryable>(
        &self,
        view: &S::View,
        picked: Option<&Picked<P>>,
        order: Order,
    ) -> Route<P> {
        // SAFETY: nothing is lent before the update has ended. The rest is passed on to the caller.
        unsafe {
            self.update.call_once(|| {
                let Sorted { pointers, rows } = &mut **(*self.sorted.get())
                    .get_or_insert_with(|| Box::new(Sorted { pointers: Vec::new(), rows: Rows::default() }));
                pointers.clear();
                rows.stretches.clear();
                let mut add = |first: P, start, len| {
                    pointers.push(first);
                    rows.add(start, len);
                };
                match picked {
                    Some(picked) => picked.rows.iter().for_each(|row| add(row.pointers, row.start, 1)),
                    None => view.scan::<(EntityPointer, P)>(|all| add(all.pointers.1, all.start, all.len)),
                }
                rows.sort::<S>(view, self.cell.cast::<S::Cell<'_>>().read(), self.order);
            });
            let Sorted { pointers, rows } = (*self.sorted.get()).as_deref().unwrap_unchecked();
            let positions = if order == Order::BySerial { &rows.sorter.positions } else { &rows.disturbed };
            Route { positions: NonNull::from(&**positions), pointers: pointers.as_ptr(), rows }
        }
    }
}

impl Rows {
    #[inline]
    fn add(&mut self, start: Start, len: usize) {
        let first = self.stretches.last().map_or(0, |last| last.end);
        self.stretches.push(Span { start, first, end: first + len });
    }

    /// # Safety
    ///
    /// The stretches must be all those of the view, which is fresh on this cell.
    #[inline(never)]
    unsafe fn sort<S: Queryable>(&mut self, view: &S::View, cell: S::Cell<'_>, order: Option<Order>) {
        let Self { stretches, stretch_of, sorter, disturbed } = self;
        stretch_of.clear();
        let list = |entities: &mut Vec<Entity>| {
            for (&Span { start, first, end }, number) in stretches.iter().zip(0..) {
                // SAFETY: the stretch has these rows.
                entities.extend((0..end - first).map(|offset| unsafe { view.entity(start, offset) }));
                stretch_of.resize(end, number);
            }
        };
        // SAFETY: a world is not edited during a run.
        sorter.update(list, &|entity| unsafe { sort_key::<S>(cell, entity) });
        if let Some(order @ (Order::Reversed | Order::Shuffled(_))) = order {
            disturbed.clone_from(&sorter.positions);
            order.disturb(disturbed);
        }
    }
}

/// Each match of a view once, in order. It dangles after its run.
#[derive(Clone, Copy)]
pub(crate) struct Route<P> {
    positions: NonNull<[u32]>,
    pointers: *const P,
    rows: *const Rows,
}

impl<P: Pointers> Route<P> {
    #[inline(always)]
    pub(crate) fn len(self) -> usize {
        self.positions.len()
    }

    /// The stretch of the entity at this step, cut off after its row. Then its offset there, and its handle.
    ///
    /// # Safety
    ///
    /// It must be in the route's run, and the step must be below `len`.
    #[inline(always)]
    pub(crate) unsafe fn at(self, step: usize) -> (Stretch<P>, usize, Entity) {
        // SAFETY: each position is that of a row of one of the stretches.
        unsafe {
            let (rows, position) = (&*self.rows, *self.positions.as_ref().get_unchecked(step) as usize);
            let number = *rows.stretch_of.get_unchecked(position) as usize;
            let Span { start, first, .. } = *rows.stretches.get_unchecked(number);
            let (pointers, offset) = (self.pointers.add(number).read(), position - first);
            (
                Stretch { pointers, start, len: offset + 1 },
                offset,
                *rows.sorter.entities.get_unchecked(position),
            )
        }
    }
}
