//! The row loop, which calls a system's function for each entity of one table.

/// Calls `body` with each row of a tuple of columns.
#[inline(always)]
pub fn for_each_row<C: Rows>(columns: C, body: impl FnMut(C::Item)) {
    columns.for_each(body);
}

/// As [`for_each_row`], on all of rayon's threads if the `parallel` feature is on.
#[inline(always)]
pub fn par_for_each_row<C: Rows + Send>(columns: C, body: impl Fn(C::Item) + Copy + Send) {
    #[cfg(feature = "parallel")]
    {
        // More pieces than threads, so that one slow piece does not leave the others idle.
        const PIECES_PER_THREAD: usize = 8;
        match rayon::current_num_threads() {
            1 => columns.for_each(body),
            threads => split_and_run(columns, threads * PIECES_PER_THREAD, body),
        }
    }
    #[cfg(not(feature = "parallel"))]
    columns.for_each(body);
}

#[cfg(feature = "parallel")]
fn split_and_run<C: Rows + Send>(columns: C, pieces: usize, body: impl Fn(C::Item) + Copy + Send) {
    let rows = columns.rows();
    if pieces < 2 || rows < 2 {
        return columns.for_each(body);
    }
    let (first, second) = columns.split(rows / 2);
    rayon::join(
        move || split_and_run(first, pieces / 2, body),
        move || split_and_run(second, pieces / 2, body),
    );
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
pub trait Rows: Sized {
    type Item;

    fn rows(&self) -> usize;
    fn split(self, row: usize) -> (Self, Self);
    fn for_each(self, body: impl FnMut(Self::Item));
}

/// One copy of the loop.
///
/// Each column is an argument of its own, as only then does LLVM know that they do not overlap.
macro_rules! row_loop {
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
        impl<$($type: Column),+> Rows for ($($type,)+) {
            type Item = ($($type::Item,)+);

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
            fn for_each(self, body: impl FnMut(Self::Item)) {
                let ($($value,)+) = self;

                // AVX2 without FMA, so that both copies round alike.
                #[cfg(target_arch = "x86_64")]
                if std::arch::is_x86_feature_detected!("avx2") {
                    row_loop!(#[target_feature(enable = "avx2")] #[inline] avx2, $($type $value,)+);
                    // SAFETY: the processor has AVX2.
                    return unsafe { avx2($($value,)+ body) };
                }

                row_loop!(#[inline(never)] plain, $($type $value,)+);
                plain($($value,)+ body);
            }
        }
    };
}

for_tuples_to_16!(impl_rows);
