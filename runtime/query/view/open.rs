//! What a query needs of a world, whichever family the backend is of.

use std::{marker::PhantomData, mem, ptr::NonNull, sync::Arc};

use crate::{
    backend::{
        Cursor, EntityPointer, Ids, Location, Pointers, RowSource, Selection, Span, Storages, Store, Stretch,
    },
    types::{Entity, Error},
};

/// A store, with the view that suits it: a `TableView` or a `SetView`.
pub trait Queryable: Store {
    type View: View<Self>;

    /// Whether opening a view is costly. A `Query` then puts that off until it is used, so an idle system pays nothing.
    const OPENS_LATE: bool = false;

    /// Whether many of its stretches are single rows. A loop then has a copy of its function just for those.
    const SCATTERS_ROWS: bool = false;
}

/// A view of the store `S` during one run. By default it gives handles and no data.
pub type Open<'w, S, P = EntityPointer> = <<S as Queryable>::View as View<S>>::Open<'w, P>;

pub type IdsOf<'w, S> = <<S as Queryable>::View as View<S>>::Ids<'w>;

/// What one selection keeps of one world between runs, such as the tables that match.
///
/// # Safety
///
/// - An `Open` must have each match in exactly one stretch, and no other entity in any.
/// - Its methods must be safe to call from several threads at once.
/// - Its layout must not depend on `P`, and it must work with any pointers that suit the selection.
pub unsafe trait View<S: Store>: Sized + Send + 'static {
    type Open<'w, P: Pointers>: OpenView<P, Ids = Self::Ids<'w>>;
    type Ids<'w>: Ids;

    /// Whether a write claims a type for all entities, so that no filter lets another system name it meanwhile.
    const BORROWS_WHOLE_SETS: bool;

    /// The selection has passed `assert_shape`, so it requires a component.
    fn new(store: &S, selection: Arc<Selection<S>>) -> Result<Self, Error>;

    /// Catches up with the world, for one run.
    ///
    /// # Safety
    ///
    /// The world must have the identity that it had in `new`. For `'w`, the cell must grant the access of the selection,
    /// and nothing may edit the world.
    unsafe fn open<'w>(&'w mut self, cell: S::Cell<'w>) -> Self::Open<'w, EntityPointer>;
}

/// A view for one use, outside any system.
pub(crate) fn view_of<S: Queryable>(store: &S, selection: &Arc<Selection<S>>) -> Result<S::View, Error> {
    View::new(store, Storages::of(store, selection.terms().map(|term| &term.ty))?.apply(selection))
}

/// The same view, giving its data too.
///
/// # Safety
///
/// `P` must suit the view's selection.
#[inline(always)]
pub(crate) unsafe fn with_data<'a, 'w, S: Queryable, P: Pointers>(
    open: &'a Open<'w, S>,
) -> &'a Open<'w, S, P> {
    // SAFETY: the layout does not depend on the pointers. A debug build would check a cast through a pointer.
    unsafe { mem::transmute::<&Open<'w, S>, &Open<'w, S, P>>(open) }
}

/// A view's pointers at one of its rows. An unoptimised build compiles next to nothing of it for each query.
///
/// # Safety
///
/// `P` must suit the view's selection, and the location must be one of its rows, with handles.
#[inline(always)]
pub(crate) unsafe fn pointers_at<S: Queryable, P: Pointers>(open: &Open<'_, S>, location: Location) -> P {
    // SAFETY: as the caller promises. A match has every required component.
    unsafe {
        if const { cfg!(debug_assertions) } {
            P::fetch(&ViewRow::<S>(open, location), 0).unwrap_unchecked()
        } else {
            with_data::<S, P>(open).pointers(location)
        }
    }
}

struct ViewRow<'a, 'w, S: Queryable>(&'a Open<'w, S>, Location);

impl<S: Queryable> RowSource for ViewRow<'_, '_, S> {
    #[inline(always)]
    unsafe fn pointer<T>(&self, term: usize) -> Option<NonNull<T>> {
        // SAFETY: `pointers_at` was promised the row, and `T` is the term's type. A debug build would compile a `map`.
        unsafe { mem::transmute(self.0.address(self.1, term, const { size_of::<T>() })) }
    }
}

