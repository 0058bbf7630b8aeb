//! What a query needs of a world, whichever family the backend is of.

use std::{ops::Range, ptr::NonNull, sync::Arc};

use super::changes::{Picked, Scribe};
use crate::{
    backend::{Cursor, EntityPointer, Pointers, Seat, Selection, Start, Store, Stretch},
    backends::BackendId,
    types::{Entity, Error},
};

/// A store, with the view that suits it: a `TableView` or a `SetView`.
pub trait Queryable: Store {
    type View: View<Self>;
}

/// The entities of one world that one selection matches.
///
/// The methods after `refresh` have the same precondition, which they call *fresh*: the cell of the last
/// `refresh` is still live, `P` is the pointers of the selection, and each start is from this view since.
///
/// # Safety
///
/// Each match must be in exactly one stretch, and no other entity in any. Once `settle` or a method that gives a
/// start has been called, the methods after `refresh` must be safe to call from several threads.
pub unsafe trait View<S: Store>: Sized + Send + 'static {
    /// Whether a write claims a type for all entities, so that no filter lets another system name it meanwhile.
    const BORROWS_WHOLE_SETS: bool;

    /// The selection has passed `assert_shape`, so it requires a component.
    fn new(store: &S, selection: Arc<Selection<S>>) -> Result<Self, Error>;

    /// Catches up with changes to the world.
    ///
    /// # Safety
    ///
    /// The world must have the identity that it had in `new`, and the cell must grant the access of
    /// the selection. `P` must have as many terms as its data, with the same ones optional.
    unsafe fn refresh<P: Pointers>(&mut self, cell: S::Cell<'_>);

    /// Does what `refresh` has put off. Must be fresh.
    #[inline(always)]
    unsafe fn settle<P: Pointers>(&self) {}

    /// The entity's row. `is_filtered` is false only if the selection has no filter. Must be fresh.
    unsafe fn locate<P: Pointers>(&self, entity: Entity, is_filtered: bool) -> Option<(P, Start)>;

    /// As `locate`, with a start that `entity` can take. Its table and its row give the library's own order.
    unsafe fn stretch_at<P: Pointers>(&self, entity: Entity) -> Option<Stretch<P>>;

    /// The stretch at `cursor`, which moves on. Must be fresh.
    unsafe fn next<P: Pointers>(&self, cursor: &mut Cursor) -> Option<Stretch<P>>;

    /// Visits every stretch. Must be fresh.
    unsafe fn scan<P: Pointers>(&self, visit: impl FnMut(Stretch<P>));

    /// As `scan`, with starts that `entity` can take. Every loop has a copy, so it should be short rather than fast.
    /// Must be fresh.
    unsafe fn list<P: Pointers>(&self, mut visit: impl FnMut(P, Start, usize)) {
        // SAFETY: passed on to the caller.
        unsafe { self.scan::<(EntityPointer, P)>(|all| visit(all.pointers.1, all.start, all.len)) }
    }

    /// The handle of a row of a stretch that is not from `locate`. Must be fresh.
    unsafe fn entity(&self, start: Start, offset: usize) -> Entity;

    /// As `entity`, also if the stretch's pointers did not ask for handles.
    unsafe fn any_entity(&self, start: Start, offset: usize) -> Entity {
        // SAFETY: passed on to the caller.
        unsafe { self.entity(start, offset) }
    }

    /// Whether the first data term of a row was written after a tick from [`Store::end_tick`]. Must be fresh.
    #[inline(always)]
    unsafe fn is_newer(&self, _start: Start, _offset: usize, _tick: u32) -> bool {
        false
    }

    /// The seat of the first row of a stretch from `next`, if the backend has seats. Must be fresh.
    unsafe fn seat(&self, start: Start) -> Option<Seat>;

    /// Notes that rows of a stretch count as changed, in the data terms whose bits are set. Those must
    /// be mutable, and the caller must have these rows to itself. `width` is the number of data terms. Must be fresh.
    #[inline(always)]
    unsafe fn mark(&self, _start: Start, _width: usize, _offsets: Range<usize>, _terms: u32) {}
}

/// A fresh view of any backend.
///
/// A system's loop builds one per entity from constants. Once the function is inlined there, the
/// optimiser sees `backend` and drops the other backends' code.
#[derive(Clone, Copy)]
pub(crate) struct AnyView {
    pub(super) backend: BackendId,
    pub(super) view: NonNull<()>,
    /// A `Picked` for the view's pointers, if only those entities count.
    picked: Option<NonNull<()>>,
    /// If what it can write is watched.
    scribe: Option<NonNull<Scribe>>,
}

