//! Conditions on the components that an entity has, for queries and for systems' loops.
//!
//! A filter is [`With`], [`Without`], [`Or`], or a tuple of filters, all of which must hold. In a system it
//! can also be [`Added`] or [`Changed`]. They nest freely, and none conflicts with a `&mut T`.
//!
//! ```
//! use polyecs::{filter::{Or, With, Without}, prelude::*};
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

use super::select::{FilterShape, OurFilter};
#[doc(no_inline)]
pub use crate::types::Added;
use crate::types::Component;

/// What any [`Query`](crate::Query) can be filtered by: [`With`], [`Without`], [`Or`], or a tuple of
/// these. The trait is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a filter that a `World` can apply",
    label = "not such a filter",
    note = "write `With<T>`, `Without<T>`, `Or<(..)>` or a tuple of these, from `polyecs::filter`, where each `T` derives `Component`",
    note = "`Added` and `Changed` compare with a system's last run, so only a system can use them"
)]
pub trait QueryFilter: OurFilter + FilterShape<__Written = Self> {}

/// The entity has a `T`. Outside any [`Or`], it counts as the component that a query must require.
pub struct With<T>(PhantomData<fn() -> T>);

/// The entity has no `T`.
pub struct Without<T>(PhantomData<fn() -> T>);

/// At least one filter of the tuple `F` holds.
///
/// Nothing inside it counts as required or excluded, so it does not keep two uses of a component apart.
pub struct Or<F>(PhantomData<fn() -> F>);

/// The entity's `T` is [`Added`], or differs from what it was at the end of this system's last run.
///
/// The system keeps a clone of every `T` and compares it with `!=`, so it sees native writes too, and
/// writing an equal value is no change. It does not see its own writes, and misses nothing while it is
/// skipped or fails. A value that differs from itself, as NaN does, always counts as changed.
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
///     let wolves = world.spawn_batch([(Health(5),), (Health(5),)]);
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

impl_debug!(With Without Or Changed);
