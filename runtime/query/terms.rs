//! From the types of a query to its [`Selection`]. These traits are also the seals of the public ones.
//!
//! Each comes twice. *Our* data and filters name polyecs's components, and suit every store. *Native*
//! ones name whatever one store can hold, and may be spelt in its library's own types. Unsafe code
//! relies on each implementation to list the same data terms as its `Data::Pointers`.

use std::sync::Arc;

use super::{changes::Leaf, tracked::Mut, view::Queryable};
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
    /// The filter as the user wrote it, which is `Self` unless a macro has marked foreign types in it.
    type __Written: FilterShape;

    /// The number of components outside any `Or`.
    const __TERMS: usize;
    /// Whether an entity without components cannot pass.
    const __REQUIRES_COMPONENT: bool;
    /// Whether every entity passes.
    const __IS_EMPTY: bool = false;
    /// Whether it has an `Added`, a `Written` or a `Changed`.
    const __WATCHES: bool = false;
}

pub trait OurFilter: FilterShape {
    fn __filter<S: Queryable>() -> Filter<Leaf<S>>;
}

pub trait NativeFilter<S: Queryable> {
    fn filter() -> Filter<Leaf<S>>;
}

pub(crate) fn selection<S: Queryable, D: OurData, F: OurFilter>() -> Arc<Selection<S>> {
    build(D::__select, F::__filter())
}

pub(crate) fn native_selection<S: Queryable, D: NativeData<S>, F: NativeFilter<S>>() -> Arc<Selection<S>> {
    build(D::select, F::filter())
}

fn build<S: Queryable>(add_data: fn(&mut Selection<S>), filter: Filter<Leaf<S>>) -> Arc<Selection<S>> {
    let mut selection = Selection::new();
    add_data(&mut selection);
    selection.add_filter(filter.map(&mut |leaf| leaf.ty));
    Arc::new(selection)
}

/// Fails the build where an alias or a generic hid a mistake from the macro. Every view needs it.
macro_rules! assert_shape {
    ($pointers:ty, $filter:ty) => {
        // A macro, so that the compiler names the function that the user called, and that call's line.
        const {
            if let Some(mistake) = $crate::query::mistake::<$pointers, $filter>() {
                panic!("{}", mistake);
            }
        }
    };
}
pub(crate) use assert_shape;

pub(crate) const fn mistake<P: Pointers, F: FilterShape>() -> Option<&'static str> {
    if !P::REQUIRES_COMPONENT && !P::CHOOSES && !F::__REQUIRES_COMPONENT {
        Some(
            "a query needs a component that is not optional; add a `&T` or a `With<T>` that its entities all \
             have, or call `World::entities()` to list every entity",
        )
    } else if P::TERMS > MAX_TERMS {
        Some("a query can have at most 15 components")
    } else if F::__TERMS > MAX_TERMS {
        Some("a filter can have at most 15 components outside its `Or`s")
    } else {
        None
    }
}

macro_rules! impl_data {
    ($data:ty, $access:ident, $presence:ident) => {
        impl<T: Component> OurData for $data {
            fn __select<S: Store>(selection: &mut Selection<S>) {
                selection.add_data(S::component_type::<T::__Native>(), Access::$access, Presence::$presence);
            }
        }

        impl<S: Store + Stores<T>, T: 'static> NativeData<S> for $data {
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
impl_data!(Mut<'_, T>, Write, Required);
impl_data!(Option<Mut<'_, T>>, Write, Optional);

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
