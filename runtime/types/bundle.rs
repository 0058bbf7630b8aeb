use super::{Component, Same};
use crate::backends::NativeBundle;

/// The components of a new entity: a tuple of up to 15, each of a different type.
///
/// One component is written `(component,)`. A struct of components can derive the trait.
///
/// ```
/// # use polyecs::prelude::*;
/// # #[derive(Component)] struct Health(u32);
/// # #[derive(Component)] struct Wolf;
/// #[derive(polyecs::Bundle)]
/// struct Beast {
///     health: Health,
///     kind: Wolf,
/// }
///
/// polyecs::for_each_backend!(B => World::<B>::new().spawn(Beast { health: Health(9), kind: Wolf }));
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a bundle",
    label = "not a tuple of up to 15 components",
    note = "write one component as `(component,)`",
    note = "if it is a struct of components, add `#[derive(polyecs::Bundle)]` to it"
)]
pub trait Bundle: Sized + Send + 'static {
    /// A tuple of the same components, as the libraries know them. All checks are made on this type.
    #[doc(hidden)]
    type __Native: NativeBundle;

    #[doc(hidden)]
    fn __into_native(self) -> Self::__Native;
}

macro_rules! impl_bundle {
    ($($type:ident $value:ident,)*) => {
        #[allow(clippy::unused_unit)]
        impl<$($type: Component),*> Bundle for ($($type,)*) {
            type __Native = ($($type::__Native,)*);

            #[inline]
            fn __into_native(self) -> Self::__Native {
                let ($($value,)*) = self;
                ($(Same::from_user($value),)*)
            }
        }
    };
}

for_tuples_to_15!(impl_bundle);
