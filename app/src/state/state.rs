use std::{fmt::Debug, hash::Hash, marker::PhantomData};

use bevy_derive::Deref;
pub use polyecs_app_macros::{States, SubStates};

pub use super::sources::StateSet;
use crate::ecs::{prelude::*, schedule::ScheduleLabel};

#[diagnostic::on_unimplemented(message = "`{Self}` is not a state", note = "add `#[derive(States)]` to it")]
pub trait States: Clone + Eq + Hash + Debug + Send + Sync + 'static {}

#[diagnostic::on_unimplemented(message = "`{Self}` is not a state that can be set")]
pub trait FreelyMutableState: States {}

pub trait SubStates: FreelyMutableState {
    type SourceStates: StateSet;

    fn should_exist(sources: Self::SourceStates) -> Option<Self>;
}

pub trait ComputedStates: Clone + Eq + Hash + Debug + Send + Sync + 'static {
    type SourceStates: StateSet;

    const ALLOW_SAME_STATE_TRANSITIONS: bool = true;

    fn compute(sources: Self::SourceStates) -> Option<Self>;
}

impl<S: ComputedStates> States for S {}

#[derive(Resource, Deref, Debug)]
pub struct State<S: States>(pub(super) S);

impl<S: States> State<S> {
    pub fn new(state: S) -> Self {
        Self(state)
    }

    pub fn get(&self) -> &S {
        &self.0
    }
}

impl<S: States + FromWorld> FromWorld for State<S> {
    fn from_world(world: &mut World) -> Self {
        Self(S::from_world(world))
    }
}

impl<S: States> PartialEq<S> for State<S> {
    fn eq(&self, other: &S) -> bool {
        self.0 == *other
    }
}

#[derive(Resource, Deref, Clone, Debug, PartialEq, Eq)]
pub struct PreviousState<S: States>(pub(super) S);

impl<S: States> PreviousState<S> {
    pub fn get(&self) -> &S {
        &self.0
    }
}

#[derive(Resource, Clone, Debug, Default)]
pub enum NextState<S: FreelyMutableState> {
    #[default]
    Unchanged,
    Pending(S),
    PendingIfDifferent(S),
}

impl<S: FreelyMutableState> NextState<S> {
    pub fn set(&mut self, state: S) {
        *self = Self::Pending(state);
    }

    /// It does not weaken a `set` of the same state.
    pub fn set_if_different(&mut self, state: S) {
        match self {
            Self::Pending(pending) if *pending == state => {}
            _ => *self = Self::PendingIfDifferent(state),
        }
    }

    pub fn reset(&mut self) {
        *self = Self::Unchanged;
    }
}

#[derive(ScheduleLabel, Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct OnEnter<S: States>(pub S);

#[derive(ScheduleLabel, Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct OnExit<S: States>(pub S);

#[derive(ScheduleLabel, Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct OnTransition<S: States> {
    pub exited: S,
    pub entered: S,
}

#[derive(ScheduleLabel, Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct StateTransition;

#[derive(Message, Clone, Copy, Debug, PartialEq, Eq)]
pub struct StateTransitionEvent<S: States> {
    pub exited: Option<S>,
    pub entered: Option<S>,
    pub allow_same_state_transitions: bool,
}

impl<S: States> StateTransitionEvent<S> {
    /// Whether something is left and entered by it.
    pub(super) fn counts(&self) -> bool {
        self.allow_same_state_transitions || self.exited != self.entered
    }
}

pub fn last_transition<S: States>(
    mut transitions: MessageReader<'_, '_, StateTransitionEvent<S>>,
) -> Option<StateTransitionEvent<S>> {
    transitions.read().last().cloned()
}

#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub enum StateTransitionSystems {
    DependentTransitions,
    ExitSchedules,
    TransitionSchedules,
    EnterSchedules,
}

macro_rules! sets {
    ($($visibility:vis $name:ident),*) => {$(
        #[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
        $visibility struct $name<S: States>(PhantomData<S>);

        impl<S: States> Default for $name<S> {
            fn default() -> Self {
                Self(PhantomData)
            }
        }
    )*};
}

sets!(pub(super) Deciding, pub ExitSchedules, pub TransitionSchedules, pub EnterSchedules);
