//! How `#[system(foreign(T))]` asks for the storage of a `Foreign<T>`, and is lent plain `T`s.

use std::marker::PhantomData;

use super::{
    any::Spot,
    changes::Leaf,
    data::{Data, Fetch, QueryData},
    filter::{Changed, With, Without, Written},
    presence::Has,
    terms::{FilterShape, NativeData, NativeFilter, OurData, OurFilter},
    tracked::Mut,
    view::Queryable,
};
use crate::{
    backend::{Filter, Selection, Store},
    types::{Added, Entity, Foreign},
};

/// One term of a query's data or filter, such as `&T` or `With<T>`, whose `T` is foreign.
pub struct AsForeign<D>(PhantomData<D>);

/// A term with `Foreign<T>` for its `T`. The two have one layout, so one's storage suits the other's pointers.
pub trait Wrap {
    type Wrapped;
}

macro_rules! impl_wrap {
    ($($plain:ty => $wrapped:ty,)*) => {$(
        impl<T: 'static> Wrap for $plain {
            type Wrapped = $wrapped;
        }
    )*};
}

impl_wrap! {
    &T => &'static Foreign<T>,
    &mut T => &'static mut Foreign<T>,
    Option<&T> => Option<&'static Foreign<T>>,
    Option<&mut T> => Option<&'static mut Foreign<T>>,
    Mut<'_, T> => &'static mut Foreign<T>,
    Option<Mut<'_, T>> => Option<&'static mut Foreign<T>>,
    Has<T> => Has<Foreign<T>>,
    With<T> => With<Foreign<T>>,
    Without<T> => Without<Foreign<T>>,
    Added<T> => Added<Foreign<T>>,
    Written<T> => Written<Foreign<T>>,
    Changed<T> => Changed<Foreign<T>>,
}

impl<D: Data> Data for AsForeign<D> {
    type Pointers = D::Pointers;
}

#[diagnostic::do_not_recommend]
impl<D: Fetch> Fetch for AsForeign<D> {
    type Item<'a> = D::Item<'a>;
    type ReadItem<'a, 'w> = D::ReadItem<'a, 'w>;

    const TRACKED: u32 = D::TRACKED;

    unsafe fn item<'a>(row: D::Pointers, spot: &Spot<'a>, first: usize) -> D::Item<'a> {
        // SAFETY: passed on to the caller.
        unsafe { D::item(row, spot, first) }
    }

    unsafe fn read<'a, 'w>(row: D::Pointers, entity: Entity) -> D::ReadItem<'a, 'w> {
        // SAFETY: passed on to the caller.
        unsafe { D::read(row, entity) }
    }
}

#[doc(hidden)]
#[diagnostic::do_not_recommend]
impl<D: Fetch + Wrap<Wrapped: OurData>> QueryData for AsForeign<D> {
    type ReadOnly = ();
}

impl<D: Wrap<Wrapped: OurData>> OurData for AsForeign<D> {
    fn __select<S: Store>(selection: &mut Selection<S>) {
        D::Wrapped::__select(selection);
    }
}

impl<S: Store, D: Wrap<Wrapped: OurData>> NativeData<S> for AsForeign<D> {
    fn select(selection: &mut Selection<S>) {
        D::Wrapped::__select(selection);
    }
}

impl<F: FilterShape> FilterShape for AsForeign<F> {
    type __Written = F;

    const __TERMS: usize = F::__TERMS;
    const __REQUIRES_COMPONENT: bool = F::__REQUIRES_COMPONENT;
    const __WATCHES: bool = F::__WATCHES;
}

#[diagnostic::do_not_recommend]
impl<F: FilterShape + Wrap<Wrapped: OurFilter>> OurFilter for AsForeign<F> {
    fn __filter<S: Queryable>() -> Filter<Leaf<S>> {
        F::Wrapped::__filter()
    }
}

impl<S: Queryable, F: Wrap<Wrapped: OurFilter>> NativeFilter<S> for AsForeign<F> {
    fn filter() -> Filter<Leaf<S>> {
        F::Wrapped::__filter()
    }
}
