use std::any::TypeId;

use crate::backends::{NativeComponent, NativeResource};

/// Data that an entity can hold. Implement it with `#[derive(Component)]`.
///
/// The derive also makes the type a component of every enabled library, so native code can use it
/// too. Another crate's type is a component inside [`Foreign`](crate::Foreign). A component whose `Drop` panics may
/// abort the process.
///
/// ```
/// # use polyecs::Component;
/// #[derive(Component)]
/// struct Health(f32);
/// ```
///
/// `#[require(..)]` names the components that an entity gets with this one, unless it has them. Each starts as its
/// default, or as the value given. They may require others in turn, and can be removed again.
///
/// ```
/// # use polyecs::prelude::*;
/// #[derive(Component, Default)]
/// struct Hunger(u32);
/// #[derive(Component)]
/// struct Legs(u32);
/// #[derive(Component)]
/// #[require(Hunger, Legs(4))]
/// struct Wolf;
///
/// polyecs::for_each_backend!(B => {
///     let mut world = World::<B>::new();
///     world.spawn((Wolf, Hunger(9)));
///     let (hunger, legs) = world.query::<(&Hunger, &Legs)>().single().unwrap();
///     assert_eq!((hunger.0, legs.0), (9, 4));
/// });
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a component",
    label = "not a component",
    note = "if it is a type of yours, add `#[derive(polyecs::Component)]` to it",
    note = "if it is another crate's, wrap it in `polyecs::Foreign`"
)]
pub trait Component: Sized + Send + Sync + 'static {
    /// `Self`. As supertraits, the libraries' traits would bring their item names into users'
    /// generic code whenever a feature is switched on.
    #[doc(hidden)]
    type __Native: NativeComponent + Same<Self>;

    /// `Self`, or the `T` of a `Foreign<T>`.
    #[doc(hidden)]
    type __Plain: Plain<Self>;

    /// Whether it has a `#[require]`.
    #[doc(hidden)]
    const __REQUIRES: bool = false;

    #[doc(hidden)]
    fn __require<R: Require>(_: &mut R) {}
}

/// Is shown what one component requires, in the order written.
pub trait Require {
    /// One of those, with what makes its first value.
    fn add<T: Component>(&mut self, make: fn() -> T);
}

/// A singleton of a world. Implement it with `#[derive(Resource)]`.
///
/// A type derives `Component` or `Resource`, never both. A [`Foreign`](crate::Foreign) one can be both.
///
/// ```
/// # use polyecs::Resource;
/// #[derive(Resource)]
/// struct Gravity(f32);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a resource",
    label = "not a resource",
    note = "if it is a type of yours, add `#[derive(polyecs::Resource)]` to it",
    note = "if it is another crate's, wrap it in `polyecs::Foreign`"
)]
pub trait Resource: Sized + Send + Sync + 'static {
    /// `Self` as for [`Component`], or for a `Foreign<T>` another wrapper of `T`.
    #[doc(hidden)]
    type __Native: NativeResource + seal::Holds<Self>;

    /// `Self`, or the `T` of a `Foreign<T>`.
    #[doc(hidden)]
    type __Plain: Plain<Self>;

    #[doc(hidden)]
    const __IS_POST: bool = false;
}

pub(super) mod seal {
    pub trait Is<T> {}
    impl<T> Is<T> for T {}

    /// It has the layout of `R`, and is `R` itself unless that is foreign.
    pub trait Holds<R> {}
    impl<R> Holds<R> for R {}

    pub trait IsOrIsIn<T> {}
    impl<T> IsOrIsIn<T> for T {}
}

/// The type by which a component or a resource `C` is known in a world. The seal gives it the layout of `C`.
pub trait Plain<C>: seal::IsOrIsIn<C> + Sized + Send + Sync + 'static {
    const IS_FOREIGN: bool;

    fn wrap(self) -> C;
    fn unwrap(wrapped: C) -> Self;
    fn inside(wrapped: &C) -> &Self;
    fn as_wrapped(&self) -> &C;
}

impl<T: Send + Sync + 'static> Plain<T> for T {
    const IS_FOREIGN: bool = false;

    #[inline(always)]
    fn wrap(self) -> T {
        self
    }
    #[inline(always)]
    fn unwrap(wrapped: T) -> T {
        wrapped
    }
    fn inside(wrapped: &T) -> &T {
        wrapped
    }
    fn as_wrapped(&self) -> &T {
        self
    }
}

/// What observers and snapshots know a component by.
pub(crate) const fn id_of<T: Component>() -> TypeId {
    TypeId::of::<T::__Plain>()
}

/// Converts between two names of one type. The seal keeps them one, which unsafe code relies on.
pub trait Same<T>: seal::Is<T> + Sized {
    /// From the user's name to the library's.
    fn from_user(value: T) -> Self;
    /// From the library's name to the user's.
    fn into_user(self) -> T;
    /// As `into_user`, shared.
    fn as_user(&self) -> &T;
    /// As `into_user`, exclusive.
    fn as_user_mut(&mut self) -> &mut T;
}

impl<T> Same<T> for T {
    #[inline(always)]
    fn from_user(value: T) -> T {
        value
    }
    #[inline(always)]
    fn into_user(self) -> T {
        self
    }
    #[inline(always)]
    fn as_user(&self) -> &T {
        self
    }
    #[inline(always)]
    fn as_user_mut(&mut self) -> &mut T {
        self
    }
}
