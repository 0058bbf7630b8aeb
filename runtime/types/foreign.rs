use std::{
    any::type_name,
    ops::{Deref, DerefMut},
};

use polyecs_macros::{LibraryComponent, Resource};

use super::{Component, Plain, Resource, component::seal};

/// Another crate's type as a component or a resource.
///
/// A system lists the type in `#[system(foreign(..))]` and takes it plainly. A [`World`](crate::World),
/// [`Commands`](crate::Commands), templates and schemas name the same data as `Foreign<T>`. Where a
/// library has a storage of its own for `T`, that is the one used, so a system can move a host's values.
///
/// ```
/// use std::time::Duration;
/// use polyecs::{Foreign, prelude::*};
///
/// #[system(foreign(Duration))]
/// fn age(lived: &mut Duration, #[resource] step: &Duration) {
///     *lived += *step;
/// }
///
/// polyecs::for_each_backend!(B => {
///     let mut world = World::<B>::new();
///     world.insert_resource(Foreign(Duration::from_secs(2)));
///     let oak = world.spawn(Foreign(Duration::ZERO));
///     Schedule::new().add(AgeSystem).run(&mut world).unwrap();
///     assert_eq!(world.get::<Foreign<Duration>>(oak).unwrap().as_secs(), 2);
/// });
/// ```
#[derive(LibraryComponent, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(transparent))]
#[repr(transparent)]
pub struct Foreign<T>(pub T);

impl<T> Deref for Foreign<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for Foreign<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

#[diagnostic::do_not_recommend]
impl<T: Send + Sync + 'static> Component for Foreign<T> {
    type __Native = Self;
    type __Plain = T;
}

#[diagnostic::do_not_recommend]
impl<T: Send + Sync + 'static> Resource for Foreign<T> {
    type __Native = ForeignResource<T>;
    type __Plain = T;
}

impl<T> seal::Holds<Foreign<T>> for ForeignResource<T> {}
impl<T> seal::IsOrIsIn<Foreign<T>> for T {}

impl<T: Send + Sync + 'static> Plain<Foreign<T>> for T {
    const IS_FOREIGN: bool = true;

    #[inline(always)]
    fn wrap(self) -> Foreign<T> {
        Foreign(self)
    }
    #[inline(always)]
    fn unwrap(wrapped: Foreign<T>) -> T {
        wrapped.0
    }
    fn inside(wrapped: &Foreign<T>) -> &T {
        wrapped
    }
    fn as_wrapped(&self) -> &Foreign<T> {
        // SAFETY: the wrapper is transparent.
        unsafe { &*std::ptr::from_ref(self).cast() }
    }
}

/// What bevy stores for a foreign resource that it does not know. A resource is a component there, so
/// `Foreign<T>` cannot be both.
#[derive(Resource)]
#[repr(transparent)]
pub struct ForeignResource<T>(pub(crate) T);

/// The name of `T`, if this is the name of a `Foreign<T>`.
pub(crate) fn wrapped_name(name: &str) -> Option<&str> {
    name.strip_prefix(type_name::<Foreign<()>>().trim_end_matches("()>"))?.strip_suffix('>')
}
