use std::{any::Any, marker::PhantomData};

use polyecs::{Foreign, QueryItem as RawItem, filter as raw};

use crate::ecs::{
    change_detection::{Mut, Ref, Window},
    component::{Component, ComponentId, Components, Mutable},
    entity::Entity,
    world::{Record, Records, Stamps, Ticks},
};

/// A query can have up to 14 components in its data.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not something that a `Query` can ask for",
    note = "write `&T`, `&mut T`, `Ref<T>`, `Entity`, `Has<T>`, or an `Option`, an `AnyOf` or a tuple of these"
)]
pub trait QueryData {
    type Item<'w, 's>;
    type ReadOnly: ReadOnlyQueryData<
            State = Self::State,
            Raw = <Self::Raw as polyecs::QueryData>::ReadOnly,
            Maybe = <Self::Maybe as polyecs::QueryData>::ReadOnly,
            Present = Self::Present,
            Choice = Self::Choice,
        >;

    /// What the backend is asked for.
    #[doc(hidden)]
    type Raw: polyecs::QueryData<ReadOnly: polyecs::ReadOnlyQueryData> + 'static;
    /// The same with each component optional, for inside an `Option`.
    #[doc(hidden)]
    type Maybe: polyecs::QueryData<ReadOnly: polyecs::ReadOnlyQueryData> + 'static;
    /// A filter that passes the entities that have it.
    #[doc(hidden)]
    type Present: raw::QueryFilter + 'static;
    /// What of that `Raw` does not ask for.
    #[doc(hidden)]
    type Choice: raw::QueryFilter + 'static;
    #[doc(hidden)]
    type State: Send + Sync + 'static;
    /// What it needs of the records during one run.
    #[doc(hidden)]
    type Fetch<'w>: Copy;

    #[doc(hidden)]
    const WRITES: bool;

    #[doc(hidden)]
    fn init_state(components: &mut Components) -> Self::State;

    #[doc(hidden)]
    fn init_fetch<'w>(state: &Self::State, records: &'w Records, window: Window) -> Self::Fetch<'w>;

    #[doc(hidden)]
    fn item<'w, 's>(
        fetch: Self::Fetch<'w>,
        raw: RawItem<'w, Self::Raw>,
        record: Record,
    ) -> Self::Item<'w, 's>;

    #[doc(hidden)]
    fn maybe<'w, 's>(
        fetch: Self::Fetch<'w>,
        raw: RawItem<'w, Self::Maybe>,
        record: Record,
    ) -> Option<Self::Item<'w, 's>>;

    /// The item's `T`, for sorting.
    #[doc(hidden)]
    fn find<'a, T: Component>(_: &'a Self::Item<'_, '_>) -> Option<&'a T> {
        None
    }
}

#[diagnostic::on_unimplemented(message = "`{Self}` is not a query that only reads")]
pub trait ReadOnlyQueryData:
    QueryData<ReadOnly = Self, Raw: polyecs::ReadOnlyQueryData, Maybe: polyecs::ReadOnlyQueryData>
{
}

pub type QueryItem<'w, 's, D> = <D as QueryData>::Item<'w, 's>;
pub type ROQueryItem<'w, 's, D> = QueryItem<'w, 's, <D as QueryData>::ReadOnly>;

impl<T: Component> QueryData for &T {
    type Item<'w, 's> = &'w T;
    type ReadOnly = Self;
    type Raw = &'static Foreign<T>;
    type Maybe = Option<Self::Raw>;
    type Present = raw::With<Foreign<T>>;
    type Choice = ();
    type State = ComponentId;
    type Fetch<'w> = ();

    const WRITES: bool = false;

    fn init_state(components: &mut Components) -> ComponentId {
        components.register::<T>()
    }

    #[inline(always)]
    fn init_fetch<'w>(_: &ComponentId, _: &'w Records, _: Window) -> Self::Fetch<'w> {}

    #[inline(always)]
    fn item<'w, 's>((): Self::Fetch<'w>, raw: RawItem<'w, Self::Raw>, _: Record) -> Self::Item<'w, 's> {
        &raw.0
    }

    #[inline(always)]
    fn maybe<'w, 's>(
        (): Self::Fetch<'w>,
        raw: RawItem<'w, Self::Maybe>,
        _: Record,
    ) -> Option<Self::Item<'w, 's>> {
        Some(&raw?.0)
    }

    fn find<'a, U: Component>(item: &'a Self::Item<'_, '_>) -> Option<&'a U> {
        (*item as &dyn Any).downcast_ref()
    }
}

impl<T: Component> ReadOnlyQueryData for &T {}
impl<T: Component> ReadOnlyQueryData for Ref<'_, T> {}

