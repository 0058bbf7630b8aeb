//! The data that users ask for in a query, and the items that they get back.

use super::{
    any::Spot,
    terms::{OurData, ReadOnly},
    tracked::{Mut, Trace},
};
use crate::{
    backend::{EntityPointer, Pointer, Pointers, join_bits},
    types::{Component, Entity},
};

/// What a [`Query`](crate::Query) can ask for: `&T`, `&mut T` or [`Mut<T>`] of a [`Component`], an `Option` of
/// one of those, an [`Entity`], a [`Has`](crate::Has), an [`AnyOf`](crate::AnyOf), or a tuple of these. The trait is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not something that a `Query` can ask for",
    note = "write `&T`, `&mut T`, `Option<&T>`, `Option<&mut T>`, `Entity`, `Has<T>`, `AnyOf<(..)>` or a tuple of these, where each `T` derives `Component`",
    note = "if the parameter is a component of your own that is named `Query`, mark it `#[component]`"
)]
pub trait QueryData: Fetch + OurData {
    /// The same, with `&T` in the place of each `&mut T` and `Mut<T>`.
    type ReadOnly;
}

/// What a query with the data `Q` gives for one entity, if it is taken by value or mutably.
pub type QueryItem<'a, Q> = <Q as Fetch>::Item<'a>;

/// [`QueryData`] without `&mut`. The trait is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a read-only query",
    note = "to write components, call `query_mut`"
)]
pub trait ReadOnlyQueryData: QueryData + ReadOnly {}

/// Anything that names data terms: a query of ours, or one in a library's own types.
pub trait Data {
    type Pointers: Pointers;
}

/// Turns pointers into references, for components of any origin.
#[diagnostic::on_unimplemented(message = "`{Self}` is not something that a `Query` can ask for")]
pub trait Fetch: Data {
    type Item<'a>;
    /// What the query could write is lent for `'a`, and the rest for as long as the query has the world.
    type ReadItem<'a, 'w>;

    /// A bit for each `Mut`, by the number of its term.
    const TRACKED: u32 = 0;
    /// A bit for each term that counts as written as soon as it is lent.
    const LENT: u32 = <Self::Pointers as Pointers>::WRITTEN & !Self::TRACKED;

    /// # Safety
    ///
    /// `row` must point to live values, which the caller may access for `'a` as the terms say. They must be those
    /// of the spot from its term `first` on.
    unsafe fn item<'a>(row: Self::Pointers, spot: &Spot<'a>, first: usize) -> Self::Item<'a>;

    /// # Safety
    ///
    /// `row` must point to live values, which nothing writes for `'a`, nor for `'w` unless their term is mutable.
    unsafe fn read<'a, 'w>(row: Self::Pointers, entity: Entity) -> Self::ReadItem<'a, 'w>;
}

macro_rules! impl_reference {
    ($mutable:literal, $borrow:ident, $read:lifetime, $($mut:tt)?) => {
        impl<T: Send + Sync + 'static> Data for &$($mut)? T {
            type Pointers = Pointer<T, $mutable>;
        }

        impl<T: Send + Sync + 'static> Fetch for &$($mut)? T {
            type Item<'a> = &'a $($mut)? T;
            type ReadItem<'a, 'w> = &$read T;

            #[inline(always)]
            unsafe fn item<'a>($($mut)? row: Self::Pointers, _: &Spot<'a>, _: usize) -> Self::Item<'a> {
                // SAFETY: as the caller promises.
                unsafe { row.0.$borrow() }
            }

            #[inline(always)]
            unsafe fn read<'a, 'w>(row: Self::Pointers, _: Entity) -> Self::ReadItem<'a, 'w> {
                // SAFETY: as the caller promises.
                unsafe { row.0.as_ref() }
            }
        }

        impl<T: Component> QueryData for &$($mut)? T {
            type ReadOnly = &'static T;
        }

        impl<T: Component> QueryData for Option<&$($mut)? T> {
            type ReadOnly = Option<&'static T>;
        }
    };
}

