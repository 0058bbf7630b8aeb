//! `#[require]`: the components that come with another.

use std::any::TypeId;

use super::{Description, Listed, description::Requirement};
use crate::{
    backends::NativeComponent,
    types::{Component, Error, Require, Same},
};

impl<S: Listed> Description<S> {
    /// The same description, with what `T` requires.
    pub(crate) const fn requiring<T: NativeComponent>(self) -> Self {
        struct Show<'a, 'v, S: Listed>(&'a mut (dyn FnMut(Requirement<'_, S>) + 'v));

        impl<S: Listed> Require for Show<'_, '_, S> {
            fn add<T: Component>(&mut self, make: fn() -> T) {
                let values = |len| (0..len).map(|_| T::__Native::from_user(make())).collect::<Vec<_>>();
                self.0(Requirement {
                    description: S::describe::<T::__Native>(),
                    make: &|len| Box::new(values(len)),
                });
            }
        }

        if T::__REQUIRES { self.with_requirements(|visit| T::__require(&mut Show(visit))) } else { self }
    }

    /// Visits all that the type requires. As in bevy, its own requirements come first, and then those of each of them, so the
    /// first mention of a type has the value that counts.
    ///
    /// # Panics
    ///
    /// If a type requires itself, which bevy refuses.
    pub(super) fn walk_requirements(&self, visit: &mut dyn FnMut(Requirement<'_, S>)) {
        self.walk(None, visit);
    }

    fn walk(&self, above: Option<&Chain<'_>>, visit: &mut dyn FnMut(Requirement<'_, S>)) {
        let Some(requirements) = self.requirements else { return };
        let is_circular = std::iter::successors(above, |link| link.above).any(|link| link.ty == self.ty.id);
        assert!(
            !is_circular,
            "`{}` requires itself; take one `#[require]` out of the circle",
            (self.ty.name)()
        );
        requirements(visit);
        requirements(&mut |required| {
            required.description.walk(Some(&Chain { ty: self.ty.id, above }), visit)
        });
    }

    /// Fails if the library cannot align one of them, and panics as [`walk_requirements`](Self::walk_requirements).
    pub(crate) fn check_requirements(&self) -> Result<(), Error> {
        let mut outcome = Ok(());
        self.walk_requirements(&mut |required| {
            if outcome.is_ok() {
                outcome = required.description.ty.check_alignment();
            }
        });
        outcome
    }
}

/// The types that have led to a requirement.
struct Chain<'a> {
    ty: TypeId,
    above: Option<&'a Self>,
}
