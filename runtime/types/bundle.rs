use super::{Component, Same};
use crate::backends::Parts;

/// Components that go into an entity or out of it together, each of a different type.
///
/// A component is a bundle, and so is a tuple of bundles. A struct of them can derive the trait.
///
/// ```
/// # use polyecs::prelude::*;
/// # #[derive(Component)] struct Health(u32);
/// # #[derive(Component)] struct Wolf;
/// # #[derive(Component)] struct Hungry;
/// #[derive(polyecs::Bundle)]
/// struct Beast {
///     health: Health,
///     kind: Wolf,
/// }
///
/// polyecs::for_each_backend!(B => {
///     let mut world = World::<B>::new();
///     let wolf = world.spawn((Beast { health: Health(9), kind: Wolf }, Hungry));
///     world.remove::<Beast>(wolf).unwrap();
///     assert!(world.get::<Health>(wolf).is_none() && world.get::<Hungry>(wolf).is_some());
/// });
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a component or a bundle",
    label = "not a component, or a tuple of up to 15 bundles",
    note = "if it is a type of yours, add `#[derive(polyecs::Component)]` to it, or `#[derive(polyecs::Bundle)]` to a struct of components",
    note = "if it is another crate's, wrap it in `polyecs::Foreign`"
)]
pub trait Bundle: Sized + Send + 'static {
    /// The list with these components at its end. All checks are made on the whole list.
    #[doc(hidden)]
    type __After<L: Parts>: Parts;

    #[doc(hidden)]
    fn __append<L: Parts>(self, list: L) -> Self::__After<L>;
}

/// A bundle's components without their nesting, as the libraries know them.
pub(crate) type Flat<T> = <T as Bundle>::__After<()>;

#[inline(always)]
pub(crate) fn flatten<T: Bundle>(bundle: T) -> Flat<T> {
    bundle.__append(())
}

#[diagnostic::do_not_recommend]
impl<T: Component> Bundle for T {
    type __After<L: Parts> = L::With<T::__Native>;

    #[inline(always)]
    fn __append<L: Parts>(self, list: L) -> Self::__After<L> {
        list.with(Same::from_user(self))
    }
}

macro_rules! after {
    ($list:ty,) => { $list };
    ($list:ty, $first:ident $($rest:ident)*) => { after!(<$first as Bundle>::__After<$list>, $($rest)*) };
}

macro_rules! impl_bundle {
    ($($type:ident $value:ident,)*) => {
        impl<$($type: Bundle),*> Bundle for ($($type,)*) {
            type __After<List: Parts> = after!(List, $($type)*);

            #[inline(always)]
            fn __append<List: Parts>(self, list: List) -> Self::__After<List> {
                let ($($value,)*) = self;
                $(let list = $value.__append(list);)*
                list
            }
        }
    };
}

for_tuples_to_15!(impl_bundle);