/// Calls a method of the view behind an [`AnyView`], or evaluates an expression with that view and its store.
macro_rules! on_view {
    ($any:ident as $S:ident => $body:expr) => {
        // SAFETY: the pointer is to a view of that backend, and the rest is passed on to the caller.
        dispatch!($any.backend, $S => unsafe {
            let $any = $any.view.cast::<<$S as Queryable>::View>().as_ref();
            $body
        })
    };
    ($any:ident.$($call:tt)*) => {
        // SAFETY: as above.
        dispatch!($any.backend, S => unsafe { $any.view.cast::<<S as Queryable>::View>().as_ref().$($call)* })
    };
}
pub(super) use on_view;

/// Each method has the precondition of the one that it calls, and needs the view to be still there.
impl AnyView {
    #[inline(always)]
    pub(crate) fn new<S: Queryable>(view: &S::View) -> Self {
        Self { backend: S::ID, view: NonNull::from(view).cast(), picked: None, scribe: None }
    }

    /// From then on, the methods must be called for `P`, and the entities must still be there.
    #[inline(always)]
    pub(super) fn limited_to<P>(self, picked: Option<&Picked<P>>) -> Self {
        Self { picked: picked.map(|picked| NonNull::from(picked).cast()), ..self }
    }

    /// From then on, the scribe must still be there too.
    #[inline(always)]
    pub(crate) fn recorded_by(self, scribe: Option<&Scribe>) -> Self {
        Self { scribe: scribe.map(NonNull::from), ..self }
    }

    #[inline(always)]
    pub(super) unsafe fn scribe<'a>(self) -> Option<&'a Scribe> {
        // SAFETY: it is still there.
        Some(unsafe { self.scribe?.as_ref() })
    }

    /// Notes that a row from `next` is handed to the system.
    #[inline(always)]
    pub(super) unsafe fn reach<P: Pointers>(self, start: Start) {
        // SAFETY: passed on to the caller.
        if let Some(picked) = unsafe { self.picked::<P>() } {
            picked.note_reached(start);
        }
    }

    #[inline(always)]
    pub(super) unsafe fn stretch_at<P: Pointers>(self, entity: Entity) -> Option<Stretch<P>> {
        on_view!(self.stretch_at(entity))
    }

    #[inline(always)]
    pub(super) unsafe fn picked<'a, P>(self) -> Option<&'a Picked<P>> {
        // SAFETY: `limited_to` was given one of this type.
        Some(unsafe { self.picked?.cast().as_ref() })
    }

    #[inline(always)]
    pub(super) unsafe fn locate<P: Pointers>(self, entity: Entity, is_filtered: bool) -> Option<(P, Start)> {
        on_view!(self.locate(entity, is_filtered))
    }

    #[inline(always)]
    pub(super) unsafe fn next<P: Pointers>(self, cursor: &mut Cursor) -> Option<Stretch<P>> {
        // SAFETY: passed on to the caller.
        if let Some(picked) = unsafe { self.picked::<P>() } {
            return picked.rows.get(cursor.row).copied().inspect(|_| cursor.row += 1);
        }
        on_view!(self.next(cursor))
    }

    #[inline(always)]
    pub(super) unsafe fn entity<P: Pointers>(self, start: Start, offset: usize) -> Entity {
        if P::WANTS_ENTITY { on_view!(self.entity(start, offset)) } else { Entity::UNUSED }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn mark(self, start: Start, width: usize, offsets: Range<usize>, terms: u32) {
        if terms != 0 {
            on_view!(self.mark(start, width, offsets, terms))
        }
    }

    /// Tells the scribe of a write to these terms, in rows of a stretch that is not from `locate`.
    #[cold]
    pub(super) unsafe fn record(self, start: Start, offsets: Range<usize>, terms: u32) {
        const PIECE: usize = 32;

        // SAFETY: passed on to the caller.
        let Some(scribe) = (unsafe { self.scribe() }) else { return };
        let mut entities = [Entity::UNUSED; PIECE];
        for first in offsets.clone().step_by(PIECE) {
            let piece = &mut entities[..PIECE.min(offsets.end - first)];
            for (entity, offset) in piece.iter_mut().zip(first..) {
                *entity = on_view!(self.any_entity(start, offset));
            }
            scribe.record(terms, piece);
        }
    }
}
