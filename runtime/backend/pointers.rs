//! A query's data as raw pointers into a library's storage.

use std::{ptr, ptr::NonNull, slice};

use crate::types::Entity;

/// The most components that a loop or a query can take.
pub const MAX_TERMS: usize = 15;

/// A pointer for each data term of a query, in the shape of the query's tuple.
pub trait Pointers: Copy + 'static {
    /// The number of components. They are numbered from the left.
    const TERMS: usize;
    /// A bit for each optional component, by number.
    const OPTIONAL: u32;
    /// A bit for each mutable component, by number.
    const WRITTEN: u32;
    /// Whether the handle is asked for.
    const WANTS_ENTITY: bool;
    const DANGLING: Self;

    /// Whether some component is not optional.
    const REQUIRES_COMPONENT: bool = (Self::OPTIONAL.count_ones() as usize) < Self::TERMS;

    /// The columns of a stretch, with `Handles` in the place of each `Entity`.
    type Slices<'a, Handles: Copy>;
    /// The references to one row.
    type Row<'a>;

    /// `None` if a required component is missing.
    ///
    /// # Safety
    ///
    /// `source` must be for a query in which these terms start at number `first`.
    unsafe fn fetch(source: &impl Source, first: usize) -> Option<Self>;

    /// # Safety
    ///
    /// The pointers must be those of a stretch that has this row.
    unsafe fn at(self, row: usize) -> Self;

    /// # Safety
    ///
    /// The stretch must have `len` rows, which the caller may access for `'a` as the terms say.
    unsafe fn slices<'a, Handles: Copy>(self, len: usize, handles: Handles) -> Self::Slices<'a, Handles>;

    /// # Safety
    ///
    /// The caller may access the row for `'a` as the terms say.
    unsafe fn row<'a>(self, entity: Entity) -> Self::Row<'a>;
}

/// One row, as a backend presents it to [`Pointers::fetch`].
pub trait Source {
    /// The row's component, or `None` if it has none.
    ///
    /// # Safety
    ///
    /// `T` must be the type of the data term with this number, or `()` for a pointer that is never followed.
    unsafe fn pointer<T: Send + Sync + 'static>(&self, term: usize) -> Option<NonNull<T>>;
}

/// Matching rows that lie next to each other in every column. It may be a single row.
#[derive(Clone, Copy)]
pub struct Stretch<P> {
    pub(crate) pointers: P,
    pub(crate) start: Start,
    pub(crate) len: usize,
}

/// Where a stretch starts, for the backend to find its handles and to mark it as changed.
#[derive(Clone, Copy)]
pub struct Start {
    /// The handles from this row on, in the library's own form, if it has a list of them.
    pub(crate) handles: *const (),
    pub(crate) table: usize,
    pub(crate) row: usize,
}

impl Start {
    pub(crate) const NOWHERE: Self = Self { handles: ptr::null(), table: 0, row: 0 };
}

/// Where an entity is during one run, in a numbering that all views of the world share. The rows of a stretch have
/// consecutive seats.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Seat {
    pub(crate) table: usize,
    pub(crate) row: usize,
}

impl Seat {
    #[inline]
    pub(crate) fn after(self, rows: usize) -> Self {
        Self { row: self.row + rows, ..self }
    }
}

/// How far an iteration has come.
#[derive(Clone, Copy, Default)]
pub struct Cursor {
    pub(crate) table: usize,
    pub(crate) row: usize,
}

/// The place of a `&T` or a `&mut T`.
pub struct Pointer<T, const MUTABLE: bool>(pub(crate) NonNull<T>);

impl<T, const MUTABLE: bool> Clone for Pointer<T, MUTABLE> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, const MUTABLE: bool> Copy for Pointer<T, MUTABLE> {}

macro_rules! impl_pointer {
    ($mutable:literal, $from_raw_parts:ident, $($mut:tt)?) => {
        impl<T: Send + Sync + 'static> Pointers for Pointer<T, $mutable> {
            const TERMS: usize = 1;
            const OPTIONAL: u32 = 0;
            const WRITTEN: u32 = $mutable as u32;
            const WANTS_ENTITY: bool = false;
            const DANGLING: Self = Self(NonNull::dangling());

            type Slices<'a, Handles: Copy> = &'a $($mut)? [T];
            type Row<'a> = &'a $($mut)? T;

            #[inline(always)]
            unsafe fn fetch(source: &impl Source, first: usize) -> Option<Self> {
                // SAFETY: as the caller promises.
                Some(Self(unsafe { source.pointer(first) }?))
            }

            #[inline(always)]
            unsafe fn at(self, row: usize) -> Self {
                // SAFETY: as the caller promises.
                Self(unsafe { self.0.add(row) })
            }

            #[inline(always)]
            unsafe fn slices<'a, Handles: Copy>(self, len: usize, _: Handles) -> Self::Slices<'a, Handles> {
                // SAFETY: as the caller promises.
                unsafe { slice::$from_raw_parts(self.0.as_ptr(), len) }
            }

            #[inline(always)]
            unsafe fn row<'a>(self, _: Entity) -> Self::Row<'a> {
                // SAFETY: as the caller promises.
                unsafe { &$($mut)? *self.0.as_ptr() }
            }
        }
    };
}

