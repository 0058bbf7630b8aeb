//! The types that users write in a query, and the items that they get back.

use super::{
    Columns, EntityColumn,
    columns::{Column, MAX_TERMS},
};
use crate::{Backend, Component, Entity, backend::Stores, known_types};

/// What a [`Query`](crate::Query) can ask for: `&T`, `&mut T`, `Option<&T>` or `Option<&mut T>` of
/// a [`Component`], an [`Entity`], or a tuple of these. The trait is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not something that a `Query` can ask for",
    note = "write `&T`, `&mut T`, `Option<&T>`, `Option<&mut T>`, `Entity` or a tuple of these, where each `T` derives `Component`",
    note = "if the parameter is a component of your own that is named `Query`, mark it `#[component]`"
)]
pub trait QueryData: Fetch {
    #[doc(hidden)]
    fn __register<B: Backend>(world: &mut B::NativeWorld);

    #[doc(hidden)]
    fn __meet<B: Backend>();
}

/// [`QueryData`] without `&mut`. The trait is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a read-only query",
    note = "to write components, call `query_mut`"
)]
pub trait ReadOnlyQueryData: QueryData {}

/// Anything that names columns: a query of ours, or one in a library's own types.
pub trait Data {
    type Columns: Columns;
}

/// As [`QueryData`], for components of any origin.
#[diagnostic::on_unimplemented(message = "`{Self}` is not something that a `Query` can ask for")]
pub trait Fetch: Data {
    type Item<'a>;
    type ReadItem<'a>;

    /// Fails the build where an alias or a generic hid a mistake from the macro.
    const CHECK: () = {
        assert!(
            Self::Columns::REQUIRES_COMPONENT,
            "a query needs a component that is not optional; add a `&T` that its entities all have",
        );
        assert!(Self::Columns::TERMS <= MAX_TERMS, "a query can have at most 15 components");
    };

    /// # Safety
    ///
    /// `row` must point to live values, which the caller may access for `'a` as the terms say.
    unsafe fn item<'a>(row: Self::Columns, entity: Entity) -> Self::Item<'a>;

    /// # Safety
    ///
    /// `row` must point to live values, which nothing writes for `'a`.
    unsafe fn read<'a>(row: Self::Columns, entity: Entity) -> Self::ReadItem<'a>;
}

/// Columns whose components the library `B` stores, whether or not polyecs knows them.
pub trait StoredIn<B: Backend>: Columns {
    fn register(world: &mut B::NativeWorld);
}

macro_rules! impl_reference {
    ($mutable:literal, $borrow:ident, $($mut:tt)?) => {
        impl<T: Send + Sync + 'static> Data for &$($mut)? T {
            type Columns = Column<T, $mutable>;
        }

        impl<T: Send + Sync + 'static> Fetch for &$($mut)? T {
            type Item<'a> = &'a $($mut)? T;
            type ReadItem<'a> = &'a T;

            #[inline(always)]
            unsafe fn item<'a>($($mut)? row: Self::Columns, _: Entity) -> Self::Item<'a> {
                // SAFETY: as the caller promises.
                unsafe { row.0.$borrow() }
            }

            #[inline(always)]
            unsafe fn read<'a>(row: Self::Columns, _: Entity) -> Self::ReadItem<'a> {
                // SAFETY: as the caller promises.
                unsafe { row.0.as_ref() }
            }
        }

        impl<T: Component> QueryData for &$($mut)? T {
            fn __register<B: Backend>(world: &mut B::NativeWorld) {
                Self::__meet::<B>();
                B::register::<T::__Native>(world);
            }

            fn __meet<B: Backend>() {
                known_types::meet::<B, T>();
            }
        }

        impl<B: Backend + Stores<T>, T: Send + Sync + 'static> StoredIn<B> for Column<T, $mutable> {
            fn register(world: &mut B::NativeWorld) {
                B::register_native(world);
            }
        }

        impl<T: Send + Sync + 'static> Data for Option<&$($mut)? T> {
            type Columns = Option<Column<T, $mutable>>;
        }

        impl<T: Send + Sync + 'static> Fetch for Option<&$($mut)? T> {
            type Item<'a> = Option<&'a $($mut)? T>;
            type ReadItem<'a> = Option<&'a T>;

            #[inline(always)]
            unsafe fn item<'a>(row: Self::Columns, _: Entity) -> Self::Item<'a> {
                // SAFETY: as the caller promises.
                Some(unsafe { row?.0.$borrow() })
            }

            #[inline(always)]
            unsafe fn read<'a>(row: Self::Columns, _: Entity) -> Self::ReadItem<'a> {
                // SAFETY: as the caller promises.
                Some(unsafe { row?.0.as_ref() })
            }
        }

        impl<T: Component> QueryData for Option<&$($mut)? T> {
            fn __register<B: Backend>(world: &mut B::NativeWorld) {
                Self::__meet::<B>();
                B::register::<T::__Native>(world);
            }

            fn __meet<B: Backend>() {
                known_types::meet::<B, T>();
            }
        }

        impl<B: Backend + Stores<T>, T: Send + Sync + 'static> StoredIn<B> for Option<Column<T, $mutable>> {
            fn register(world: &mut B::NativeWorld) {
                B::register_native(world);
            }
        }
    };
}

