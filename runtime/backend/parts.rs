//! Takes a bundle apart, for the libraries that have no bundles of 15.

use std::{
    any::{TypeId, type_name},
    mem::ManuallyDrop,
};

use super::{Batch, Store, Values, known_types};
use crate::backends::NativeComponent;

/// A tuple of components.
pub trait Parts: Sized + Send + 'static {
    const TYPES: &[TypeId];

    /// Panics, naming the type, if one is repeated or if `S` cannot align it.
    fn check<S: Store>();

    /// See [`known_types::meet`].
    fn meet<S: Store>();

    /// Calls `take` with a column per component, each of one value that it has to move out.
    fn give_away<S: Store, T>(self, take: impl FnOnce(&[Values<S>]) -> T) -> T;

    fn transpose<S: Store>(bundles: impl Iterator<Item = Self>) -> Batch<S>;
}

#[cold]
fn repeated(component: &str) -> ! {
    panic!("`{component}` is in this bundle twice; an entity holds one component of each type");
}

/// Compares every pair as straight-line code, which the optimiser folds away.
macro_rules! assert_distinct {
    () => {};
    ($first:ident $($rest:ident)*) => {
        if false $(|| TypeId::of::<$first>() == TypeId::of::<$rest>())* {
            repeated(type_name::<$first>());
        }
        assert_distinct!($($rest)*);
    };
}

macro_rules! impl_parts {
    ($($type:ident $value:ident,)*) => {
        #[allow(unused_mut, non_snake_case)]
        impl<$($type: NativeComponent),*> Parts for ($($type,)*) {
            const TYPES: &[TypeId] = &[$(TypeId::of::<$type>()),*];

            #[inline]
            fn check<S: Store>() {
                assert_distinct!($($type)*);
                $(S::component_type::<$type>().assert_alignment();)*
            }

            #[inline]
            fn meet<S: Store>() {
                $(known_types::meet(&S::component_type::<$type>());)*
            }

            #[inline]
            fn give_away<S: Store, T>(self, take: impl FnOnce(&[Values<S>]) -> T) -> T {
                let ($($value,)*) = self;
                $(let mut $value = ManuallyDrop::new($value);)*
                take(&[$(Values::one(&mut $value)),*])
            }

            fn transpose<S: Store>(bundles: impl Iterator<Item = Self>) -> Batch<S> {
                $(let mut $type = Vec::with_capacity(bundles.size_hint().0);)*
                let mut len = 0;
                for ($($value,)*) in bundles {
                    $($type.push($value);)*
                    len += 1;
                }
                let mut batch = Batch::new(len);
                $(batch.push($type);)*
                batch
            }
        }
    };
}

for_tuples_to_15!(impl_parts);
