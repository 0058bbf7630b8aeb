//! The row loop, which calls a system's function for each entity of one table.

use super::param::{Context, Param};
use crate::backend::Store;

pub struct RowLoopParam;

/// The parameter that lends a `RowLoop`.
pub fn row_loop() -> RowLoopParam {
    RowLoopParam
}

// SAFETY: the item reaches nothing in the context.
unsafe impl<S: Store> Param<S> for RowLoopParam {
    type Item<'w> = RowLoop;

    #[inline]
    unsafe fn fetch<'w>(&'w mut self, context: &Context<'w, S>) -> Option<RowLoop> {
        Some(context.row_loop)
    }
}

/// The copy of the loop that this run takes.
#[derive(Clone, Copy)]
pub struct RowLoop {
    /// Set only on a processor that has AVX2.
    #[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
    pub(crate) is_wide: bool,
}

impl RowLoop {
    /// Calls `body` with each row of a tuple of columns.
    #[inline(always)]
    pub fn for_each<C: Columns>(self, columns: C, body: impl FnMut(C::Item)) {
        columns.for_each(self, body);
    }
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
        // SAFETY: as the caller promises.
        unsafe { &*self.as_ptr().add(row) }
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
        // SAFETY: as the caller promises.
        unsafe { &mut *self.as_mut_ptr().add(row) }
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

/// A tuple of columns.
pub trait Columns: Sized {
    type Item;

    fn rows(&self) -> usize;
    fn split(self, row: usize) -> (Self, Self);
    fn for_each(self, copy: RowLoop, body: impl FnMut(Self::Item));
    fn first(self) -> Option<Self::Item>;
}

/// One copy of the loop.
///
/// Each column is an argument of its own, as only then does LLVM know that they do not overlap.
macro_rules! loop_copy {
    ($(#[$attribute:meta])* $name:ident, $($type:ident $value:ident,)+) => {
        $(#[$attribute])*
        #[allow(clippy::too_many_arguments)]
        fn $name<$($type: Column),+>($(mut $value: $type,)+ mut body: impl FnMut(($($type::Item,)+))) {
            for row in 0..usize::MAX$(.min($value.rows()))+ {
                // SAFETY: every column has this row, and the loop passes it once.
                body(unsafe { ($($value.row(row),)+) });
            }
        }
    };
}

macro_rules! impl_rows {
    () => {};
    ($($type:ident $value:ident,)+) => {
        impl<$($type: Column),+> Columns for ($($type,)+) {
            type Item = ($($type::Item,)+);

            #[inline(always)]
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
            fn first(self) -> Option<Self::Item> {
                if self.rows() == 0 {
                    return None;
                }
                let ($(mut $value,)+) = self;
                // SAFETY: every column has a row, and is used up.
                Some(unsafe { ($($value.row(0),)+) })
            }

            #[inline(always)]
            #[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
            fn for_each(self, copy: RowLoop, body: impl FnMut(Self::Item)) {
                let ($($value,)+) = self;

                // AVX2 without FMA, so that both copies round alike.
                #[cfg(target_arch = "x86_64")]
                if copy.is_wide {
                    loop_copy!(#[target_feature(enable = "avx2")] #[inline] avx2, $($type $value,)+);
                    // SAFETY: the processor has AVX2.
                    return unsafe { avx2($($value,)+ body) };
                }

                loop_copy!(#[inline(never)] plain, $($type $value,)+);
                plain($($value,)+ body);
            }
        }
    };
}

for_tuples_to_16!(impl_rows);