macro_rules! impl_stamped {
    ($($data:ty => $item:ident, $read_only:ty, $fetch:ident: $open:ident, [$($bound:tt)*] $($mut:ident)?;)*) => {$(
        impl<'d, T: Component<$($bound)*>> QueryData for $data {
            type Item<'w, 's> = $item<'w, T>;
            type ReadOnly = $read_only;
            type Raw = &'static $($mut)? Foreign<T>;
            type Maybe = Option<Self::Raw>;
            type Present = raw::With<Foreign<T>>;
            type Choice = ();
            type State = ComponentId;
            type Fetch<'w> = $fetch<'w>;

            const WRITES: bool = !stringify!($($mut)?).is_empty();

            fn init_state(components: &mut Components) -> ComponentId {
                components.register::<T>()
            }

            #[inline(always)]
            fn init_fetch<'w>(id: &ComponentId, records: &'w Records, window: Window) -> Self::Fetch<'w> {
                records.history(*id).$open(window)
            }

            #[inline(always)]
            fn item<'w, 's>(ticks: Self::Fetch<'w>, raw: RawItem<'w, Self::Raw>, record: Record) -> Self::Item<'w, 's> {
                ticks.lend(& $($mut)? raw.0, record.slot())
            }

            #[inline(always)]
            fn maybe<'w, 's>(ticks: Self::Fetch<'w>, raw: RawItem<'w, Self::Maybe>, record: Record) -> Option<Self::Item<'w, 's>> {
                Some(Self::item(ticks, raw?, record))
            }

            fn find<'a, U: Component>(item: &'a Self::Item<'_, '_>) -> Option<&'a U> {
                (&**item as &dyn Any).downcast_ref()
            }
        }
    )*};
}

impl_stamped! {
    Ref<'d, T> => Ref, Self, Ticks: ticks, [];
    &'d mut T => Mut, &'d T, Stamps: stamps, [Mutability = Mutable] mut;
    Mut<'d, T> => Mut, Ref<'d, T>, Stamps: stamps, [Mutability = Mutable] mut;
}

/// For data that every entity has.
macro_rules! impl_universal {
    ($([$($generics:tt)*] $data:ty => $item:ty, raw: $raw:ty,
        |$value:pat_param, $record:pat_param| $get:expr, state: |$components:pat_param| $state:expr;)*) => {$(
        impl<$($generics)*> QueryData for $data {
            type Item<'w, 's> = $item;
            type ReadOnly = Self;
            type Raw = $raw;
            type Maybe = $raw;
            type Present = ();
            type Choice = ();
            type State = ();
            type Fetch<'w> = ();

            const WRITES: bool = false;

            fn init_state($components: &mut Components) {
                $state
            }

            #[inline(always)]
            fn init_fetch<'w>((): &(), _: &'w Records, _: Window) -> Self::Fetch<'w> {}

            #[inline(always)]
            fn item<'w, 's>((): Self::Fetch<'w>, $value: RawItem<'w, Self::Raw>, $record: Record) -> Self::Item<'w, 's> {
                $get
            }

            #[inline(always)]
            fn maybe<'w, 's>(fetch: Self::Fetch<'w>, raw: RawItem<'w, Self::Maybe>, record: Record) -> Option<Self::Item<'w, 's>> {
                Some(Self::item(fetch, raw, record))
            }
        }

        impl<$($generics)*> ReadOnlyQueryData for $data {}
    )*};
}

pub struct Has<T>(PhantomData<T>);

impl_universal! {
    [] Entity => Entity, raw: (), |(), record| record.entity(), state: |_| {};
    [T: Component] Has<T> => bool, raw: polyecs::Has<Foreign<T>>,
        |has, _| has, state: |components| _ = components.register::<T>();
}

impl<D: QueryData> QueryData for Option<D> {
    type Item<'w, 's> = Option<D::Item<'w, 's>>;
    type ReadOnly = Option<D::ReadOnly>;
    type Raw = D::Maybe;
    type Maybe = D::Maybe;
    type Present = ();
    type Choice = ();
    type State = D::State;
    type Fetch<'w> = D::Fetch<'w>;

    const WRITES: bool = D::WRITES;

    fn init_state(components: &mut Components) -> D::State {
        D::init_state(components)
    }

