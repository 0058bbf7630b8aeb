//! Systems that return a `Result`.

use super::{
    SystemAccess,
    crew::Divisible,
    param::{Context, Param, Stage},
};
use crate::{backend::Store, types::Error};

/// What a system may return.
#[diagnostic::on_unimplemented(
    message = "a system cannot return `{Self}`",
    label = "not `()` or `Result<(), E>`",
    note = "return nothing, or `Result<(), E>` where `E` converts to `Box<dyn Error + Send + Sync>`",
    note = "to hand a value on, write it to a `#[resource] &mut` parameter"
)]
pub trait Returned {
    /// The error does not name the system yet.
    fn into_result(self) -> Result<(), Error>;
}

#[diagnostic::do_not_recommend]
impl Returned for () {
    #[inline(always)]
    fn into_result(self) -> Result<(), Error> {
        Ok(())
    }
}

#[diagnostic::do_not_recommend]
impl<E: Into<Box<dyn std::error::Error + Send + Sync>>> Returned for Result<(), E> {
    #[inline(always)]
    fn into_result(self) -> Result<(), Error> {
        self.map_err(|error| Error::failed(error.into()))
    }
}

/// The first error of a run. It is the first of a system's parameters, so that the others do not finish after one.
#[derive(Default)]
pub struct Outcome(Option<Error>);

/// The parameter that lends an `Outcome`.
pub fn outcome() -> Outcome {
    Outcome::default()
}

impl Outcome {
    /// Calls the function for one entity, unless it has failed for another.
    #[inline(always)]
    pub fn attempt<R: Returned>(&mut self, call: impl FnOnce() -> R) {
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
    type Item<'w> = &'w mut Self;

    const HAS_STAGES: bool = true;

    fn declare(&self, access: &mut SystemAccess<S>) {
        access.can_fail = true;
    }

    unsafe fn stage(&mut self, stage: Stage, context: &Context<'_, S>) -> Option<()> {
        match (stage, self.0.take()) {
            (Stage::Finish, Some(error)) => context.failure.check(Err(error)),
            _ => Some(()),
        }
    }

    #[inline]
    unsafe fn fetch<'w>(&'w mut self, _: &Context<'w, S>) -> Option<&'w mut Self> {
        Some(self)
    }
}
