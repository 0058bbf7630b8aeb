//! From the types of a query to its [`Selection`]. These traits are also the seals of the public ones.
//!
//! Each comes twice. *Our* data and filters name polyecs's components, and suit every store. *Native*
//! ones name whatever one store can hold, and may be spelt in its library's own types. Unsafe code
//! relies on each implementation to list the same data terms as its `Data::Pointers`.

use std::sync::Arc;

use super::filter::{Or, With, Without};
use crate::{
    backend::{Access, ComponentType, Filter, MAX_TERMS, Pointers, Presence, Selection, Store, Stores},
    types::{Component, Entity},
};

pub trait OurData {
    fn __select<S: Store>(selection: &mut Selection<S>);
}

pub trait NativeData<S: Store> {
    fn select(selection: &mut Selection<S>);
}

pub trait ReadOnly {}

/// What the compiler needs to know of a filter.
pub trait FilterShape {
    /// The number of `With` and `Without` outside any `Or`.
    const __TERMS: usize;
    /// Whether one of those is a `With`.
    const __REQUIRES_COMPONENT: bool;
    /// Whether every entity passes.
    const __IS_EMPTY: bool = false;
}

pub trait OurFilter: FilterShape {
    fn __filter<S: Store>() -> Filter<ComponentType<S>>;
}

pub trait NativeFilter<S: Store> {
    fn filter() -> Filter<ComponentType<S>>;
}

pub(crate) fn selection<S: Store, D: OurData, F: OurFilter>() -> Arc<Selection<S>> {
    build(D::__select, F::__filter())
}

pub(crate) fn native_selection<S: Store, D: NativeData<S>, F: NativeFilter<S>>() -> Arc<Selection<S>> {
    build(D::select, F::filter())
}

fn build<S: Store>(add_data: fn(&mut Selection<S>), filter: Filter<ComponentType<S>>) -> Arc<Selection<S>> {
    let mut selection = Selection::new();
    add_data(&mut selection);
    selection.add_filter(filter);
    Arc::new(selection)
}

/// Fails the build where an alias or a generic hid a mistake from the macro. Every view needs it.
pub(crate) const fn assert_shape<P: Pointers, F: FilterShape>() {
    assert!(
        P::REQUIRES_COMPONENT || F::__REQUIRES_COMPONENT,
        "a query needs a component that is not optional; add a `&T` or a `With<T>` that its entities all have",
    );
    assert!(P::TERMS <= MAX_TERMS, "a query can have at most 15 components");
    assert!(F::__TERMS <= MAX_TERMS, "a filter can have at most 15 components outside its `Or`s");
}

macro_rules! impl_data {
    ($data:ty, $access:ident, $presence:ident) => {
        impl<T: Component> OurData for $data {
            fn __select<S: Store>(selection: &mut Selection<S>) {
                selection.add_data(S::component_type::<T::__Native>(), Access::$access, Presence::$presence);
            }
        }

        impl<S: Stores<T>, T: 'static> NativeData<S> for $data {
            fn select(selection: &mut Selection<S>) {
                selection.add_data(ComponentType::of::<T>(), Access::$access, Presence::$presence);
            }
        }
    };
}

impl_data!(&T, Read, Required);
impl_data!(&mut T, Write, Required);
impl_data!(Option<&T>, Read, Optional);
impl_data!(Option<&mut T>, Write, Optional);

impl OurData for Entity {
    fn __select<S: Store>(_: &mut Selection<S>) {}
}

impl<S: Store> NativeData<S> for Entity {
    fn select(_: &mut Selection<S>) {}
}

impl<T> ReadOnly for &T {}
impl<T> ReadOnly for Option<&T> {}
impl ReadOnly for Entity {}

macro_rules! impl_data_tuple {
    ($($type:ident $value:ident,)*) => {
        #[allow(unused)]
        impl<$($type: OurData),*> OurData for ($($type,)*) {
            fn __select<S: Store>(selection: &mut Selection<S>) {
                $($type::__select(selection);)*
            }
        }

        #[allow(unused)]
        impl<S: Store, $($type: NativeData<S>),*> NativeData<S> for ($($type,)*) {
            fn select(selection: &mut Selection<S>) {
                $($type::select(selection);)*
            }
        }

        impl<$($type: ReadOnly),*> ReadOnly for ($($type,)*) {}
    };
}

for_tuples_to_16!(impl_data_tuple);

macro_rules! impl_filter {
    ($filter:ident, $requires:literal) => {
        impl<T> FilterShape for $filter<T> {
            const __TERMS: usize = 1;
            const __REQUIRES_COMPONENT: bool = $requires;
        }

        impl<T: Component> OurFilter for $filter<T> {
            fn __filter<S: Store>() -> Filter<ComponentType<S>> {
                Filter::$filter(S::component_type::<T::__Native>())
            }
        }

        impl<S: Stores<T>, T: 'static> NativeFilter<S> for $filter<T> {
            fn filter() -> Filter<ComponentType<S>> {
                Filter::$filter(ComponentType::of::<T>())
            }
        }
    };
}

impl_filter!(With, true);
impl_filter!(Without, false);

impl<F> FilterShape for Or<F> {
    const __TERMS: usize = 0;
    const __REQUIRES_COMPONENT: bool = false;
}

macro_rules! impl_filter_tuple {
    ($($type:ident $value:ident,)*) => {
        impl<$($type: FilterShape),*> FilterShape for ($($type,)*) {
            const __TERMS: usize = 0 $(+ $type::__TERMS)*;
            const __REQUIRES_COMPONENT: bool = false $(|| $type::__REQUIRES_COMPONENT)*;
            const __IS_EMPTY: bool = true $(&& $type::__IS_EMPTY)*;
        }

        impl_filter_tuple!(@ ($($type,)*), All, $($type)*);
        impl_filter_tuple!(@ Or<($($type,)*)>, Any, $($type)*);
    };
    (@ $filter:ty, $join:ident, $($type:ident)*) => {
        impl<$($type: OurFilter),*> OurFilter for $filter {
            fn __filter<S: Store>() -> Filter<ComponentType<S>> {
                Filter::$join(vec![$($type::__filter()),*])
            }
        }

        impl<S: Store, $($type: NativeFilter<S>),*> NativeFilter<S> for $filter {
            fn filter() -> Filter<ComponentType<S>> {
                Filter::$join(vec![$($type::filter()),*])
            }
        }
    };
}

for_tuples_to_15!(impl_filter_tuple);

/// Lets a library's two types for a borrowed storage stand for `&T` and `&mut T` in a loop.
#[allow(unused_macros, reason = "only a library of sets has such types")]
macro_rules! impl_storage_data {
    ($store:ty, $component:path, $read:ident, $write:ident) => {
        impl_storage_data!(@ $store, $component, $read<'static, T> => &'static T);
        impl_storage_data!(@ $store, $component, $write<'static, T> => &'static mut T);
        impl_storage_data!(@ $store, $component, Option<$read<'static, T>> => Option<&'static T>);
        impl_storage_data!(@ $store, $component, Option<$write<'static, T>> => Option<&'static mut T>);
    };
    (@ $store:ty, $component:path, $storage:ty => $ours:ty) => {
        impl<T: $component> $crate::query::Data for $storage {
            type Pointers = <$ours as $crate::query::Data>::Pointers;
        }

        impl<T: $component> $crate::query::NativeData<$store> for $storage {
            fn select(selection: &mut $crate::backend::Selection<$store>) {
                <$ours>::select(selection);
            }
        }
    };
}
#[allow(unused_imports, reason = "as above")]
pub(crate) use impl_storage_data;