impl_reference!(false, as_ref,);
impl_reference!(true, as_mut, mut);

impl<T: Component> ReadOnlyQueryData for &T {}
impl<T: Component> ReadOnlyQueryData for Option<&T> {}

impl Data for Entity {
    type Columns = EntityColumn;
}

impl Fetch for Entity {
    type Item<'a> = Entity;
    type ReadItem<'a> = Entity;

    #[inline(always)]
    unsafe fn item<'a>(_: EntityColumn, entity: Entity) -> Self::Item<'a> {
        entity
    }

    #[inline(always)]
    unsafe fn read<'a>(_: EntityColumn, entity: Entity) -> Self::ReadItem<'a> {
        entity
    }
}

impl QueryData for Entity {
    fn __register<B: Backend>(_: &mut B::NativeWorld) {}
    fn __meet<B: Backend>() {}
}

impl ReadOnlyQueryData for Entity {}

impl<B: Backend> StoredIn<B> for EntityColumn {
    fn register(_: &mut B::NativeWorld) {}
}

macro_rules! impl_tuple {
    ($($type:ident $value:ident,)*) => {
        impl<$($type: Data),*> Data for ($($type,)*) {
            type Columns = ($($type::Columns,)*);
        }

        #[allow(unused, clippy::unused_unit)]
        impl<$($type: Fetch),*> Fetch for ($($type,)*) {
            type Item<'a> = ($($type::Item<'a>,)*);
            type ReadItem<'a> = ($($type::ReadItem<'a>,)*);

            #[inline(always)]
            unsafe fn item<'a>(($($value,)*): Self::Columns, entity: Entity) -> Self::Item<'a> {
                // SAFETY: as the caller promises.
                unsafe { ($($type::item($value, entity),)*) }
            }

            #[inline(always)]
            unsafe fn read<'a>(($($value,)*): Self::Columns, entity: Entity) -> Self::ReadItem<'a> {
                // SAFETY: as the caller promises.
                unsafe { ($($type::read($value, entity),)*) }
            }
        }

        #[allow(unused)]
        impl<$($type: QueryData),*> QueryData for ($($type,)*) {
            fn __register<B: Backend>(world: &mut B::NativeWorld) {
                $($type::__register::<B>(world);)*
            }

            fn __meet<B: Backend>() {
                $($type::__meet::<B>();)*
            }
        }

        impl<$($type: ReadOnlyQueryData),*> ReadOnlyQueryData for ($($type,)*) {}

        #[allow(unused)]
        impl<B: Backend, $($type: StoredIn<B>),*> StoredIn<B> for ($($type,)*) {
            fn register(world: &mut B::NativeWorld) {
                $($type::register(world);)*
            }
        }
    };
}

for_tuples_to_16!(impl_tuple);
