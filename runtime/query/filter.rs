//! Conditions on the components that an entity has, for queries and for systems' loops.
//!
//! A filter is [`With`], [`Without`], [`Or`], or a tuple of filters, all of which must hold. In a system it
//! can also be [`Added`], [`Written`] or [`Changed`]. They nest freely, and none conflicts with a `&mut T`.
//!
//! ```
//! use polyecs::prelude::*;
//!
//! #[derive(Component)] struct Position(i32);
//! #[derive(Component)] struct Player;
//! #[derive(Component)] struct Wolf;
//! #[derive(Component)] struct Bear;
//!
//! // The loop excludes `Player` and the query requires it, so both may take `Position`.
//! #[system(filter(Or<(With<Wolf>, With<Bear>)>, Without<Player>))]
//! fn chase(at: &mut Position, players: &Query<&Position, With<Player>>) {
//!     if let Ok(goal) = players.single() {
//!         at.0 += (goal.0 - at.0).signum();
//!     }
//! }
//!
//! polyecs::for_each_backend!(B => {
//!     let mut world = World::<B>::new();
//!     world.spawn((Position(9), Player));
//!     let wolf = world.spawn((Position(0), Wolf));
//!     Schedule::new().add(ChaseSystem).run(&mut world).unwrap();
//!     assert_eq!(world.get::<Position>(wolf).unwrap().0, 1);
//! });
//! ```

use std::{fmt, marker::PhantomData};

use super::{
    changes::{Leaf, Watch},
    terms::{FilterShape, NativeFilter, OurFilter},
    view::Queryable,
};
#[doc(no_inline)]
pub use crate::types::Added;
use crate::{
    backend::{ComponentType, Filter, Stores},
    types::Component,
};

/// What any [`Query`](crate::Query) can be filtered by: [`With`], [`Without`], [`Or`], or a tuple of
/// these. The trait is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a filter that a `World` can apply",
    label = "not such a filter",
    note = "write `With<T>`, `Without<T>`, `Or<(..)>` or a tuple of these, from `polyecs::filter`, where each `T` derives `Component`",
    note = "`Added`, `Written` and `Changed` compare with a system's last run, so only a system can use them"
)]
pub trait QueryFilter: OurFilter + FilterShape<__Written = Self> {}

/// The entity has a `T`. It counts as the component that a query must require.
pub struct With<T>(PhantomData<fn() -> T>);

/// The entity has no `T`.
pub struct Without<T>(PhantomData<fn() -> T>);

/// At least one filter of the tuple `F` holds.
///
/// It counts as the component that a query must require if each of its arms does. It keeps two uses of a component apart if
/// each of its arms does.
pub struct Or<F>(PhantomData<fn() -> F>);

/// The entity's `T` has been inserted, overwritten or lent as `&mut T` since this system's last run. Through a
/// [`Mut<T>`](crate::Mut), only a write counts. This is bevy's `Changed`.
///
/// Only bevy notes the writes of native code. With another library, a system that has this filter gives an
/// [`Error`](crate::Error) on a world that native code has had.
///
/// ```
/// use polyecs::{filter::Written, prelude::*};
///
/// #[derive(Component)] struct Path(Vec<u32>);
/// #[derive(Resource)] struct Plans(u32);
///
/// #[system(filter(Written<Path>))]
/// fn replan(#[resource] plans: &mut Plans) {
///     plans.0 += 1;
/// }
///
/// polyecs::for_each_backend!(B => {
///     let (mut world, mut schedule) = (World::<B>::new(), Schedule::new());
///     world.insert_resource(Plans(0));
///     world.spawn_batch([Path(vec![]), Path(vec![7])]);
///     schedule.add(ReplanSystem).run(&mut world).unwrap();
///
///     world.query_mut::<Mut<Path>>().for_each_mut(|mut path| if path.0.is_empty() { path.0.push(1) });
///     schedule.run(&mut world).unwrap();
///     assert_eq!(world.resource::<Plans>().unwrap().0, 2 + 1);
/// });
/// ```
pub struct Written<T>(PhantomData<fn() -> T>);

/// The entity's `T` is [`Added`], or has been [`Written`] and differs from what this system last saw.
///
/// The system keeps a clone of every `T`, so writing an equal value is no change. In a world that native code has had,
/// every value is compared before each run, so the writes of that code count too.
///
/// ```
/// use polyecs::{filter::Changed, prelude::*};
///
/// #[derive(Component, Clone, PartialEq)] struct Health(u32);
/// #[derive(Resource)] struct Redraws(u32);
///
/// #[system(filter(Changed<Health>))]
/// fn redraw(#[resource] redraws: &mut Redraws) {
///     redraws.0 += 1;
/// }
///
/// polyecs::for_each_backend!(B => {
///     let (mut world, mut schedule) = (World::<B>::new(), Schedule::new());
///     world.insert_resource(Redraws(0));
///     let wolves = world.spawn_batch([Health(5), Health(5)]);
///     schedule.add(RedrawSystem).run(&mut world).unwrap();
///
///     world.get_mut::<Health>(wolves[0]).unwrap().0 = 4;
///     schedule.run(&mut world).unwrap();
///     assert_eq!(world.resource::<Redraws>().unwrap().0, 2 + 1);
/// });
/// ```
pub struct Changed<T>(PhantomData<fn() -> T>);

