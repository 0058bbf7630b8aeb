//! A query's data as raw pointers into a library's storage.

#![allow(clippy::question_mark, reason = "in a debug build, each `?` of a lookup is a call")]

use std::{ptr::NonNull, slice};

/// The most components that a loop or a query can take.
pub const MAX_TERMS: usize = 15;

/// A pointer for each data term of a query, in the shape of the query's tuple.
///
/// Pointers *suit* a selection if they are those of its data, or the read-only forms of those, or if they have no terms.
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
    /// Whether one of several optional components has to be there, which the selection has as a filter.
    const CHOOSES: bool = false;

    /// Whether some component is not optional.
    const REQUIRES_COMPONENT: bool = (Self::OPTIONAL.count_ones() as usize) < Self::TERMS;

    /// The columns of a stretch, with `Handles` in the place of each `Entity`.
    type Slices<'a, Handles: Copy>;

    /// `None` if a required component is missing.
    ///
    /// # Safety
    ///
    /// `source` must be for a query in which these terms start at number `first`.
    unsafe fn fetch(source: &impl RowSource, first: usize) -> Option<Self>;

    /// # Safety
    ///
    /// The pointers must be those of a stretch that has this row.
    unsafe fn at(self, row: usize) -> Self;

    /// # Safety
    ///
    /// The stretch must have `len` rows, which the caller may access for `'a` as the terms say.
    unsafe fn slices<'a, Handles: Copy>(self, len: usize, handles: Handles) -> Self::Slices<'a, Handles>;
}

/// One row, as a backend presents it to [`Pointers::fetch`].
pub trait RowSource {
    /// The row's component, or `None` if it has none.
    ///
    /// # Safety
    ///
    /// `T` must be the type of the data term with this number, or `()` for a pointer that is never followed.
    unsafe fn pointer<T: Send + Sync + 'static>(&self, term: usize) -> Option<NonNull<T>>;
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

            #[inline(always)]
            unsafe fn fetch(source: &impl RowSource, first: usize) -> Option<Self> {
                // SAFETY: as the caller promises.
                let Some(pointer) = (unsafe { source.pointer(first) }) else { return None };
                Some(Self(pointer))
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

    #[inline(always)]
    unsafe fn fetch(source: &impl RowSource, first: usize) -> Option<Self> {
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

    #[inline(always)]
    unsafe fn fetch(_: &impl RowSource, _: usize) -> Option<Self> {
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
}

/// The places of optional components, of which one at least is there.
#[derive(Clone, Copy)]
pub struct Choice<P>(pub(crate) P);

impl<P: Pointers> Pointers for Choice<P> {
    const TERMS: usize = P::TERMS;
    const OPTIONAL: u32 = P::OPTIONAL;
    const WRITTEN: u32 = P::WRITTEN;
    const WANTS_ENTITY: bool = P::WANTS_ENTITY;
    const DANGLING: Self = Self(P::DANGLING);
    const CHOOSES: bool = true;

    type Slices<'a, Handles: Copy> = P::Slices<'a, Handles>;

    #[inline(always)]
    unsafe fn fetch(source: &impl RowSource, first: usize) -> Option<Self> {
        // SAFETY: as the caller promises.
        Some(Self(unsafe { P::fetch(source, first) }?))
    }

    #[inline(always)]
    unsafe fn at(self, row: usize) -> Self {
        // SAFETY: as the caller promises.
        Self(unsafe { self.0.at(row) })
    }

    #[inline(always)]
    unsafe fn slices<'a, Handles: Copy>(self, len: usize, handles: Handles) -> Self::Slices<'a, Handles> {
        // SAFETY: as the caller promises.
        unsafe { self.0.slices(len, handles) }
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
            const CHOOSES: bool = false $(|| $type::CHOOSES)*;

            type Slices<'a, Handles: Copy> = ($($type::Slices<'a, Handles>,)*);

            #[inline(always)]
            unsafe fn fetch(source: &impl RowSource, mut first: usize) -> Option<Self> {
                $(
                    // SAFETY: terms are numbered from the left.
                    let Some($value) = (unsafe { $type::fetch(source, first) }) else { return None };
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
        }
    };
}

for_tuples_to_16!(impl_pointers);
