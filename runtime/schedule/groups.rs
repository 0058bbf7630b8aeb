//! What can be added to a schedule in one call, and the conditions that it can be put under.

use std::any::TypeId;

use super::runner::Runner;
use crate::{
    backend::Store,
    system::System,
    types::{Error, Resource, Resources},
    world::{self, Backend},
};

/// A [`System`], or a tuple of up to 15 of these. The trait is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a system",
    label = "not a system, or a tuple of systems",
    note = "`#[system] fn movement` defines `MovementSystem`; add that, not the function",
    note = "a function of `&mut World` goes to `add_exclusive`"
)]
pub trait Systems: Group {}

/// One system on one backend, without its type.
pub struct Member<B: Backend> {
    pub(super) id: TypeId,
    pub(super) runner: Runner<B::__Store>,
}

#[diagnostic::on_unimplemented(message = "`{Self}` is not a system")]
pub trait Group {
    fn __members<B: Backend>(visit: &mut dyn FnMut(Member<B>));
}

#[diagnostic::do_not_recommend]
impl<S: System> Systems for S {}

#[diagnostic::do_not_recommend]
impl<S: System> Group for S {
    fn __members<B: Backend>(visit: &mut dyn FnMut(Member<B>)) {
        visit(Member { id: TypeId::of::<S>(), runner: Runner::new::<B, S>() });
    }
}

macro_rules! impl_group {
    ($($type:ident $value:ident,)*) => {
        #[diagnostic::do_not_recommend]
        impl<$($type: Systems),*> Systems for ($($type,)*) {}

        #[allow(unused)]
        #[diagnostic::do_not_recommend]
        impl<$($type: Group),*> Group for ($($type,)*) {
            fn __members<B: Backend>(visit: &mut dyn FnMut(Member<B>)) {
                $($type::__members(visit);)*
            }
        }
    };
}

for_tuples_to_15!(impl_group);

/// A function of one to four `&Resource` to `bool`, for [`Schedule::add_if`](crate::Schedule::add_if).
/// `R` is the tuple of those resources. The trait is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a condition",
    label = "not a function of one to four `&Resource` to `bool`",
    note = "give each parameter its type, as in `|turn: &Turn| *turn == Turn::Player`"
)]
pub trait Condition<R>: Ask<R> + Send + 'static {}

pub trait Ask<R> {
    fn __ask<S: Store>(&mut self, store: &S, beside: &Resources) -> Result<bool, Error>;
}

macro_rules! impl_condition {
    ($($type:ident)*) => {
        impl<F: FnMut($(&$type),*) -> bool + Send + 'static, $($type: Resource),*> Condition<($($type,)*)> for F {}

        impl<F: FnMut($(&$type),*) -> bool, $($type: Resource),*> Ask<($($type,)*)> for F {
            #[inline]
            fn __ask<S: Store>(&mut self, store: &S, beside: &Resources) -> Result<bool, Error> {
                Ok(self($(world::resource::<S, $type>(store, beside)?),*))
            }
        }
    };
}

impl_condition!(A);
impl_condition!(A C);
impl_condition!(A C D);
impl_condition!(A C D E);
