//! Makes one mistake in a user's types give one message, however many backends are on.
//!
//! Generated code sits behind a `for<'a>` bound, which the compiler assumes there and does not
//! check. One call of an `assert_` function beside it does the checking, at the user's token.

use std::marker::PhantomData;

use super::{body::SystemOn, fields::SystemParam, outcome::Returned};
use crate::{
    backends::NativeComponent,
    query::Query,
    types::{Bundle, Component, Entity, Plain, Resource},
    world::{Backend, Commands},
};

/// The type that a function pointer returns. A `where` clause refuses a type with a hidden lifetime, such
/// as `Cow<str>`, but after `fn(&'static ()) ->` that lifetime is `'static`.
pub type Static<F> = <F as Returns>::Type;

/// See [`Static`].
pub trait Returns {
    /// See [`Static`].
    type Type: ?Sized;
}
impl<T: ?Sized> Returns for fn(&'static ()) -> T {
    type Type = T;
}

/// Whether a generic system was given a `Foreign`, which no library's own query can reach.
pub const fn is_foreign<T: Component>() -> bool {
    T::__Plain::IS_FOREIGN
}

/// What a system's loops assume of a concrete component.
pub trait SystemComponent: NativeComponent {}
impl<T: NativeComponent> SystemComponent for T {}

/// `Component`, with advice for a system's parameter.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a component",
    label = "not a component",
    note = "if it is a type of yours, add `#[derive(polyecs::Component)]` to it",
    note = "if it is another crate's, list it in `#[system(foreign(..))]`",
    note = "if it is a resource, mark the parameter `#[resource]`"
)]
pub trait IsComponent {}
#[diagnostic::do_not_recommend]
impl<T: Component> IsComponent for T {}

/// Chooses the check of a system's component. The inherent constants are for types that users take for
/// components, and [`Advice`] has the one for all others.
pub struct Taken<T: ?Sized>(PhantomData<T>);

/// See [`Taken`].
pub trait Advice {
    /// See [`Taken`].
    const CHECK: AnyType = AnyType;
}
impl<T: ?Sized> Advice for Taken<T> {}

/// See [`Taken`].
pub struct AnyType;

impl AnyType {
    /// Checks a system's component.
    pub const fn component<T: IsComponent + ?Sized>(self) {}
}

macro_rules! mistaken {
    ($check:ident, $never:ident, $message:literal, $note:literal, $([$($parameter:tt)*] $type:ty),*) => {
        /// Nothing implements it.
        #[diagnostic::on_unimplemented(message = $message, label = "not a component", note = $note)]
        pub trait $never {}

        /// See [`Taken`].
        pub struct $check;

        impl $check {
            /// Fails, with the remedy.
            pub const fn component<T: $never + ?Sized>(self) {}
        }

        $(impl<$($parameter)*> Taken<$type> {
            /// See [`Taken`].
            pub const CHECK: $check = $check;
        })*
    };
}

mistaken!(
    OfEntity, IsTakenByValue,
    "an `Entity` is not a component, and is taken by value",
    "write `entity: Entity`, without `&` and not renamed",
    [] Entity
);
mistaken!(
    OfCommands, IsSpeltCommands,
    "`Commands` is recognised by its name, which is hidden here",
    "write `&mut Commands` or `&mut polyecs::Commands`, not an alias or a renamed import",
    [] Commands<'_>
);
mistaken!(
    OfQuery, IsSpeltQuery,
    "`Query` is recognised by its name, which is hidden here",
    "write `&Query<..>` or `&mut Query<..>`; an alias can stand for its data or its filter, but not for the query",
    [Q, F] Query<'_, Q, F>
);
mistaken!(
    OfTuple,
    IsTakenPartByPart,
    "a tuple is not a component",
    "borrow each part, as in `(&A, &mut B)`; if the tuple itself is what entities hold, list it in `#[system(foreign(..))]`",
    [A](A,),
    [A, B](A, B),
    [A, B, C](A, B, C),
    [A, B, C, D](A, B, C, D),
    [A, B, C, D, E](A, B, C, D, E)
);

/// `Resource`, with advice for a system's parameter.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a resource",
    label = "not a resource",
    note = "if it is a type of yours, add `#[derive(polyecs::Resource)]` to it",
    note = "if it is another crate's, list it in `#[system(foreign(..))]`",
    note = "if it is a component, remove `#[resource]`"
)]
pub trait IsResource {}
#[diagnostic::do_not_recommend]
impl<R: Resource> IsResource for R {}

/// What a system's state must be.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a system's state",
    label = "not `Default + Send`",
    note = "state starts as its default; derive `Default`, or give a first value with `#[state(..)]`, and keep it `Send`"
)]
pub trait IsState {}
#[diagnostic::do_not_recommend]
impl<S: Default + Send> IsState for S {}

/// What `Changed` needs of a component.
#[diagnostic::on_unimplemented(
    message = "`Changed` cannot watch `{Self}`",
    label = "not `Clone + PartialEq`",
    note = "the system keeps a copy to compare with; add `#[derive(Clone, PartialEq)]` to `{Self}`"
)]
pub trait IsComparable {}
#[diagnostic::do_not_recommend]
impl<T: Clone + PartialEq> IsComparable for T {}

/// What `#[removed]` needs of a component.
#[diagnostic::on_unimplemented(
    message = "`#[removed]` cannot report `{Self}`",
    label = "not `Clone`",
    note = "each system gets a clone of the value; add `#[derive(Clone)]` to `{Self}`"
)]
pub trait IsReportable {}
#[diagnostic::do_not_recommend]
impl<T: Clone> IsReportable for T {}

/// Checks the component of a `#[removed]`.
pub const fn assert_reportable<T: IsReportable + ?Sized>() {}

/// Checks a field of `derive(Bundle)`.
pub const fn assert_field<T: Bundle>() {}

/// Checks a `#[param]`.
pub const fn assert_param<T: SystemParam>() {}

/// Checks a system's resource.
pub const fn assert_resource<R: IsResource + ?Sized>() {}

/// Checks a system's state.
pub const fn assert_state<S: IsState + ?Sized>() {}

/// Checks a state that is given its first value.
pub const fn assert_send<S: Send>() {}

/// Checks the component of a `Changed`.
pub const fn assert_comparable<T: IsComparable + ?Sized>() {}

/// Checks what a system returns.
pub const fn assert_returned<R: Returned<KIND> + ?Sized, const KIND: u8>() {}

/// Checks the type of a derive, or a foreign one.
pub const fn assert_thread_safe<T: Send + Sync>() {}

/// A system's loops are reached through its inherent `__loop_on`. Where their bound fails, this is chosen instead.
pub trait Fallback {
    /// Never runs.
    fn __loop_on<B: Backend>() -> Option<SystemOn<B>> {
        unreachable!("chosen only in a program that does not compile");
    }
}
impl<S> Fallback for S {}

/// Both derives implement this, so deriving both is an error, which shows this name.
pub trait DeriveComponentOrResourceNotBoth {}

/// Tells at compile time whether two types are one, behind any aliases. The inherent constant is chosen
/// where they are, and that of [`Differ`] elsewhere.
pub struct Pair<A: ?Sized, B: ?Sized>(PhantomData<A>, PhantomData<B>);

impl<T: ?Sized> Pair<T, T> {
    /// See [`Pair`].
    pub const IS_ONE_TYPE: bool = true;
}

/// See [`Pair`].
pub trait Differ {
    /// See [`Pair`].
    const IS_ONE_TYPE: bool = false;
}
impl<A: ?Sized, B: ?Sized> Differ for Pair<A, B> {}