/// The entities that a selection matches during one run, with the pointers `P` to their data.
///
/// It gives pointers and not references, as it cannot know which rows its user has lent out.
pub trait OpenView<P: Pointers>: Copy {
    type Ids: Ids;

    /// The entity's row, whose location has no handles. `is_filtered` is false only if the selection has no filter.
    fn locate(&self, entity: Entity, is_filtered: bool) -> Option<(P, Location)>;

    /// As `locate`, with handles.
    fn find(&self, entity: Entity) -> Option<(P, Location)>;

    /// The stretch at `cursor`, which moves on. Its start has handles if `P` wants them.
    ///
    /// # Safety
    ///
    /// The cursor must be the default, or as a call on this view left it. [`Stretches`] sees to that.
    unsafe fn next(&self, cursor: &mut Cursor) -> Option<Stretch<P>>;

    /// As `next`, with room in which to look rows up ahead.
    ///
    /// # Safety
    ///
    /// `P` must be the pointers of the selection. The cursor must be the default, or it and the room as the last call on
    /// this view left them.
    #[inline(always)]
    unsafe fn next_in_loop(&self, cursor: &mut Cursor, _room: &mut Vec<usize>) -> Option<Stretch<P>> {
        // SAFETY: as the caller promises.
        unsafe { self.next(cursor) }
    }

    fn ids(&self) -> Self::Ids;

    /// A location's table and row in a numbering that all views of the world share, if there is one.
    fn shared_rank(&self, location: Location) -> Option<(usize, usize)>;

    /// The same location with handles, unless it is from `locate`.
    fn with_handles(&self, location: Location) -> Location;

    /// # Safety
    ///
    /// The location must be one of this view's rows, with handles.
    unsafe fn pointers(&self, location: Location) -> P;

    /// One of those pointers, for code that is compiled once and not for each query.
    ///
    /// # Safety
    ///
    /// The location must be one of this view's rows, with handles. `size` must be that of the data term's type, or 0 for a
    /// pointer that is never followed.
    unsafe fn address(&self, location: Location, term: usize, size: usize) -> Option<NonNull<u8>>;

    /// Tells the library of a write to the data terms whose bits are set.
    ///
    /// # Safety
    ///
    /// The span must be of this view, and the caller must be free to write those terms of its rows.
    #[inline(always)]
    unsafe fn mark(&self, _: Span, _terms: u32) {}

    /// Whether the first data term of a row was written after a tick from [`Store::end_tick`].
    ///
    /// # Safety
    ///
    /// The location must be one of this view's rows, and nothing may be writing it.
    #[inline(always)]
    unsafe fn is_newer(&self, _: Location, _tick: u32) -> bool {
        false
    }

    #[inline(always)]
    fn stretches(&self) -> Stretches<Self, P> {
        Stretches { view: *self, cursor: Cursor::default(), _pointers: PhantomData }
    }

    /// Visits each match, in the library's order.
    #[inline]
    fn for_each(&self, mut visit: impl FnMut(Entity, Location, P)) {
        for Stretch { pointers, start, len } in self.stretches() {
            let start = self.with_handles(start);
            for row in 0..len {
                // SAFETY: the stretch has the row.
                let (entity, pointers) = unsafe { (self.ids().entity(start.after(row)), pointers.at(row)) };
                visit(entity, start.after(row), pointers);
            }
        }
    }
}

/// All the stretches of a view, in the library's order.
pub struct Stretches<V, P> {
    pub(crate) view: V,
    cursor: Cursor,
    _pointers: PhantomData<P>,
}

impl<V: OpenView<P>, P: Pointers> Iterator for Stretches<V, P> {
    type Item = Stretch<P>;

    #[inline(always)]
    fn next(&mut self) -> Option<Stretch<P>> {
        // SAFETY: only this view has moved the cursor.
        unsafe { self.view.next(&mut self.cursor) }
    }
}