    #[inline(always)]
    fn init_fetch<'w>(state: &D::State, records: &'w Records, window: Window) -> Self::Fetch<'w> {
        D::init_fetch(state, records, window)
    }

    #[inline(always)]
    fn item<'w, 's>(
        fetch: Self::Fetch<'w>,
        raw: RawItem<'w, Self::Raw>,
        record: Record,
    ) -> Self::Item<'w, 's> {
        D::maybe(fetch, raw, record)
    }

    #[inline(always)]
    fn maybe<'w, 's>(
        fetch: Self::Fetch<'w>,
        raw: RawItem<'w, Self::Maybe>,
        record: Record,
    ) -> Option<Self::Item<'w, 's>> {
        Some(D::maybe(fetch, raw, record))
    }

    fn find<'a, T: Component>(item: &'a Self::Item<'_, '_>) -> Option<&'a T> {
        D::find(item.as_ref()?)
    }
}

impl<D: ReadOnlyQueryData> ReadOnlyQueryData for Option<D> {}

pub struct AnyOf<T>(PhantomData<T>);

macro_rules! impl_tuple {
    ($($type:ident $raw:ident $value:ident,)*) => {
        #[allow(unused_variables, non_snake_case, clippy::unused_unit)]
        impl<$($type: QueryData),*> QueryData for ($($type,)*) {
            type Item<'w, 's> = ($($type::Item<'w, 's>,)*);
            type ReadOnly = ($($type::ReadOnly,)*);
            type Raw = ($($type::Raw,)*);
            type Maybe = ($($type::Maybe,)*);
            type Present = ($($type::Present,)*);
            type Choice = ($($type::Choice,)*);
            type State = ($($type::State,)*);
            type Fetch<'w> = ($($type::Fetch<'w>,)*);

            const WRITES: bool = false $(|| $type::WRITES)*;

            fn init_state(components: &mut Components) -> Self::State {
                ($($type::init_state(components),)*)
            }

            #[inline(always)]
            fn init_fetch<'w>(($($value,)*): &Self::State, records: &'w Records, window: Window) -> Self::Fetch<'w> {
                ($($type::init_fetch($value, records, window),)*)
            }

            #[inline(always)]
            fn item<'w, 's>(($($value,)*): Self::Fetch<'w>, ($($raw,)*): RawItem<'w, Self::Raw>, record: Record) -> Self::Item<'w, 's> {
                ($($type::item($value, $raw, record),)*)
            }

            #[inline(always)]
            fn maybe<'w, 's>(($($value,)*): Self::Fetch<'w>, ($($raw,)*): RawItem<'w, Self::Maybe>, record: Record) -> Option<Self::Item<'w, 's>> {
                Some(($($type::maybe($value, $raw, record)?,)*))
            }

            fn find<'a, T: Component>(($($value,)*): &'a Self::Item<'_, '_>) -> Option<&'a T> {
                None $(.or_else(|| $type::find($value)))*
            }
        }

        impl<$($type: ReadOnlyQueryData),*> ReadOnlyQueryData for ($($type,)*) {}
    };
}

for_tuples!(impl_tuple);

macro_rules! impl_any_of {
    () => {};
    ($($type:ident $_other:ident $value:ident,)+) => {
        impl<$($type: QueryData),+> QueryData for AnyOf<($($type,)+)> {
            type Item<'w, 's> = ($(Option<$type::Item<'w, 's>>,)+);
            type ReadOnly = AnyOf<($($type::ReadOnly,)+)>;
            type Raw = ($($type::Maybe,)+);
            type Maybe = Self::Raw;
            type Present = raw::Or<($($type::Present,)+)>;
            type Choice = Self::Present;
            type State = ($($type::State,)+);
            type Fetch<'w> = ($($type::Fetch<'w>,)+);

            const WRITES: bool = <($($type,)+)>::WRITES;

            fn init_state(components: &mut Components) -> Self::State {
                <($($type,)+)>::init_state(components)
            }

            #[inline(always)]
            fn init_fetch<'w>(state: &Self::State, records: &'w Records, window: Window) -> Self::Fetch<'w> {
                <($($type,)+)>::init_fetch(state, records, window)
            }

            #[inline(always)]
            fn item<'w, 's>(fetch: Self::Fetch<'w>, raw: RawItem<'w, Self::Raw>, record: Record) -> Self::Item<'w, 's> {
                <($(Option<$type>,)+)>::item(fetch, raw, record)
            }

            #[inline(always)]
            fn maybe<'w, 's>(fetch: Self::Fetch<'w>, raw: RawItem<'w, Self::Maybe>, record: Record) -> Option<Self::Item<'w, 's>> {
                Some(Self::item(fetch, raw, record)).filter(|($($value,)+)| false $(|| $value.is_some())+)
            }

            fn find<'a, T: Component>(item: &'a Self::Item<'_, '_>) -> Option<&'a T> {
                <($(Option<$type>,)+)>::find(item)
            }
        }

        impl<$($type: ReadOnlyQueryData),+> ReadOnlyQueryData for AnyOf<($($type,)+)> {}
    };
}

for_tuples!(impl_any_of);
