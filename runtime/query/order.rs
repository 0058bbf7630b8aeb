//! Visits the matches of a view by serial.

use std::{cell::UnsafeCell, marker::PhantomData, mem::MaybeUninit, ptr::NonNull, sync::Once};

use super::{Picked, Queryable, View, sorter::Sorter};
use crate::{
    backend::{Access, Pointers, Start, Store, Stretch},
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
///
/// Every loop has one, ordered or not. So it does not name the view's pointers, and is compiled once per backend.
pub(crate) struct Sorting {
    /// Of this run. `None` in a world without serials.
    pub(super) order: Option<Order>,
    /// Points to the `Cell` of this run.
    cell: NonNull<()>,
    update: Once,
    /// It is written only in `update`, and lent only after it.
    rows: UnsafeCell<Option<Box<Rows>>>,
}

// SAFETY: the pointers in it are read only in the run that took them.
unsafe impl Send for Sorting {}

type Word = MaybeUninit<*const ()>;

#[derive(Default)]
struct Rows {
    stretches: Vec<Span>,
    /// The `Pointers` of each stretch, back to back.
    pointers: Vec<Word>,
    /// By position.
    stretch_of: Vec<u32>,
    sorter: Sorter,
    /// The positions, for an order that is not by serial.
    disturbed: Vec<u32>,
    /// By position, for the library's own order, in which the sorter takes no part.
    unsorted: Vec<Entity>,
}

#[derive(Clone, Copy)]
struct Span {
    start: Start,
    /// The position of its first row, and that after its last.
    first: usize,
    end: usize,
}

/// A view or a `Picked`, and the function that lists its stretches.
type Source = (*const (), unsafe fn(*const (), &mut Rows));

impl Sorting {
    /// It knows no world.
    pub(crate) fn new() -> Self {
        Self { order: None, cell: NonNull::dangling(), update: Once::new(), rows: None.into() }
    }

    /// The cell must stay where it is for the whole run.
    #[inline]
    pub(crate) fn begin<S: Store>(&mut self, cell: &S::Cell<'_>, order: Option<Order>) {
        (self.order, self.cell, self.update) = (order, NonNull::from(cell).cast(), Once::new());
    }

    /// The order of this run, unless that is the library's.
    #[inline]
    pub(crate) fn wanted(&self) -> Option<Order> {
        self.order.filter(|order| *order != Order::Native)
    }

    /// `order` is by serial, or that of this run. Only a loop, which asks once per run, can ask for the library's own.
    ///
    /// # Safety
    ///
    /// It must be after `begin` for `S`, in the same run. The view must be fresh for `P`, and always the same one,
    /// on one world. `picked` must be what its filter has picked, if it watches.
    #[inline]
    pub(crate) unsafe fn route<S: Queryable, P: Pointers>(
        &self,
        view: &S::View,
        picked: Option<&Picked<P>>,
        order: Order,
    ) -> Route<P> {
        // SAFETY: passed on to the caller, and the function is that of the source.
        unsafe {
            let Some(picked) = picked else { return self.route_of_all::<S, P>(view, order) };
            let source: Source = (&raw const *picked as _, list_picked::<P>);
            Route(self.steps::<S>(view, source, order), PhantomData)
        }
    }

    /// # Safety
    ///
    /// As `route`, for a view that does not watch.
    #[inline]
    pub(crate) unsafe fn route_of_all<S: Queryable, P: Pointers>(
        &self,
        view: &S::View,
        order: Order,
    ) -> Route<P> {
        let source: Source = (&raw const *view as _, list_all::<S, P>);
        // SAFETY: passed on to the caller, and the function is that of the source.
        Route(unsafe { self.steps::<S>(view, source, order) }, PhantomData)
    }

    /// # Safety
    ///
    /// As `route`, and the function must be that of the source.
    #[inline(never)]
    unsafe fn steps<S: Queryable>(&self, view: &S::View, (source, list): Source, order: Order) -> Steps {
        // SAFETY: nothing is lent before the update has ended. The rest is passed on to the caller.
        unsafe {
            self.update.call_once(|| {
                let rows = (*self.rows.get()).get_or_insert_default();
                rows.pointers.clear();
                rows.stretches.clear();
                list(source, rows);
                let kept = if order == Order::Native { order } else { self.wanted().unwrap_or(order) };
                rows.sort::<S>(view, self.cell.cast::<S::Cell<'_>>().read(), kept);
            });
            let rows = (*self.rows.get()).as_deref().unwrap_unchecked();
            let positions = if order == Order::BySerial { &rows.sorter.positions } else { &rows.disturbed };
            let entities = if order == Order::Native { &rows.unsorted } else { &rows.sorter.entities };
            Steps { positions: NonNull::from(&**positions), entities: NonNull::from(&**entities), rows }
        }
    }
}

/// # Safety
///
/// It must point to a view of `S` that is fresh for `P`.
unsafe fn list_all<S: Queryable, P: Pointers>(view: *const (), rows: &mut Rows) {
    // SAFETY: as the caller promises.
    unsafe { (*(view as *const S::View)).list::<P>(|pointers, start, len| rows.add(pointers, start, len)) };
}

/// # Safety
///
/// It must point to a `Picked<P>`.
unsafe fn list_picked<P: Pointers>(picked: *const (), rows: &mut Rows) {
    // SAFETY: as the caller promises.
    for row in unsafe { &(*(picked as *const Picked<P>)).rows } {
        rows.add(row.pointers, row.start, 1);
    }
}

impl Rows {
    #[inline]
    fn add<P: Copy>(&mut self, pointers: P, start: Start, len: usize) {
        const {
            assert!(size_of::<P>().is_multiple_of(size_of::<Word>()) && align_of::<P>() <= align_of::<Word>())
        };
        // SAFETY: the words have the size and the alignment of a `P`.
        unsafe {
            *(self.add_span(start, len, const { size_of::<P>() / size_of::<Word>() }) as *mut P) = pointers
        };
    }

    /// Gives room for the stretch's pointers, which take so many words.
    #[inline]
    fn add_span(&mut self, start: Start, len: usize, words: usize) -> *mut Word {
        let (first, used) = (self.stretches.last().map_or(0, |last| last.end), self.pointers.len());
        self.stretches.push(Span { start, first, end: first + len });
        self.pointers.resize(used + words, Word::uninit());
        self.pointers[used..].as_mut_ptr()
    }

    /// # Safety
    ///
    /// The stretches must be all those of the view, which is fresh on this cell.
    #[inline(never)]
    unsafe fn sort<S: Queryable>(&mut self, view: &S::View, cell: S::Cell<'_>, order: Order) {
        let Self { stretches, stretch_of, sorter, disturbed, unsorted, .. } = self;
        stretch_of.clear();
        let mut list = |entities: &mut Vec<Entity>| {
            for (&Span { start, first, end }, number) in stretches.iter().zip(0..) {
                // SAFETY: the stretch has these rows.
                entities.extend((0..end - first).map(|offset| unsafe { view.entity(start, offset) }));
                stretch_of.resize(end, number);
            }
        };
        if order == Order::Native {
            unsorted.clear();
            list(unsorted);
            disturbed.resize(unsorted.len(), 0);
            return disturbed.iter_mut().zip(0..).for_each(|(position, step)| *position = step);
        }
        // SAFETY: a world is not edited during a run.
        sorter.update(list, &|entity| unsafe { sort_key::<S>(cell, entity) });
        if order != Order::BySerial {
            disturbed.clone_from(&sorter.positions);
            order.disturb(disturbed);
        }
    }
}

/// Each match of a view once, in order. It dangles after its run.
#[derive(Clone, Copy)]
pub(crate) struct Route<P>(Steps, PhantomData<P>);

#[derive(Clone, Copy)]
struct Steps {
    positions: NonNull<[u32]>,
    /// By position.
    entities: NonNull<[Entity]>,
    rows: *const Rows,
}

impl Steps {
    /// The pointers of the step's stretch, which take `size` bytes, and its start. Then as [`Route::at`].
    #[inline]
    unsafe fn at(self, step: usize, size: usize) -> (*const Word, Start, usize, Entity) {
        // SAFETY: each position is that of a row of one of the stretches.
        unsafe {
            let (rows, position) = (&*self.rows, *self.positions.as_ref().get_unchecked(step) as usize);
            let number = *rows.stretch_of.get_unchecked(position) as usize;
            let Span { start, first, .. } = *rows.stretches.get_unchecked(number);
            let entity = *self.entities.as_ref().get_unchecked(position);
            (rows.pointers.as_ptr().byte_add(number * size), start, position - first, entity)
        }
    }
}

impl<P: Pointers> Route<P> {
    #[inline(always)]
    pub(crate) fn len(self) -> usize {
        self.0.positions.len()
    }

    /// In the library's order.
    ///
    /// # Safety
    ///
    /// It must be in the route's run.
    #[inline]
    pub(crate) unsafe fn entities<'a>(self) -> &'a [Entity] {
        // SAFETY: as the caller promises.
        unsafe { self.0.entities.as_ref() }
    }

    /// The stretch of the entity at this step, cut off after its row. Then its offset there, and its handle.
    ///
    /// # Safety
    ///
    /// It must be in the route's run, and the step must be below `len`.
    #[inline(always)]
    pub(crate) unsafe fn at(self, step: usize) -> (Stretch<P>, usize, Entity) {
        // SAFETY: passed on to the caller, and the stretches were listed for `P`.
        unsafe {
            let (pointers, start, offset, entity) = self.0.at(step, const { size_of::<P>() });
            (Stretch { pointers: *(pointers as *const P), start, len: offset + 1 }, offset, entity)
        }
    }
}
