use std::any::{TypeId, type_name};

use crate::{
    Backend, Component, Entity, Post,
    backend::assert_alignment,
    backends::{NativeBundle, NativeComponent},
    component::Same,
    known_types,
    messages::observers,
};

/// The components of a new entity: a tuple of up to 15, each of a different type.
///
/// One component is written `(component,)`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a bundle",
    label = "not a tuple of up to 15 components",
    note = "write one component as `(component,)`"
)]
pub trait Bundle: Sized + Send + 'static {
    /// `Self`, as the libraries know it.
    #[doc(hidden)]
    type __Native: NativeBundle;

    #[doc(hidden)]
    fn __into_native(self) -> Self::__Native;

    /// Introduces its types to `B`. Panics, naming the type, if one is repeated or if `B` cannot align it.
    #[doc(hidden)]
    fn __check<B: Backend>();

    /// Publishes an `Added` for each component.
    #[doc(hidden)]
    fn __announce(post: &Post, entity: Entity);
}

/// Takes a bundle apart, for libraries that have no bundles of 15.
pub trait Parts: Sized + Send + 'static {
    /// A `Vec` per component.
    type Columns;

    fn for_each_type(visitor: &mut impl TypeVisitor);
    fn for_each_value(self, visitor: &mut impl ValueVisitor);
    fn transpose(bundles: impl Iterator<Item = Self>) -> (Self::Columns, usize);
    fn for_each_column(columns: &mut Self::Columns, visitor: &mut impl ColumnVisitor);
}

pub trait TypeVisitor {
    fn visit<T: NativeComponent>(&mut self);
}

pub trait ValueVisitor {
    fn visit<T: NativeComponent>(&mut self, value: T);
}

pub trait ColumnVisitor {
    fn visit<T: NativeComponent>(&mut self, column: &mut Vec<T>);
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

            #[inline]
            fn __check<B: Backend>() {
                assert_distinct!($($type)*);
                $(assert_alignment::<B, $type>();)*
                known_types::meet_all::<B, Self::__Native>();
            }

            #[allow(unused_variables)]
            fn __announce(post: &Post, entity: Entity) {
                $(observers::announce_added::<$type>(post, entity);)*
            }
        }

        #[allow(unused_variables, non_snake_case, clippy::unused_unit)]
        impl<$($type: NativeComponent),*> Parts for ($($type,)*) {
            type Columns = ($(Vec<$type>,)*);

            #[inline]
            fn for_each_type(visitor: &mut impl TypeVisitor) {
                $(visitor.visit::<$type>();)*
            }

            #[inline]
            fn for_each_value(self, visitor: &mut impl ValueVisitor) {
                let ($($value,)*) = self;
                $(visitor.visit($value);)*
            }

            fn transpose(bundles: impl Iterator<Item = Self>) -> (Self::Columns, usize) {
                $(let mut $type = Vec::with_capacity(bundles.size_hint().0);)*
                let mut len = 0;
                for ($($value,)*) in bundles {
                    $($type.push($value);)*
                    len += 1;
                }
                (($($type,)*), len)
            }

            fn for_each_column(columns: &mut Self::Columns, visitor: &mut impl ColumnVisitor) {
                let ($($value,)*) = columns;
                $(visitor.visit($value);)*
            }
        }
    };
}

for_tuples_to_15!(impl_bundle);
