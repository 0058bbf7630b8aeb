use crate::backends::{NativeComponent, NativeResource};

/// Data that an entity can hold. Implement it with `#[derive(Component)]`.
///
/// The derive also makes the type a component of every enabled library, so native code can use it
/// too. A component whose `Drop` panics may abort the process.
///
/// ```
/// # use polyecs::Component;
/// #[derive(Component)]
/// struct Health(f32);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a component",
    label = "not a component",
    note = "add `#[derive(polyecs::Component)]` to `{Self}`"
)]
pub trait Component: Sized + Send + Sync + 'static {
    /// `Self`. As supertraits, the libraries' traits would bring their item names into users'
    /// generic code whenever a feature is switched on.
    #[doc(hidden)]
    type __Native: NativeComponent + Same<Self>;
}

/// A singleton of a world. Implement it with `#[derive(Resource)]`.
///
/// A type is a component or a resource, never both.
///
/// ```
/// # use polyecs::Resource;
/// #[derive(Resource)]
/// struct Gravity(f32);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a resource",
    label = "not a resource",
    note = "add `#[derive(polyecs::Resource)]` to `{Self}`"
)]
pub trait Resource: Sized + Send + Sync + 'static {
    /// `Self`, as for [`Component`].
    #[doc(hidden)]
    type __Native: NativeResource + Same<Self>;
}

mod seal {
    pub trait Is<T> {}
    impl<T> Is<T> for T {}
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
