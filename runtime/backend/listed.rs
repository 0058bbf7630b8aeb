//! Describes a component of polyecs's to any library.

use std::{mem::ManuallyDrop, ptr::NonNull};

use super::{ComponentType, Description, Library, Values, uses::BULK};
use crate::backends::NativeComponent;

/// Generic code cannot ask for `Stores<T>`, which every library has for a component of all. So the list of backends
/// implements this for each.
pub trait Listed: Library {
    fn component_type<T: NativeComponent>() -> ComponentType<Self>;
    fn describe_for<T: NativeComponent, const USE: u8>() -> &'static Description<Self>;
    fn describe_wrapper<W: NativeComponent, const USE: u8>() -> &'static Description<Self>;

    #[inline(always)]
    fn describe<T: NativeComponent>() -> &'static Description<Self> {
        Self::describe_for::<T, BULK>()
    }
}

impl<S: Listed> Values<S> {
    /// The value must outlive the result. It is never dropped here.
    #[inline(always)]
    pub(crate) fn one<T: NativeComponent>(value: &mut ManuallyDrop<T>) -> Self {
        Self { description: S::describe::<T>(), first: NonNull::from(value).cast() }
    }
}
