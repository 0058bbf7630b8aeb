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

/// A function of one to four `&Resource` or `Option<&Resource>` to `bool`, for
/// [`Schedule::add_if`](crate::Schedule::add_if). `R` is the tuple of those resources, or `Option`s. The trait is sealed.
///
/// ```
/// # use polyecs::prelude::*;
/// # #[derive(Resource)] struct Level(u32);
/// # #[system] fn advance(#[resource] level: &mut Level) { level.0 += 1 }
/// # polyecs::for_each_backend!(B => {
/// let mut schedule = Schedule::<B>::new();
/// schedule.add_if(|level: Option<&Level>| level.is_some(), AdvanceSystem);
/// assert_eq!(schedule.run(&mut World::new()), Ok(()));
/// # });
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a condition",
    label = "not a function of one to four `&Resource` or `Option<&Resource>` to `bool`",
    note = "give each parameter its type, as in `|turn: &Turn| *turn == Turn::Player`"
)]
pub trait Condition<R>: Ask<R> + Send + 'static {}

#[diagnostic::on_unimplemented(message = "`{Self}` is not a condition")]
pub trait Ask<R> {
    fn __ask<S: Store>(&mut self, store: &S, beside: &Resources) -> Result<bool, Error>;
}

fn optional<R>(found: Result<R, Error>) -> Result<Option<R>, Error> {
    match found {
        Err(Error::MissingResource { .. }) => Ok(None),
        found => found.map(Some),
    }
}

/// It goes through each way to take each resource.
macro_rules! impl_condition {
    ([$($type:ident $marker:ty, $taken:ty, $convert:path;)*]) => {
        #[diagnostic::do_not_recommend]
        impl<F: FnMut($($taken),*) -> bool + Send + 'static, $($type: Resource),*> Condition<($($marker,)*)> for F {}

        #[diagnostic::do_not_recommend]
        impl<F: FnMut($($taken),*) -> bool, $($type: Resource),*> Ask<($($marker,)*)> for F {
            #[inline]
            fn __ask<S: Store>(&mut self, store: &S, beside: &Resources) -> Result<bool, Error> {
                Ok(self($($convert(world::resource::<S, $type>(store, beside))?),*))
            }
        }
    };
    ([$($done:tt)*] $next:ident $($rest:ident)*) => {
        impl_condition!([$($done)* $next $next, &$next, std::convert::identity;] $($rest)*);
        impl_condition!([$($done)* $next Option<$next>, Option<&$next>, optional;] $($rest)*);
    };
}

impl_condition!([] A);
impl_condition!([] A C);
impl_condition!([] A C D);
impl_condition!([] A C D E);
