//! Systems that return a `Result`.

use std::{
    marker::PhantomData,
    ops::{Deref, DerefMut},
};

use super::{
    parallel::Divisible,
    param::{Context, Failure, Param, Phase},
};
use crate::{
    backend::Store,
    types::{Chain, Error},
};

/// What a system may return.
///
/// Rust does not let one trait have both an impl for all that converts to a box and one for another box, so `KIND`
/// keeps the impls apart. Each type has one kind.
#[diagnostic::on_unimplemented(
    message = "a system cannot return `{Self}`",
    label = "not `()` or `Result<(), E>`",
    note = "return nothing, or `Result<(), E>` where `E` is `Box<dyn Error>` or converts to `Box<dyn Error + Send + Sync>`",
    note = "to hand a value on, write it to a `#[resource] &mut` parameter"
)]
pub trait Returned<const KIND: u8> {
    /// The error does not name the system yet.
    fn into_result(self) -> Result<(), Error>;
}

/// Tells the kind of a returned type. The inherent constant is chosen where there is one, and that of [`UsualKind`]
/// elsewhere.
pub struct KindOf<R: ?Sized>(PhantomData<R>);

/// See [`KindOf`].
pub trait UsualKind {
    /// See [`KindOf`].
    const KIND: u8 = 0;
}
impl<R: ?Sized> UsualKind for KindOf<R> {}

#[diagnostic::do_not_recommend]
impl Returned<0> for () {
    #[inline(always)]
    fn into_result(self) -> Result<(), Error> {
        Ok(())
    }
}

#[diagnostic::do_not_recommend]
impl<E: Into<Box<dyn std::error::Error + Send + Sync>>> Returned<0> for Result<(), E> {
    #[inline(always)]
    fn into_result(self) -> Result<(), Error> {
        self.map_err(|error| Error::failed(error.into()))
    }
}

/// Lets a system return an error that does not convert to the usual box by itself.
macro_rules! impl_returned {
    ($type:ty, |$error:ident| $boxed:expr) => {
        impl $crate::system::outcome::KindOf<Result<(), $type>> {
            /// Not the usual one.
            pub const KIND: u8 = 1;
        }

        #[diagnostic::do_not_recommend]
        impl $crate::system::outcome::Returned<1> for Result<(), $type> {
            #[inline(always)]
            fn into_result(self) -> Result<(), $crate::types::Error> {
                self.map_err(|$error| $crate::types::Error::failed($boxed))
            }
        }
    };
}
#[allow(unused_imports, reason = "only a library with an error type of its own needs it")]
pub(crate) use impl_returned;

// An `Error` can go to any thread and these cannot, so they become their text.
impl_returned!(Box<dyn std::error::Error>, |error| Chain(&*error).to_string().into());
impl_returned!(Box<dyn std::error::Error + Send>, |error| Chain(&*error).to_string().into());

/// The first error of a run.
#[derive(Default)]
pub struct Outcome(Option<Error>);

/// The parameter that lends an `Outcome`.
pub fn outcome() -> Outcome {
    Outcome::default()
}

impl Outcome {
    /// Whether the loop is to go on.
    #[inline(always)]
    pub fn is_ok(&self) -> bool {
        self.0.is_none()
    }

    /// Calls the function for one entity, unless it has failed for another.
    #[inline(always)]
    pub fn attempt<R: Returned<KIND>, const KIND: u8>(&mut self, call: impl FnOnce() -> R) {
        if self.0.is_none()
            && let Err(error) = call().into_result()
        {
            self.0 = error.into();
        }
    }
}

impl Divisible for Outcome {
    type Part = Self;

    fn part(&self) -> Self {
        Self(None)
    }

    #[inline(always)]
    unsafe fn lend(part: &mut Self, visit: impl FnOnce(&mut Self)) {
        visit(part);
    }

    unsafe fn join(&mut self, part: Self) {
        self.0 = self.0.take().or(part.0);
    }

    fn has_failed(&self) -> bool {
        self.0.is_some()
    }
}

// SAFETY: the item reaches nothing in the context.
unsafe impl<S: Store> Param<S> for Outcome {
    type Item<'w> = Reporting<'w>;

    fn handle(&mut self, phase: &mut Phase<'_, S>) {
        if let Phase::Declare(access) = phase {
            access.can_fail = true;
        }
    }

    #[inline]
    unsafe fn fetch<'w>(&'w mut self, context: &'w Context<'w, S>) -> Option<Reporting<'w>> {
        Some(Reporting(self, context.failure))
    }
}

/// An outcome, which leaves its error in the context when the run ends.
pub struct Reporting<'w>(&'w mut Outcome, &'w Failure);

impl Deref for Reporting<'_> {
    type Target = Outcome;

    fn deref(&self) -> &Outcome {
        self.0
    }
}

impl DerefMut for Reporting<'_> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Outcome {
        self.0
    }
}

impl Drop for Reporting<'_> {
    #[inline]
    fn drop(&mut self) {
        if let Some(error) = self.0.0.take() {
            self.1.keep(error);
        }
    }
}
