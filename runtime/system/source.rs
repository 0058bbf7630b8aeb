//! Where a loop's stretches come from while it goes in the library's order: the library's own query, or a view.

#![allow(dead_code, reason = "only some libraries have a query of their own")]

use std::{marker::PhantomData, ptr::NonNull, sync::Arc};

use super::param::Binding;
use crate::{
    backend::{Cursor, EntityPointer, Location, Pointer, Pointers, Selection, Span, Stretch},
    query::{IdsOf, Open, OpenView, Queryable, View, with_data},
};

/// What a loop keeps of one world.
///
/// # Safety
///
/// - The stretches must have each entity that the selection of `new` matches once, and no other.
/// - Their pointers must be those of that selection's data. Their starts must have handles if the pointers want them.
/// - The library must count their mutable terms as written.
pub unsafe trait Source<S: Queryable>: Sized + Send + 'static {
    type Pointers: Pointers;
    type Stretches<'w>: Iterator<Item = Stretch<Self::Pointers>>;

    /// `None` if it cannot serve on this world, so that a view has to, or if it has left an error.
    fn new(binding: &mut Binding<'_, S>, selection: &Arc<Selection<S>>) -> Option<Self>;

    /// # Safety
    ///
    /// The selection of `new` must have these pointers, and the world the identity that it had then. For `'w`, the cell
    /// must grant the selection's access, and nothing may edit the world.
    unsafe fn open<'w>(&'w mut self, cell: S::Cell<'w>) -> (Self::Stretches<'w>, IdsOf<'w, S>);
}

/// A library's own query, whose type says what it selects.
///
/// # Safety
///
/// The pointers must be those of the selection's data.
pub unsafe trait LibraryQuery<S: Queryable>: Source<S> {
    fn selection() -> Arc<Selection<S>>;
}

pub struct ViewSource<S: Queryable, P> {
    view: S::View,
    /// For `next_in_loop`.
    room: Vec<usize>,
    _pointers: PhantomData<fn() -> P>,
}

impl<S: Queryable, P: Pointers> ViewSource<S, P> {
    /// # Safety
    ///
    /// The conditions of [`Source::open`] must hold.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn open_view<'w>(&'w mut self, cell: S::Cell<'w>) -> Open<'w, S, P> {
        // SAFETY: as the caller promises.
        unsafe { *with_data::<S, P>(&self.view.open(cell)) }
    }
}

fn new_view<S: Queryable>(binding: &Binding<'_, S>, selection: &Arc<Selection<S>>) -> Option<S::View> {
    binding.failure.check(View::new(binding.store(), binding.storages.apply(selection)))
}

// SAFETY: a view has each match once, and `Marking` tells the library of the writes.
unsafe impl<S: Queryable, P: Pointers> Source<S> for ViewSource<S, P> {
    type Pointers = P;
    type Stretches<'w> = Marking<'w, S, P>;

    #[inline(always)]
    fn new(binding: &mut Binding<'_, S>, selection: &Arc<Selection<S>>) -> Option<Self> {
        Some(Self { view: new_view(binding, selection)?, room: Vec::new(), _pointers: PhantomData })
    }

    #[inline(always)]
    unsafe fn open<'w>(&'w mut self, cell: S::Cell<'w>) -> (Self::Stretches<'w>, IdsOf<'w, S>) {
        // SAFETY: as the caller promises.
        let view = unsafe { *with_data::<S, P>(&self.view.open(cell)) };
        (Marking { view, cursor: Cursor::default(), room: &mut self.room }, view.ids())
    }
}

/// The stretches of a view to which the loop has the access, each of which counts as written when it is given out.
pub struct Marking<'w, S: Queryable, P: Pointers> {
    view: Open<'w, S, P>,
    cursor: Cursor,
    room: &'w mut Vec<usize>,
}

impl<S: Queryable, P: Pointers> Iterator for Marking<'_, S, P> {
    type Item = Stretch<P>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next(&mut self) -> Option<Stretch<P>> {
        // SAFETY: only this view has had the cursor and the room, and the loop may write these terms.
        unsafe {
            let stretch = self.view.next_in_loop(&mut self.cursor, self.room)?;
            self.view.mark(Span::new(stretch.start, stretch.len), P::WRITTEN);
            Some(stretch)
        }
    }
}

/// Pointers that can be taken from the columns `C` of one table, as a library's own query lends them.
pub trait FromColumns<C> {
    /// It also notes the columns' length in `span`, and the handles if they are among them.
    fn from_columns(columns: C, span: &mut Span) -> Self;
}

impl<T> FromColumns<&[T]> for Pointer<T, false> {
    #[inline(always)]
    fn from_columns(column: &[T], span: &mut Span) -> Self {
        span.len = column.len();
        Self(NonNull::from_ref(column).cast())
    }
}

impl<T> FromColumns<&mut [T]> for Pointer<T, true> {
    #[inline(always)]
    fn from_columns(column: &mut [T], span: &mut Span) -> Self {
        span.len = column.len();
        Self(NonNull::from_mut(column).cast())
    }
}

impl<Handle> FromColumns<&[Handle]> for EntityPointer {
    #[inline(always)]
    fn from_columns(handles: &[Handle], span: &mut Span) -> Self {
        *span = Span::new(Location { handles: handles.as_ptr().cast(), ..Location::NOWHERE }, handles.len());
        Self
    }
}

impl<C, P: FromColumns<C>> FromColumns<Option<C>> for Option<P> {
    #[inline(always)]
    fn from_columns(column: Option<C>, span: &mut Span) -> Self {
        Some(P::from_columns(column?, span))
    }
}

macro_rules! impl_from_columns {
    ($($type:ident $value:ident,)*) => {
        #[allow(unused, non_camel_case_types, clippy::unused_unit)]
        impl<$($value, $type: FromColumns<$value>),*> FromColumns<($($value,)*)> for ($($type,)*) {
            #[inline(always)]
            fn from_columns(($($value,)*): ($($value,)*), span: &mut Span) -> Self {
                ($($type::from_columns($value, span),)*)
            }
        }
    };
}

for_tuples_to_15!(impl_from_columns);

impl<P> Stretch<P> {
    /// It has no rows unless a column is required or has the handles. `#[system]` sees to that.
    #[inline(always)]
    pub(crate) fn of_columns<C>(columns: C) -> Self
    where
        P: FromColumns<C>,
    {
        let mut span = Span::new(Location::NOWHERE, 0);
        let pointers = P::from_columns(columns, &mut span);
        Self { pointers, start: span.start, len: span.len }
    }
}