#[diagnostic::do_not_recommend]
impl<T: Component> QueryFilter for With<T> {}
#[diagnostic::do_not_recommend]
impl<T: Component> QueryFilter for Without<T> {}

macro_rules! impl_tuple {
    ($($type:ident $value:ident,)*) => {
        #[diagnostic::do_not_recommend]
        impl<$($type: QueryFilter),*> QueryFilter for ($($type,)*) {}
        #[diagnostic::do_not_recommend]
        impl<$($type: QueryFilter),*> QueryFilter for Or<($($type,)*)> {}
    };
}

for_tuples_to_15!(impl_tuple);

macro_rules! impl_debug {
    ($($filter:ident)*) => {$(
        impl<T> fmt::Debug for $filter<T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(std::any::type_name::<Self>())
            }
        }
    )*};
}

impl_debug!(With Without Or Written Changed);

macro_rules! impl_filter {
    ($filter:ident<T $(: $($bound:path),*)?>, $presence:ident, $requires:literal, $watches:literal, $watch:expr) => {
        impl_filter!($filter<T $(: $($bound),*)?>, $presence, $requires, $watches, $watch, $watch);
    };
    ($filter:ident<T $(: $($bound:path),*)?>, $presence:ident, $requires:literal, $watches:literal, $watch:expr, $native_watch:expr) => {
        impl<T> FilterShape for $filter<T> {
            type __Written = Self;

            const __TERMS: usize = 1;
            const __REQUIRES_COMPONENT: bool = $requires;
            const __WATCHES: bool = $watches;
        }

        #[diagnostic::do_not_recommend]
        impl<T: Component $($(+ $bound)*)?> OurFilter for $filter<T> {
            fn __filter<S: Queryable>() -> Filter<Leaf<S>> {
                Filter::$presence(Leaf { ty: S::component_type::<T::__Native>(), watch: $watch })
            }
        }

        impl<S: Queryable + Stores<T>, T: Send + Sync + 'static $($(+ $bound)*)?> NativeFilter<S> for $filter<T> {
            fn filter() -> Filter<Leaf<S>> {
                Filter::$presence(Leaf { ty: ComponentType::of::<T>(), watch: $native_watch })
            }
        }
    };
}

impl_filter!(With<T>, With, true, false, None);
impl_filter!(Without<T>, Without, false, false, None);
impl_filter!(Added<T>, With, true, true, Some(Watch::Additions));
impl_filter!(Written<T>, With, true, true, Some(Watch::Writes));
impl_filter!(Changed<T: Clone, PartialEq>, With, true, true, Some(Watch::changes::<T, T::__Plain>()), Some(Watch::changes::<T, T>()));

macro_rules! impl_filter_tuple {
    ($($type:ident $value:ident,)*) => {
        impl<$($type: FilterShape),*> FilterShape for ($($type,)*) {
            type __Written = ($($type::__Written,)*);

            const __TERMS: usize = 0 $(+ $type::__TERMS)*;
            const __REQUIRES_COMPONENT: bool = false $(|| $type::__REQUIRES_COMPONENT)*;
            const __IS_EMPTY: bool = true $(&& $type::__IS_EMPTY)*;
            const __WATCHES: bool = false $(|| $type::__WATCHES)*;
        }

        impl<$($type: FilterShape),*> FilterShape for Or<($($type,)*)> {
            type __Written = Or<($($type::__Written,)*)>;

            const __TERMS: usize = 0;
            const __REQUIRES_COMPONENT: bool = true $(&& $type::__REQUIRES_COMPONENT)*;
            const __WATCHES: bool = false $(|| $type::__WATCHES)*;
        }

        impl_filter_tuple!(@ ($($type,)*), All, $($type)*);
        impl_filter_tuple!(@ Or<($($type,)*)>, Any, $($type)*);
    };
    (@ $filter:ty, $join:ident, $($type:ident)*) => {
        #[diagnostic::do_not_recommend]
        impl<$($type: OurFilter),*> OurFilter for $filter {
            fn __filter<S: Queryable>() -> Filter<Leaf<S>> {
                Filter::$join(vec![$($type::__filter()),*])
            }
        }

        impl<S: Queryable, $($type: NativeFilter<S>),*> NativeFilter<S> for $filter {
            fn filter() -> Filter<Leaf<S>> {
                Filter::$join(vec![$($type::filter()),*])
            }
        }
    };
}

for_tuples_to_15!(impl_filter_tuple);