impl_reference!(false, as_ref, 'w,);
impl_reference!(true, as_mut, 'a, mut);

impl<T: Component> ReadOnlyQueryData for &T {}
impl<T: Component> ReadOnlyQueryData for Option<&T> {}

impl<T: Send + Sync + 'static> Data for Mut<'_, T> {
    type Pointers = Pointer<T, true>;
}

impl<T: Send + Sync + 'static> Fetch for Mut<'_, T> {
    type Item<'a> = Mut<'a, T>;
    type ReadItem<'a, 'w> = &'a T;

    const TRACKED: u32 = 1;

    #[inline(always)]
    unsafe fn item<'a>(mut row: Self::Pointers, spot: &Spot<'a>, term: usize) -> Self::Item<'a> {
        // SAFETY: as the caller promises.
        Mut { value: unsafe { row.0.as_mut() }, trace: Trace::Row(*spot, 1 << term) }
    }

    #[inline(always)]
    unsafe fn read<'a, 'w>(row: Self::Pointers, _: Entity) -> Self::ReadItem<'a, 'w> {
        // SAFETY: as the caller promises.
        unsafe { row.0.as_ref() }
    }
}

/// Only a single component's pointer can be optional.
impl<D: Data> Data for Option<D>
where
    Option<D::Pointers>: Pointers,
{
    type Pointers = Option<D::Pointers>;
}

#[diagnostic::do_not_recommend]
impl<D: Fetch> Fetch for Option<D>
where
    Option<D::Pointers>: Pointers,
{
    type Item<'a> = Option<D::Item<'a>>;
    type ReadItem<'a, 'w> = Option<D::ReadItem<'a, 'w>>;

    const TRACKED: u32 = D::TRACKED;

    #[inline(always)]
    unsafe fn item<'a>(row: Self::Pointers, spot: &Spot<'a>, term: usize) -> Self::Item<'a> {
        // SAFETY: as the caller promises.
        Some(unsafe { D::item(row?, spot, term) })
    }

    #[inline(always)]
    unsafe fn read<'a, 'w>(row: Self::Pointers, entity: Entity) -> Self::ReadItem<'a, 'w> {
        // SAFETY: as the caller promises.
        Some(unsafe { D::read(row?, entity) })
    }
}

impl<T: Component> QueryData for Mut<'_, T> {
    type ReadOnly = &'static T;
}

impl<T: Component> QueryData for Option<Mut<'_, T>> {
    type ReadOnly = Option<&'static T>;
}

impl Data for Entity {
    type Pointers = EntityPointer;
}

impl Fetch for Entity {
    type Item<'a> = Entity;
    type ReadItem<'a, 'w> = Entity;

    #[inline(always)]
    unsafe fn item<'a>(_: EntityPointer, spot: &Spot<'a>, _: usize) -> Self::Item<'a> {
        spot.entity
    }

    #[inline(always)]
    unsafe fn read<'a, 'w>(_: EntityPointer, entity: Entity) -> Self::ReadItem<'a, 'w> {
        entity
    }
}

impl QueryData for Entity {
    type ReadOnly = Self;
}

impl ReadOnlyQueryData for Entity {}

macro_rules! impl_tuple {
    ($($type:ident $value:ident,)*) => {
        impl<$($type: Data),*> Data for ($($type,)*) {
            type Pointers = ($($type::Pointers,)*);
        }

        #[allow(unused, clippy::unused_unit)]
        impl<$($type: Fetch),*> Fetch for ($($type,)*) {
            type Item<'a> = ($($type::Item<'a>,)*);
            type ReadItem<'a, 'w> = ($($type::ReadItem<'a, 'w>,)*);

            const TRACKED: u32 = join_bits(&[$(($type::TRACKED, $type::Pointers::TERMS)),*]);

            #[inline(always)]
            unsafe fn item<'a>(($($value,)*): Self::Pointers, spot: &Spot<'a>, mut first: usize) -> Self::Item<'a> {
                $(
                    // SAFETY: as the caller promises, and terms are numbered from the left.
                    let $value = unsafe { $type::item($value, spot, first) };
                    first += $type::Pointers::TERMS;
                )*
                ($($value,)*)
            }

            #[inline(always)]
            unsafe fn read<'a, 'w>(($($value,)*): Self::Pointers, entity: Entity) -> Self::ReadItem<'a, 'w> {
                // SAFETY: as the caller promises.
                unsafe { ($($type::read($value, entity),)*) }
            }
        }

        impl<$($type: QueryData),*> QueryData for ($($type,)*) {
            type ReadOnly = ($($type::ReadOnly,)*);
        }

        impl<$($type: ReadOnlyQueryData),*> ReadOnlyQueryData for ($($type,)*) {}
    };
}

for_tuples_to_16!(impl_tuple);
