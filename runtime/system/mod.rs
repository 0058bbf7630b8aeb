//! What `#[system]` expands to, and how a schedule runs it.

pub(crate) mod param;
pub(crate) mod rows;
mod runner;
pub(crate) mod scan;
pub(crate) mod view;
mod width;

use std::any::Any;

pub(crate) use runner::Runner;

use self::{
    param::Param,
    runner::{Body, Closure},
};
use crate::Backend;

/// The type that [`#[system]`](macro@crate::system) puts beside a function, to add to a
/// [`Schedule`](crate::Schedule). Only that attribute implements it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a system",
    label = "not a system",
    note = "`#[system] fn movement` defines `MovementSystem`; add that, not the function"
)]
pub trait System: 'static {
    /// The name of the function.
    const NAME: &'static str;

    #[doc(hidden)]
    fn __install(slot: &mut Slot<'_>);
}

/// Is offered a system's loop for each enabled backend, and keeps the one that its schedule needs.
pub struct Slot<'a>(&'a mut dyn Any);

impl Slot<'_> {
    /// Each run calls `body` with what `params` lend.
    #[inline]
    pub fn install<B: Backend, P: Param<B>, F>(&mut self, _: B, params: P, body: F)
    where
        F: for<'w> FnMut(P::Item<'w>) + Send + 'static,
    {
        if let Some(wanted) = self.0.downcast_mut::<Option<Box<dyn Body<B>>>>() {
            *wanted = Some(Box::new(Closure { params, body }));
        }
    }
}
