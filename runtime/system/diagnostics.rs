//! Makes one mistake in a user's types give one message, however many backends are on.
//!
//! Generated code sits behind a `for<'a>` bound, which the compiler assumes there and does not
//! check. One call of an `assert_` function beside it does the checking, at the user's token.

use std::marker::PhantomData;

use super::Slot;
use crate::{
    backends::{NativeComponent, NativeResource},
    types::{Component, Resource},
};

/// What a system's loops assume of a concrete component.
pub trait SystemComponent: Component + NativeComponent {}
impl<T: Component + NativeComponent> SystemComponent for T {}

/// What a system's loops assume of a concrete resource.
pub trait SystemResource: Resource + NativeResource {}
impl<R: Resource + NativeResource> SystemResource for R {}

/// `Component`, with advice for a system's parameter.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a component",
    label = "not a component",
    note = "add `#[derive(polyecs::Component)]` to `{Self}`",
    note = "if it is a resource, mark the parameter `#[resource]`",
    note = "if it is another library's component, limit the system to that library with `backends(..)`"
)]
pub trait IsComponent {}
#[diagnostic::do_not_recommend]
impl<T: Component> IsComponent for T {}

/// `Resource`, with advice for a system's parameter.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a resource",
    label = "not a resource",
    note = "add `#[derive(polyecs::Resource)]` to `{Self}`",
    note = "if it is a component, remove `#[resource]`"
)]
pub trait IsResource {}
#[diagnostic::do_not_recommend]
impl<R: Resource> IsResource for R {}

/// What a system's state must be.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a system's state",
    label = "not `Default + Send`",
    note = "state starts as its default; add `#[derive(Default)]` to `{Self}`, and keep it `Send`"
)]
pub trait IsState {}
#[diagnostic::do_not_recommend]
impl<S: Default + Send> IsState for S {}

/// Checks a system's component.
pub fn assert_component<T: IsComponent + ?Sized>() {}

/// Checks a system's resource.
pub fn assert_resource<R: IsResource + ?Sized>() {}

/// Checks a system's state.
pub fn assert_state<S: IsState + ?Sized>() {}

/// Checks the type of a derive.
pub const fn assert_thread_safe<T: Send + Sync>() {}

/// A system's loops are its inherent `__loops`. Where their bound fails, this is chosen instead.
pub trait Fallback {
    /// Never runs.
    fn __loops(_: &mut Slot<'_>) {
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
