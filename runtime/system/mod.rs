//! What `#[system]` expands to: parameters, which keep what a system needs, and the row loop.

pub(crate) mod access;
pub(crate) mod by_row;
pub(crate) mod crew;
pub(crate) mod diagnostics;
pub(crate) mod kept;
pub(crate) mod kernel;
pub(crate) mod lender;
pub(crate) mod outcome;
pub(crate) mod param;
pub(crate) mod removals;
pub(crate) mod resource;
pub(crate) mod rows;
pub(crate) mod threads;
pub(crate) mod tracked;
pub(crate) mod view;

use std::{
    any::Any,
    panic::{self, AssertUnwindSafe},
};

pub(crate) use self::access::SystemAccess;
use self::param::{Binding, Context, Param, Stage, Visit};
use crate::{backend::Store, world::Backend};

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
pub struct Slot<'a> {
    body: &'a mut dyn Any,
    is_ordered: bool,
}

impl Slot<'_> {
    /// For `#[system(ordered)]`.
    pub fn ordered(&mut self) {
        self.is_ordered = true;
    }

    /// Each run calls `body` with what `params` lend.
    #[inline]
    pub fn install<B: Backend, P: Param<B::__Store>, F>(&mut self, _: B, params: P, body: F)
    where
        F: for<'w> FnMut(P::Item<'w>) + Send + 'static,
    {
        self.offer(Box::new(Closure { params, body }));
    }

    fn offer<S: Store>(&mut self, body: Box<dyn Body<S>>) {
        if let Some(wanted) = self.body.downcast_mut() {
            *wanted = Some(body);
        }
    }
}

/// The loop that a system's `__install` offers for `S`, unless its `backends(..)` leaves that out, and whether
/// the system is `ordered`.
pub(crate) fn body_on<S: Store>(install: fn(&mut Slot<'_>)) -> (Option<Box<dyn Body<S>>>, bool) {
    let mut installed = None;
    let mut slot = Slot { body: &mut installed, is_ordered: false };
    install(&mut slot);
    let is_ordered = slot.is_ordered;
    (installed, is_ordered)
}

/// A system's parameters and loop on one backend. The methods are those of [`Param`].
pub(crate) trait Body<S: Store>: Send {
    fn declare(&self, access: &mut SystemAccess<S>);
    fn bind(&mut self, binding: &mut Binding<'_, S>);
    fn visit(&mut self, visit: &Visit<'_, S>);

    /// # Safety
    ///
    /// As [`Param::fetch`].
    unsafe fn run<'w>(&'w mut self, context: &Context<'w, S>) -> Option<()>;
}

struct Closure<P, F> {
    params: P,
    body: F,
}

impl<S: Store, P: Param<S>, F: for<'w> FnMut(P::Item<'w>) + Send> Body<S> for Closure<P, F> {
    fn declare(&self, access: &mut SystemAccess<S>) {
        self.params.declare(access);
    }

    fn bind(&mut self, binding: &mut Binding<'_, S>) {
        self.params.bind(binding)
    }

    fn visit(&mut self, visit: &Visit<'_, S>) {
        if const { P::HAS_STAGES } {
            self.params.visit(visit);
        }
    }

    unsafe fn run<'w>(&'w mut self, context: &Context<'w, S>) -> Option<()> {
        // `fetch` borrows for all of `'w`, but the body cannot keep its items.
        let params = &raw mut self.params;
        // SAFETY: passed on to the caller, and no item is live at either stage.
        unsafe {
            if const { !P::HAS_STAGES } {
                (self.body)((*params).fetch(context)?);
                return Some(());
            }
            (*params).stage(Stage::Begin, context);
            let items = (*params).fetch(context)?;
            if const { !P::WATCHES } {
                (self.body)(items);
            } else if let Err(payload) = panic::catch_unwind(AssertUnwindSafe(|| (self.body)(items))) {
                (*params).stage(Stage::Unwind, context);
                panic::resume_unwind(payload);
            }
            (*params).stage(Stage::Finish, context);
        }
        (!context.failure.is_set()).then_some(())
    }
}
