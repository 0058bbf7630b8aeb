//! The row loop, which calls a system's function for each entity of one stretch, wherever that has come from.

use std::{marker::PhantomData, mem};

use crate::{
    backend::{Ids, Location, Pointers, Stretch},
    query::{IdsOf, Queryable},
    types::Entity,
};

/// Knows which copies of the loop suit this processor and the store `S`.
pub struct RowLoop<S> {
    /// On x86-64, it is set only if the processor has AVX2.
    is_wide: bool,
    _store: PhantomData<fn() -> S>,
}

impl<S> Clone for RowLoop<S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S> Copy for RowLoop<S> {}

/// Whether this processor can run the wide copy.
#[inline]
pub(super) fn has_wide_copy() -> bool {
    #[cfg(target_arch = "x86_64")]
    return std::arch::is_x86_feature_detected!("avx2");
    #[cfg(not(target_arch = "x86_64"))]
    true
}

impl<S: Queryable> RowLoop<S> {
    #[inline]
    pub(crate) fn new() -> Self {
        Self { is_wide: has_wide_copy(), _store: PhantomData }
    }

    /// # Safety
    ///
    /// With `is_wide`, the processor must be able to run the wide copy.
    #[inline(always)]
    pub(super) unsafe fn of_width(is_wide: bool) -> Self {
        Self { is_wide, _store: PhantomData }
    }

    /// Calls `body` with each row of a tuple of columns.
    #[inline(always)]
    pub fn for_each<C: Columns>(self, columns: C, body: impl FnMut(C::Item)) {
        columns.for_each(self, body);
    }
}

/// A stretch as slices, in the shape of its pointers.
pub type ColumnsOf<'w, S, P> = <P as Pointers>::Slices<'w, Handles<IdsOf<'w, S>>>;

/// # Safety
///
/// For `'w`, the caller must have the access to the stretch that its terms name. If they want handles, its start must have
/// them, for these ids.
#[inline(always)]
pub(super) unsafe fn columns<'w, S: Queryable, P: Pointers>(
    Stretch { pointers, start, len }: Stretch<P>,
    ids: IdsOf<'w, S>,
) -> ColumnsOf<'w, S, P> {
    // SAFETY: as the caller promises.
    unsafe { pointers.slices(len, Handles { ids, start, len }) }
}

/// The values of one term in one table.
pub trait Column: Sized {
    type Item;

    /// The number of rows. An absent optional column has as many as any other.
    fn rows(&self) -> usize;

    fn split(self, row: usize) -> (Self, Self);

    /// # Safety
    ///
    /// `row` must be below `rows`, and asked for once.
    unsafe fn row(&mut self, row: usize) -> Self::Item;
}

impl<'a, T> Column for &'a [T] {
    type Item = &'a T;

    #[inline(always)]
    fn rows(&self) -> usize {
        self.len()
    }

    fn split(self, row: usize) -> (Self, Self) {
        self.split_at(row)
    }

    #[inline(always)]
    unsafe fn row(&mut self, row: usize) -> &'a T {
        // SAFETY: as the caller promises. In a debug build, indexing is the cheaper of the two.
        if cfg!(debug_assertions) { &self[row] } else { unsafe { self.get_unchecked(row) } }
    }
}

impl<'a, T> Column for &'a mut [T] {
    type Item = &'a mut T;

    #[inline(always)]
    fn rows(&self) -> usize {
        self.len()
    }

    fn split(self, row: usize) -> (Self, Self) {
        self.split_at_mut(row)
    }

    #[inline(always)]
    unsafe fn row(&mut self, row: usize) -> &'a mut T {
        // SAFETY: the caller promises the row, and asks for it once, so it can be lent for longer. In a debug build,
        // indexing is the cheaper of the two, and a cast through a pointer would be checked.
        unsafe {
            mem::transmute::<&mut T, &'a mut T>(if cfg!(debug_assertions) {
                &mut self[row]
            } else {
                &mut *self.as_mut_ptr().add(row)
            })
        }
    }
}

impl<C: Column> Column for Option<C> {
    type Item = Option<C::Item>;

    #[inline(always)]
    fn rows(&self) -> usize {
        self.as_ref().map_or(usize::MAX, C::rows)
    }

