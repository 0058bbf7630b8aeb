use std::marker::PhantomData;

use polyecs::{Foreign, filter as raw};

use crate::ecs::{
    change_detection::Window,
    component::{Component, ComponentId, Components},
    world::{Records, Ticks},
};

#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a filter",
    note = "write `With<T>`, `Without<T>`, `Added<T>`, `Changed<T>`, or an `Or` or a tuple of these"
)]
pub trait QueryFilter {
    /// Whether it goes by which components are there alone, so that the backend decides all of it.
    const IS_ARCHETYPAL: bool;

    /// What the backend is asked for. It passes all that this does.
    #[doc(hidden)]
    type Raw: raw::QueryFilter + 'static;
    #[doc(hidden)]
    type State: Send + Sync + 'static;
    #[doc(hidden)]
    type Fetch<'w>: Copy;

    #[doc(hidden)]
    fn init_state(components: &mut Components) -> Self::State;

    #[doc(hidden)]
    fn init_fetch<'w>(state: &Self::State, records: &'w Records, window: Window) -> Self::Fetch<'w>;

    /// Whether any entity passes.
    #[doc(hidden)]
    fn holds(fetch: Self::Fetch<'_>, slot: usize) -> bool;

    /// The same, for one that has passed `Raw`.
    #[doc(hidden)]
    #[inline(always)]
    fn passes(fetch: Self::Fetch<'_>, slot: usize) -> bool {
        Self::IS_ARCHETYPAL || Self::holds(fetch, slot)
    }
}

pub trait ArchetypeFilter: QueryFilter {}

macro_rules! impl_leaf {
    ($($name:ident: $raw:ident, $is_archetypal:literal, |$ticks:ident, $slot:ident| $holds:expr;)*) => {$(
        pub struct $name<T>(PhantomData<T>);

        impl<T: Component> QueryFilter for $name<T> {
            const IS_ARCHETYPAL: bool = $is_archetypal;

            type Raw = raw::$raw<Foreign<T>>;
            type State = ComponentId;
            type Fetch<'w> = Ticks<'w>;

            fn init_state(components: &mut Components) -> ComponentId {
                components.register::<T>()
            }

            #[inline(always)]
            fn init_fetch<'w>(id: &ComponentId, records: &'w Records, window: Window) -> Self::Fetch<'w> {
                records.history(*id).ticks(window)
            }

            #[inline(always)]
            fn holds($ticks: Ticks<'_>, $slot: usize) -> bool {
                $holds
            }
        }
    )*};
}

impl_leaf! {
    With: With, true, |ticks, slot| ticks.has(slot);
    Without: Without, true, |ticks, slot| !ticks.has(slot);
    Added: With, false, |ticks, slot| ticks.is_added(slot);
    Changed: With, false, |ticks, slot| ticks.is_changed(slot);
}

impl<T: Component> ArchetypeFilter for With<T> {}
impl<T: Component> ArchetypeFilter for Without<T> {}

pub struct Or<T>(PhantomData<T>);

macro_rules! impl_tuple {
    ($($type:ident $_other:ident $value:ident,)*) => {
        #[allow(unused_variables, clippy::unused_unit)]
        impl<$($type: QueryFilter),*> QueryFilter for ($($type,)*) {
            const IS_ARCHETYPAL: bool = true $(&& $type::IS_ARCHETYPAL)*;

            type Raw = ($($type::Raw,)*);
            type State = ($($type::State,)*);
            type Fetch<'w> = ($($type::Fetch<'w>,)*);

            fn init_state(components: &mut Components) -> Self::State {
                ($($type::init_state(components),)*)
            }

            #[inline(always)]
            fn init_fetch<'w>(($($value,)*): &Self::State, records: &'w Records, window: Window) -> Self::Fetch<'w> {
                ($($type::init_fetch($value, records, window),)*)
            }

            #[inline(always)]
            fn holds(($($value,)*): Self::Fetch<'_>, slot: usize) -> bool {
                true $(&& $type::holds($value, slot))*
            }

            #[inline(always)]
            fn passes(($($value,)*): Self::Fetch<'_>, slot: usize) -> bool {
                true $(&& $type::passes($value, slot))*
            }
        }

        impl<$($type: ArchetypeFilter),*> ArchetypeFilter for ($($type,)*) {}
    };
}

for_tuples!(impl_tuple);

macro_rules! impl_or {
    () => {};
    ($($type:ident $_other:ident $value:ident,)+) => {
        impl<$($type: QueryFilter),+> QueryFilter for Or<($($type,)+)> {
            const IS_ARCHETYPAL: bool = <($($type,)+)>::IS_ARCHETYPAL;

            type Raw = raw::Or<($($type::Raw,)+)>;
            type State = ($($type::State,)+);
            type Fetch<'w> = ($($type::Fetch<'w>,)+);

            fn init_state(components: &mut Components) -> Self::State {
                <($($type,)+)>::init_state(components)
            }

            #[inline(always)]
            fn init_fetch<'w>(state: &Self::State, records: &'w Records, window: Window) -> Self::Fetch<'w> {
                <($($type,)+)>::init_fetch(state, records, window)
            }

            #[inline(always)]
            fn holds(($($value,)+): Self::Fetch<'_>, slot: usize) -> bool {
                false $(|| $type::holds($value, slot))+
            }
        }

        impl<$($type: ArchetypeFilter),+> ArchetypeFilter for Or<($($type,)+)> {}
    };
}

for_tuples!(impl_or);
