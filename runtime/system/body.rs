//! A system, and its code for one backend.

use std::any::{Any, TypeId, type_name};

use super::param::{Context, Param, Phase};
use crate::{
    backend::{Named, Store},
    journal::SystemId,
    world::Backend,
};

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
    const __IS_ORDERED: bool = false;

    /// `None` if its `backends(..)` leaves `B` out. It names no other backend's code, so none of that is compiled.
    #[doc(hidden)]
    fn __on<B: Backend>() -> Option<SystemOn<B>>;
}

pub(crate) fn system_id<S: System>() -> SystemId {
    SystemId { ty: TypeId::of::<S>(), name: S::NAME, type_name: type_name::<S>() }
}

/// A system's parameters and loop on one backend.
pub struct SystemOn<B: Backend>(pub(crate) Box<dyn Body<B::__Store>>);

/// Whether two backends are one.
pub const fn is_backend<A: Backend, B: Backend>() -> bool {
    A::__Store::ID as u8 == B::__Store::ID as u8
}

impl<B: Backend> SystemOn<B> {
    /// Each run calls `run` with what `params` lend.
    #[inline(always)]
    pub fn new<P: Param<B::__Store>, F>(params: P, run: F) -> Self
    where
        F: for<'w> FnMut(P::Item<'w>) + Send + 'static,
    {
        Self(Box::new(Closure { params, run }))
    }

    /// For generic code, to which the backend has another name. `None` if that is another backend.
    pub fn on<Same: Backend>(self) -> Option<SystemOn<Same>> {
        (&mut Some(self) as &mut dyn Any).downcast_mut().and_then(Option::take)
    }
}

/// A system without the types of its parameters.
pub(crate) trait Body<S: Store>: Send {
    fn handle(&mut self, phase: &mut Phase<'_, S>);

    /// `None` if it has not started.
    ///
    /// # Safety
    ///
    /// The context must meet the conditions of [`Param::fetch`], for all the parameters.
    unsafe fn run(&mut self, context: &Context<'_, S>) -> Option<()>;
}

struct Closure<P, F> {
    params: P,
    run: F,
}

impl<S: Store, P: Param<S>, F: for<'w> FnMut(P::Item<'w>) + Send> Body<S> for Closure<P, F> {
    fn handle(&mut self, phase: &mut Phase<'_, S>) {
        self.params.handle(phase);
    }

    #[allow(clippy::question_mark, reason = "a debug build would compile a `?` for each system")]
    unsafe fn run(&mut self, context: &Context<'_, S>) -> Option<()> {
        // SAFETY: as the caller promises.
        let Some(items) = (unsafe { self.params.fetch(context.shorten()) }) else { return None };
        (self.run)(items);
        Some(())
    }
}
