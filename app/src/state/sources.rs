//! The states from which a sub-state or a computed one follows.

use super::state::{Deciding, EnterSchedules, ExitSchedules, State, StateTransitionEvent, States};
use crate::ecs::{message::MessageCursor, prelude::*, schedule::InternedSystemSet};

/// A state, an `Option` of one that need not exist, or a tuple of these.
pub trait StateSet: Sized {
    #[doc(hidden)]
    type Cursors: Default + Send + 'static;

    #[doc(hidden)]
    const IS_TUPLE: bool = false;

    /// The sets in which each decides, is left and is entered.
    #[doc(hidden)]
    fn sets() -> Vec<[InternedSystemSet; 3]>;

    /// Whether one has had a transition since the last call. Without `reads_all`, it stops at the first that has.
    #[doc(hidden)]
    fn has_changed(cursors: &mut Self::Cursors, world: &World, reads_all: bool) -> bool;

    /// `None` if one that has to exist does not.
    #[doc(hidden)]
    fn current(world: &World) -> Option<Self>;
}

macro_rules! impl_single {
    ($($type:ty: |$state:ident| $current:expr;)*) => {$(
        impl<S: States> StateSet for $type {
            type Cursors = MessageCursor<StateTransitionEvent<S>>;

            fn sets() -> Vec<[InternedSystemSet; 3]> {
                vec![[Deciding::<S>::default().intern(), ExitSchedules::<S>::default().intern(), EnterSchedules::<S>::default().intern()]]
            }

            fn has_changed(cursor: &mut Self::Cursors, world: &World, _: bool) -> bool {
                cursor.read(world.resource()).count() != 0
            }

            fn current(world: &World) -> Option<Self> {
                let $state = world.get_resource::<State<S>>().map(|state| state.0.clone());
                $current
            }
        }
    )*};
}

impl_single! {
    S: |state| state;
    Option<S>: |state| Some(state);
}

macro_rules! impl_tuple {
    () => {};
    ($($type:ident $_other:ident $value:ident,)+) => {
        impl<$($type: StateSet),+> StateSet for ($($type,)+) {
            type Cursors = Cursors<($($type::Cursors,)+)>;

            const IS_TUPLE: bool = true;

            fn sets() -> Vec<[InternedSystemSet; 3]> {
                [$($type::sets()),+].concat()
            }

            fn has_changed(Cursors(($($value,)+)): &mut Self::Cursors, world: &World, reads_all: bool) -> bool {
                let mut has_changed = false;
                $(has_changed |= (reads_all || !has_changed) && $type::has_changed($value, world, reads_all);)+
                has_changed
            }

            fn current(world: &World) -> Option<Self> {
                Some(($($type::current(world)?,)+))
            }
        }

        impl<$($type: Default),+> Default for Cursors<($($type,)+)> {
            fn default() -> Self {
                Self(($($type::default(),)+))
            }
        }
    };
}

/// Long tuples have no `Default` of their own.
#[doc(hidden)]
pub struct Cursors<T>(T);

for_tuples!(impl_tuple);