impl_pointer!(false, from_raw_parts,);
impl_pointer!(true, from_raw_parts_mut, mut);

impl<T, const MUTABLE: bool> Pointers for Option<Pointer<T, MUTABLE>>
where
    Pointer<T, MUTABLE>: Pointers,
{
    const TERMS: usize = 1;
    const OPTIONAL: u32 = 1;
    const WRITTEN: u32 = MUTABLE as u32;
    const WANTS_ENTITY: bool = false;
    const DANGLING: Self = None;

    type Slices<'a, Handles: Copy> = Option<<Pointer<T, MUTABLE> as Pointers>::Slices<'a, Handles>>;
    type Row<'a> = Option<<Pointer<T, MUTABLE> as Pointers>::Row<'a>>;

    #[inline(always)]
    unsafe fn fetch(source: &impl Source, first: usize) -> Option<Self> {
        // SAFETY: as the caller promises.
        Some(unsafe { Pointer::fetch(source, first) })
    }

    #[inline(always)]
    unsafe fn at(self, row: usize) -> Self {
        // SAFETY: as the caller promises.
        Some(unsafe { self?.at(row) })
    }

    #[inline(always)]
    unsafe fn slices<'a, Handles: Copy>(self, len: usize, handles: Handles) -> Self::Slices<'a, Handles> {
        // SAFETY: as the caller promises.
        Some(unsafe { self?.slices(len, handles) })
    }

    #[inline(always)]
    unsafe fn row<'a>(self, entity: Entity) -> Self::Row<'a> {
        // SAFETY: as the caller promises.
        Some(unsafe { self?.row(entity) })
    }
}

/// The place of an `Entity`. Handles travel beside the pointers, as each library stores them in its
/// own way.
#[derive(Clone, Copy)]
pub struct EntityPointer;

impl Pointers for EntityPointer {
    const TERMS: usize = 0;
    const OPTIONAL: u32 = 0;
    const WRITTEN: u32 = 0;
    const WANTS_ENTITY: bool = true;
    const DANGLING: Self = Self;

    type Slices<'a, Handles: Copy> = Handles;
    type Row<'a> = Entity;

    #[inline(always)]
    unsafe fn fetch(_: &impl Source, _: usize) -> Option<Self> {
        Some(Self)
    }

    #[inline(always)]
    unsafe fn at(self, _: usize) -> Self {
        Self
    }

    #[inline(always)]
    unsafe fn slices<'a, Handles: Copy>(self, _: usize, handles: Handles) -> Self::Slices<'a, Handles> {
        handles
    }

    #[inline(always)]
    unsafe fn row<'a>(self, entity: Entity) -> Self::Row<'a> {
        entity
    }
}

/// Joins the bits of a tuple's parts, each given with its number of terms.
pub const fn join_bits(parts: &[(u32, usize)]) -> u32 {
    match parts {
        [] => 0,
        [(bits, terms), rest @ ..] => *bits | join_bits(rest).unbounded_shl(*terms as u32),
    }
}

macro_rules! impl_pointers {
    ($($type:ident $value:ident,)*) => {
        #[allow(unused, clippy::unused_unit)]
        impl<$($type: Pointers),*> Pointers for ($($type,)*) {
            const TERMS: usize = 0 $(+ $type::TERMS)*;
            const OPTIONAL: u32 = join_bits(&[$(($type::OPTIONAL, $type::TERMS)),*]);
            const WRITTEN: u32 = join_bits(&[$(($type::WRITTEN, $type::TERMS)),*]);
            const WANTS_ENTITY: bool = false $(|| $type::WANTS_ENTITY)*;
            const DANGLING: Self = ($($type::DANGLING,)*);

            type Slices<'a, Handles: Copy> = ($($type::Slices<'a, Handles>,)*);
            type Row<'a> = ($($type::Row<'a>,)*);

            #[inline(always)]
            unsafe fn fetch(source: &impl Source, mut first: usize) -> Option<Self> {
                $(
                    // SAFETY: terms are numbered from the left.
                    let $value = unsafe { $type::fetch(source, first) }?;
                    first += $type::TERMS;
                )*
                Some(($($value,)*))
            }

            #[inline(always)]
            unsafe fn at(self, row: usize) -> Self {
                let ($($value,)*) = self;
                // SAFETY: as the caller promises.
                unsafe { ($($value.at(row),)*) }
            }

            #[inline(always)]
            unsafe fn slices<'a, Handles: Copy>(self, len: usize, handles: Handles) -> Self::Slices<'a, Handles> {
                let ($($value,)*) = self;
                // SAFETY: as the caller promises.
                unsafe { ($($value.slices(len, handles),)*) }
            }

            #[inline(always)]
            unsafe fn row<'a>(self, entity: Entity) -> Self::Row<'a> {
                let ($($value,)*) = self;
                // SAFETY: as the caller promises.
                unsafe { ($($value.row(entity),)*) }
            }
        }
    };
}

for_tuples_to_16!(impl_pointers);
