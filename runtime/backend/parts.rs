//! A bundle as a flat list of components, and the ways to take that apart.

use std::{
    any::{TypeId, type_name},
    mem::ManuallyDrop,
};

use super::{Batch, Description, Store, Values};
use crate::{
    backends::{NativeBundle, NativeComponent},
    types::{Error, Plain, id_of},
};

/// A list of components: a tuple of up to 15, or a `Wide`.
pub trait Parts: Sized + Send + 'static {
    /// The list with one more.
    type With<T: NativeComponent>: Parts;
    /// `Self`, if the list `IS_NATIVE`.
    type Native: NativeBundle;

    /// The number of components.
    const LEN: usize;
    /// Whether a store can be given the list itself. It cannot take a wide one, and a foreign value has to be taken to
    /// its storage.
    const IS_NATIVE: bool;
    /// Whether some component has a `#[require]`.
    const REQUIRES: bool;

    /// Appends one.
    fn with<T: NativeComponent>(self, last: T) -> Self::With<T>;

    /// Only for a list that `IS_NATIVE`.
    fn into_native(self) -> Self::Native;

    /// Panics, naming the type, if one is repeated.
    fn assert_distinct<S: Store>();

    /// Fails if `S` cannot align a type or one that it requires. Panics if one is repeated, or requires itself.
    fn check<S: Store>() -> Result<(), Error>;

    /// Notes the types as met, and fails if one would get a second storage, or has no room for so many more values.
    fn meet<S: Store>(store: &S, count: usize) -> Result<(), Error>;

    /// Calls `take` with the types, in order.
    fn describe<S: Store, T>(take: impl FnOnce(&[&'static Description<S>]) -> T) -> T;

    /// Calls `take` with a column per component, each of one value that it has to move out.
    fn give_away<S: Store, T>(self, take: impl FnOnce(&[Values<S>]) -> T) -> T;

    /// Turns rows into columns.
    fn transpose<S: Store>(bundles: impl Iterator<Item = Self>) -> Batch<S>;
}

/// A list that is a tuple.
pub trait Tuple: Parts {
    const TYPES: &[TypeId];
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

/// The type or the value of a list with one more part.
macro_rules! longer {
    ([$($wide:tt)*] $last:tt, $a:tt $b:tt $c:tt $d:tt $e:tt $f:tt $g:tt $h:tt $i:tt $j:tt $k:tt $l:tt $m:tt $n:tt $o:tt) => {
        $($wide)*
    };
    ([$($wide:tt)*] $last:tt, $($part:tt)*) => { ($($part,)* $last,) };
}

macro_rules! impl_parts {
    ($($type:ident $value:ident,)*) => {
        impl<$($type: NativeComponent),*> Tuple for ($($type,)*) {
            const TYPES: &[TypeId] = &[$(id_of::<$type>()),*];
        }

        #[allow(unused, non_snake_case)]
        impl<$($type: NativeComponent),*> Parts for ($($type,)*) {
            type With<T: NativeComponent> = longer!([Wide<Self, (T,)>] T, $($type)*);
            type Native = Self;

            const LEN: usize = Self::TYPES.len();
            const IS_NATIVE: bool = true $(&& !<$type::__Plain as Plain<$type>>::IS_FOREIGN)*;
            const REQUIRES: bool = false $(|| $type::__REQUIRES)*;

            #[inline(always)]
            fn with<T: NativeComponent>(self, last: T) -> Self::With<T> {
                let ($($value,)*) = self;
                longer!([Wide(($($value,)*), (last,))] last, $($value)*)
            }

            #[inline(always)]
            fn into_native(self) -> Self {
                self
            }

            #[inline]
            fn assert_distinct<S: Store>() {
                assert_distinct!($($type)*);
            }

            #[inline]
            fn check<S: Store>() -> Result<(), Error> {
                Self::assert_distinct::<S>();
                $(
                    S::component_type::<$type>().check_alignment()?;
                    if const { $type::__REQUIRES } {
                        S::describe::<$type>().check_requirements()?;
                    }
                )*
                Ok(())
            }

            #[inline]
            fn meet<S: Store>(store: &S, count: usize) -> Result<(), Error> {
                $(S::component_type::<$type>().admit(store, count)?;)*
                Ok(())
            }

            #[inline(always)]
            fn describe<S: Store, T>(take: impl FnOnce(&[&'static Description<S>]) -> T) -> T {
                take(&[$(S::describe::<$type>()),*])
            }

            #[inline(always)]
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

/// More components than a library's tuples have: the first 15, and the rest.
pub struct Wide<First, Rest>(First, Rest);

impl<First: Parts, Rest: Parts> Parts for Wide<First, Rest> {
    type With<T: NativeComponent> = Wide<First, Rest::With<T>>;
    type Native = ();

    const LEN: usize = First::LEN + Rest::LEN;
    const IS_NATIVE: bool = false;
    const REQUIRES: bool = First::REQUIRES || Rest::REQUIRES;

    #[inline(always)]
    fn with<T: NativeComponent>(self, last: T) -> Self::With<T> {
        Wide(self.0, self.1.with(last))
    }

    fn into_native(self) {
        unreachable!("no store takes a wide list");
    }

    fn assert_distinct<S: Store>() {
        Self::describe::<S, _>(|all| {
            let is_repeated =
                |place: &usize| all[..*place].iter().any(|earlier| earlier.ty.id == all[*place].ty.id);
            (0..all.len()).find(is_repeated).inspect(|place| repeated((all[*place].ty.name)()));
        });
    }

    fn check<S: Store>() -> Result<(), Error> {
        Self::assert_distinct::<S>();
        First::check::<S>().and_then(|()| Rest::check::<S>())
    }

    fn meet<S: Store>(store: &S, count: usize) -> Result<(), Error> {
        First::meet(store, count).and_then(|()| Rest::meet(store, count))
    }

    fn describe<S: Store, T>(take: impl FnOnce(&[&'static Description<S>]) -> T) -> T {
        First::describe(|first| Rest::describe(|rest| take(&[first, rest].concat())))
    }

    fn give_away<S: Store, T>(self, take: impl FnOnce(&[Values<S>]) -> T) -> T {
        self.0.give_away(|first| self.1.give_away(|rest| take(&[first, rest].concat())))
    }

    fn transpose<S: Store>(bundles: impl Iterator<Item = Self>) -> Batch<S> {
        let mut rests = Vec::with_capacity(bundles.size_hint().0);
        let mut batch = First::transpose(bundles.map(|Wide(first, rest)| {
            rests.push(rest);
            first
        }));
        batch.append(Rest::transpose(rests.into_iter()));
        batch
    }
}
