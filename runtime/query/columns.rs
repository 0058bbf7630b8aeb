//! A query's terms as raw pointers into a library's storage.

use std::{ptr::NonNull, slice};

use super::Access;

/// The most components that a loop or a query can take.
pub const MAX_TERMS: usize = 15;

/// Where the terms of a query start in one run of rows.
pub trait Columns: Copy + 'static {
    /// The number of components.
    const TERMS: usize;
    /// Whether some component is not optional.
    const REQUIRES_COMPONENT: bool;
    /// A bit for each optional component, by term number.
    const OPTIONAL: u32;
    /// Whether the handle is asked for.
    const WANTS_ENTITY: bool;
    const DANGLING: Self;

    /// The columns as slices, with `Ids` in the place of each `Entity`.
    type Slices<'a, Ids: Copy>;

    /// Visits the components in order. Their positions in it are their term numbers.
    fn visit(visitor: &mut impl Visitor);

    /// # Safety
    ///
    /// `table` must match the query, in which these columns start at term number `term`.
    unsafe fn fetch(table: &impl Table, term: usize) -> Self;

    /// # Safety
    ///
    /// `row` must be in the run.
    unsafe fn at(self, row: usize) -> Self;

    /// # Safety
    ///
    /// The run must have `len` rows, which the caller may access for `'a` as the terms say.
    unsafe fn slices<'a, Ids: Copy>(self, len: usize, entities: Ids) -> Self::Slices<'a, Ids>;
}

pub trait Visitor {
    fn visit<T: Send + Sync + 'static>(&mut self, access: Access, optional: bool);
}

/// A run of rows, as a backend presents it to [`Columns::fetch`].
pub trait Table {
    /// The first value of a component, or `None` if these rows lack it.
    ///
    /// # Safety
    ///
    /// `T` must be the type of term number `term`.
    unsafe fn column<T: Send + Sync + 'static>(&self, term: usize, access: Access) -> Option<NonNull<T>>;
}

pub struct Column<T, const MUTABLE: bool>(pub(super) NonNull<T>);

impl<T, const MUTABLE: bool> Clone for Column<T, MUTABLE> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, const MUTABLE: bool> Copy for Column<T, MUTABLE> {}

macro_rules! impl_column {
    ($mutable:literal, $access:expr, $from_raw_parts:ident, $($mut:tt)?) => {
        impl<T: Send + Sync + 'static> Columns for Column<T, $mutable> {
            const TERMS: usize = 1;
            const REQUIRES_COMPONENT: bool = true;
            const OPTIONAL: u32 = 0;
            const WANTS_ENTITY: bool = false;
            const DANGLING: Self = Self(NonNull::dangling());

            type Slices<'a, Ids: Copy> = &'a $($mut)? [T];

            fn visit(visitor: &mut impl Visitor) {
                visitor.visit::<T>($access, false);
            }

            #[inline(always)]
            unsafe fn fetch(table: &impl Table, term: usize) -> Self {
                // SAFETY: a table that matches has every required component.
                Self(unsafe { table.column(term, $access).unwrap_unchecked() })
            }

            #[inline(always)]
            unsafe fn at(self, row: usize) -> Self {
                // SAFETY: as the caller promises.
                Self(unsafe { self.0.add(row) })
            }

            #[inline(always)]
            unsafe fn slices<'a, Ids: Copy>(self, len: usize, _: Ids) -> Self::Slices<'a, Ids> {
                // SAFETY: as the caller promises.
                unsafe { slice::$from_raw_parts(self.0.as_ptr(), len) }
            }
        }

        impl<T: Send + Sync + 'static> Columns for Option<Column<T, $mutable>> {
            const TERMS: usize = 1;
            const REQUIRES_COMPONENT: bool = false;
            const OPTIONAL: u32 = 1;
            const WANTS_ENTITY: bool = false;
            const DANGLING: Self = None;

            type Slices<'a, Ids: Copy> = Option<&'a $($mut)? [T]>;

            fn visit(visitor: &mut impl Visitor) {
                visitor.visit::<T>($access, true);
            }

            #[inline(always)]
            unsafe fn fetch(table: &impl Table, term: usize) -> Self {
                // SAFETY: as the caller promises.
                unsafe { table.column(term, $access) }.map(Column)
            }

            #[inline(always)]
            unsafe fn at(self, row: usize) -> Self {
                // SAFETY: as the caller promises.
                Some(unsafe { self?.at(row) })
            }

            #[inline(always)]
            unsafe fn slices<'a, Ids: Copy>(self, len: usize, entities: Ids) -> Self::Slices<'a, Ids> {
                // SAFETY: as the caller promises.
                Some(unsafe { self?.slices(len, entities) })
            }
        }
    };
}

impl_column!(false, Access::Read, from_raw_parts,);
impl_column!(true, Access::Write, from_raw_parts_mut, mut);

/// The place of an `Entity` term. Handles travel beside the columns, as each library stores them
/// in its own way.
#[derive(Clone, Copy)]
pub struct EntityColumn;

impl Columns for EntityColumn {
    const TERMS: usize = 0;
    const REQUIRES_COMPONENT: bool = false;
    const OPTIONAL: u32 = 0;
    const WANTS_ENTITY: bool = true;
    const DANGLING: Self = Self;

    type Slices<'a, Ids: Copy> = Ids;

    fn visit(_: &mut impl Visitor) {}

    #[inline(always)]
    unsafe fn fetch(_: &impl Table, _: usize) -> Self {
        Self
    }

    #[inline(always)]
    unsafe fn at(self, _: usize) -> Self {
        Self
    }

    #[inline(always)]
    unsafe fn slices<'a, Ids: Copy>(self, _: usize, entities: Ids) -> Self::Slices<'a, Ids> {
        entities
    }
}

macro_rules! impl_columns {
    ($($type:ident $value:ident,)*) => {
        #[allow(unused, clippy::unused_unit)]
        impl<$($type: Columns),*> Columns for ($($type,)*) {
            const TERMS: usize = 0 $(+ $type::TERMS)*;
            const REQUIRES_COMPONENT: bool = false $(|| $type::REQUIRES_COMPONENT)*;
            const OPTIONAL: u32 = {
                let (mut bits, mut term) = (0, 0);
                $(
                    bits |= $type::OPTIONAL.unbounded_shl(term);
                    term += $type::TERMS as u32;
                )*
                bits
            };
            const WANTS_ENTITY: bool = false $(|| $type::WANTS_ENTITY)*;
            const DANGLING: Self = ($($type::DANGLING,)*);

            type Slices<'a, Ids: Copy> = ($($type::Slices<'a, Ids>,)*);

            fn visit(visitor: &mut impl Visitor) {
                $($type::visit(visitor);)*
            }

            #[inline(always)]
            unsafe fn fetch(table: &impl Table, mut term: usize) -> Self {
                $(
                    // SAFETY: terms are numbered in the order of `visit`.
                    let $value = unsafe { $type::fetch(table, term) };
                    term += $type::TERMS;
                )*
                ($($value,)*)
            }

            #[inline(always)]
            unsafe fn at(self, row: usize) -> Self {
                let ($($value,)*) = self;
                // SAFETY: as the caller promises.
                unsafe { ($($value.at(row),)*) }
            }

            #[inline(always)]
            unsafe fn slices<'a, Ids: Copy>(self, len: usize, entities: Ids) -> Self::Slices<'a, Ids> {
                let ($($value,)*) = self;
                // SAFETY: as the caller promises.
                unsafe { ($($value.slices(len, entities),)*) }
            }
        }
    };
}

for_tuples_to_16!(impl_columns);