    fn split(self, row: usize) -> (Self, Self) {
        self.map(|column| column.split(row)).unzip()
    }

    #[inline(always)]
    unsafe fn row(&mut self, row: usize) -> Self::Item {
        // SAFETY: as the caller promises.
        Some(unsafe { self.as_mut()?.row(row) })
    }
}

/// The entities of a stretch.
#[derive(Clone, Copy)]
pub struct Handles<I> {
    ids: I,
    start: Location,
    len: usize,
}

impl<I: Ids> Column for Handles<I> {
    type Item = Entity;

    #[inline(always)]
    fn rows(&self) -> usize {
        self.len
    }

    fn split(self, row: usize) -> (Self, Self) {
        assert!(row <= self.len);
        (Self { len: row, ..self }, Self { start: self.start.after(row), len: self.len - row, ..self })
    }

    #[inline(always)]
    unsafe fn row(&mut self, row: usize) -> Entity {
        // SAFETY: `columns` was promised the handles, and the caller promises the row.
        unsafe { self.ids.entity(self.start.after(row)) }
    }
}

/// A tuple of columns.
pub trait Columns: Sized {
    type Item;

    fn rows(&self) -> usize;
    fn split(self, row: usize) -> (Self, Self);
    fn for_each<S: Queryable>(self, copy: RowLoop<S>, body: impl FnMut(Self::Item));
}

/// One copy of the loop, over columns that have `len` rows or more, and one at least.
///
/// Each column is an argument of its own, as only then does LLVM know that they do not overlap.
macro_rules! loop_copy {
    ($(#[$attribute:meta])* $name:ident, $($type:ident $value:ident,)+) => {
        $(#[$attribute])*
        #[allow(clippy::too_many_arguments)]
        unsafe fn $name<$($type: Column),+>($(mut $value: $type,)+ len: usize, mut body: impl FnMut(($($type::Item,)+))) {
            // In a debug build, a `for` would cost more than all the rest.
            let mut row = 0;
            loop {
                // SAFETY: every column has this row, and the loop passes it once.
                body(unsafe { ($($value.row(row),)+) });
                row += 1;
                if row >= len {
                    return;
                }
            }
        }
    };
}

macro_rules! impl_rows {
    () => {};
    ($($type:ident $value:ident,)+) => {
        impl<$($type: Column),+> Columns for ($($type,)+) {
            type Item = ($($type::Item,)+);

            #[inline]
            fn rows(&self) -> usize {
                let ($($value,)+) = self;
                usize::MAX$(.min($value.rows()))+
            }

            fn split(self, row: usize) -> (Self, Self) {
                let ($($value,)+) = self;
                $(let $value = $value.split(row);)+
                (($($value.0,)+), ($($value.1,)+))
            }

            #[inline(always)]
            fn for_each<S: Queryable>(self, copy: RowLoop<S>, body: impl FnMut(Self::Item)) {
                // AVX2 without FMA, so that all copies round alike.
                loop_copy!(
                    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"), inline)]
                    #[cfg_attr(not(target_arch = "x86_64"), inline(never))]
                    wide, $($type $value,)+
                );
                loop_copy!(#[cfg_attr(not(debug_assertions), inline(always))] plain, $($type $value,)+);
                loop_copy!(#[inline(never)] apart, $($type $value,)+);

                let (len, ($($value,)+)) = (self.rows(), self);
                // SAFETY: the columns have so many rows, and the processor can run the copy.
                unsafe {
                    if const { !cfg!(debug_assertions) } && len > 1 && copy.is_wide {
                        wide($($value,)+ len, body);
                    } else if len == 0 {
                        // A library's own query may lend an empty table.
                    } else if const { !S::SCATTERS_ROWS || cfg!(debug_assertions) } {
                        // In line, as a single row is not worth a call.
                        plain($($value,)+ len, body);
                    } else if len == 1 {
                        // Where those are the rule, even the loop around one is too much.
                        plain($($value,)+ 1, body);
                    } else {
                        apart($($value,)+ len, body);
                    }
                }
            }
        }
    };
}

for_tuples_to_16!(impl_rows);
// The most components, the handles and the flags.
impl_rows!(A a, B b, C c, D d, E e, F f, G g, H h, I i, J j, K k, L l, M m, N n, O o, P p, Q q,);
