//! Takes a bundle apart, for the libraries that have no bundles of 15.

use std::{
    any::{TypeId, type_name},
    mem::ManuallyDrop,
};

use super::{Batch, Store, Values};
use crate::{
    backends::NativeComponent,
    types::{Error, Plain, id_of},
};

/// A tuple of components.
pub trait Parts: Sized + Send + 'static {
    const TYPES: &[TypeId];
    /// If so, the tuple itself must not reach a store: its values have to be taken to their storages.
    const HAS_FOREIGN: bool;

    /// Panics, naming the type, if one is repeated or if `S` cannot align it.
    fn check<S: Store>();

    /// Notes the types as met, and fails if one would get a second storage, or has no room for so many more values.
    fn meet<S: Store>(store: &S, count: usize) -> Result<(), Error>;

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
        if false $(|| id_of::<$first>() == id_of::<$rest>())* {
            repeated(type_name::<$first>());
        }
        assert_distinct!($($rest)*);
    };
}

macro_rules! impl_parts {
    ($($type:ident $value:ident,)*) => {
        #[allow(unused, non_snake_case)]
        impl<$($type: NativeComponent),*> Parts for ($($type,)*) {
            const TYPES: &[TypeId] = &[$(id_of::<$type>()),*];
            const HAS_FOREIGN: bool = false $(|| <$type::__Plain as Plain<$type>>::IS_FOREIGN)*;

            #[inline]
            fn check<S: Store>() {
                assert_distinct!($($type)*);
                $(S::component_type::<$type>().assert_alignment();)*
            }

            #[inline]
            fn meet<S: Store>(store: &S, count: usize) -> Result<(), Error> {
                $(S::component_type::<$type>().admit(store, count)?;)*
                Ok(())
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
