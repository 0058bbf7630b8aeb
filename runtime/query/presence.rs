//! Query data that goes by which components are there.

use std::{fmt, marker::PhantomData};

use super::{
    any::Spot,
    data::{Data, Fetch, QueryData, ReadOnlyQueryData},
    terms::{NativeData, OurData, ReadOnly},
};
use crate::{
    backend::{Choice, ComponentType, Pointer, Pointers, Selection, Store, Stores},
    types::{Component, Entity},
};

/// In a query's data, a `bool` that says whether the entity has a `T`. It does not conflict with a `&mut T`.
///
/// ```
/// # use polyecs::prelude::*;
/// # #[derive(Component)] struct Tree;
/// # #[derive(Component)] struct Burning;
/// # polyecs::for_each_backend!(B => {
/// let mut world = World::<B>::new();
/// let oak = world.spawn((Tree, Burning));
/// assert_eq!(world.query_filtered::<Has<Burning>, With<Tree>>().get(oak), Some(true));
/// # });
/// ```
pub struct Has<T>(PhantomData<fn() -> T>);

impl<T> Data for Has<T> {
    type Pointers = Option<Pointer<(), false>>;
}

impl<T> Fetch for Has<T> {
    type Item<'a> = bool;
    type ReadItem<'a, 'w> = bool;

    #[inline(always)]
    unsafe fn item<'a>(row: Self::Pointers, _: &Spot<'a>, _: usize) -> Self::Item<'a> {
        row.is_some()
    }

    #[inline(always)]
    unsafe fn read<'a, 'w>(row: Self::Pointers, _: Entity) -> Self::ReadItem<'a, 'w> {
        row.is_some()
    }
}

impl<T: Component> OurData for Has<T> {
    fn __select<S: Store>(selection: &mut Selection<S>) {
        selection.add_test(S::component_type::<T::__Native>());
    }
}

impl<S: Store + Stores<T>, T: 'static> NativeData<S> for Has<T> {
    fn select(selection: &mut Selection<S>) {
        selection.add_test(ComponentType::of::<T>());
    }
}

impl<T> ReadOnly for Has<T> {}

impl<T: Component> QueryData for Has<T> {
    type ReadOnly = Self;
}

impl<T: Component> ReadOnlyQueryData for Has<T> {}

/// In a query's data, an `Option` of each `&T`, `&mut T` or `Mut<T>` of a tuple, for the entities that have one at least.
///
/// ```
/// # use polyecs::prelude::*;
/// # #[derive(Component)] struct Claws(u32);
/// # #[derive(Component)] struct Fangs(u32);
/// # polyecs::for_each_backend!(B => {
/// let mut world = World::<B>::new();
/// world.spawn(Fangs(2));
/// world.spawn(());
/// let (claws, fangs) = world.query::<AnyOf<(&Claws, &Fangs)>>().single().unwrap();
/// assert!(claws.is_none() && fangs.is_some());
/// # });
/// ```
pub struct AnyOf<D>(PhantomData<D>);

macro_rules! impl_any_of {
    () => {};
    ($($type:ident $value:ident,)+) => {
        impl<$($type: Data),+> Data for AnyOf<($($type,)+)>
        where
            $(Option<$type::Pointers>: Pointers,)+
        {
            type Pointers = Choice<($(Option<$type::Pointers>,)+)>;
        }

        impl<$($type: Fetch),+> Fetch for AnyOf<($($type,)+)>
        where
            $(Option<$type::Pointers>: Pointers,)+
        {
            type Item<'a> = ($(Option<$type::Item<'a>>,)+);
            type ReadItem<'a, 'w> = ($(Option<$type::ReadItem<'a, 'w>>,)+);

            const TRACKED: u32 = <($(Option<$type>,)+)>::TRACKED;

            #[inline(always)]
            unsafe fn item<'a>(row: Self::Pointers, spot: &Spot<'a>, first: usize) -> Self::Item<'a> {
                // SAFETY: passed on to the caller.
                unsafe { <($(Option<$type>,)+)>::item(row.0, spot, first) }
            }

            #[inline(always)]
            unsafe fn read<'a, 'w>(row: Self::Pointers, entity: Entity) -> Self::ReadItem<'a, 'w> {
                // SAFETY: passed on to the caller.
                unsafe { <($(Option<$type>,)+)>::read(row.0, entity) }
            }
        }

        impl<$($type: QueryData),+> QueryData for AnyOf<($($type,)+)>
        where
            $(Option<$type::Pointers>: Pointers,)+
        {
            type ReadOnly = AnyOf<($($type::ReadOnly,)+)>;
        }

        impl<$($type: ReadOnlyQueryData),+> ReadOnlyQueryData for AnyOf<($($type,)+)>
        where
            $(Option<$type::Pointers>: Pointers,)+
        {
        }
    };
}

for_tuples_to_15!(impl_any_of);

impl<D: OurData> OurData for AnyOf<D> {
    fn __select<S: Store>(selection: &mut Selection<S>) {
        selection.add_any_of(D::__select);
    }
}

impl<S: Store, D: NativeData<S>> NativeData<S> for AnyOf<D> {
    fn select(selection: &mut Selection<S>) {
        selection.add_any_of(D::select);
    }
}

impl<D: ReadOnly> ReadOnly for AnyOf<D> {}

impl<T> fmt::Debug for Has<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(std::any::type_name::<Self>())
    }
}

impl<D> fmt::Debug for AnyOf<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(std::any::type_name::<Self>())
    }
}
