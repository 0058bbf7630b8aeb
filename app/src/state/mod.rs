pub mod app;
mod sources;
#[allow(clippy::module_inception, reason = "bevy has this path")]
pub mod state;
pub mod state_scoped;
pub mod state_scoped_events;
mod transitions;

pub mod prelude {
    pub use super::{
        app::AppExtStates,
        commands::CommandsStatesExt,
        condition::*,
        state::{
            ComputedStates, EnterSchedules, ExitSchedules, NextState, OnEnter, OnExit, OnTransition,
            PreviousState, State, StateSet, StateTransition, StateTransitionEvent, States, SubStates,
            TransitionSchedules, last_transition,
        },
        state_scoped::{DespawnOnEnter, DespawnOnExit, DespawnWhen},
        state_scoped_events::StateScopedMessagesAppExt,
    };
}

pub mod condition {
    use super::state::{State, States};
    use crate::ecs::prelude::*;

    pub fn state_exists<S: States>(state: Option<Res<'_, State<S>>>) -> bool {
        resource_exists(state)
    }

    pub fn in_state<S: States>(wanted: S) -> impl FnMut(Option<Res<'_, State<S>>>) -> bool + Clone {
        move |state| state.is_some_and(|state| *state == wanted)
    }

    pub fn state_changed<S: States>(state: Option<Res<'_, State<S>>>) -> bool {
        resource_exists_and_changed(state)
    }
}

pub mod commands {
    use super::state::{FreelyMutableState, NextState};
    use crate::ecs::system::Commands;

    pub trait CommandsStatesExt {
        fn set_state<S: FreelyMutableState>(&mut self, state: S);
        fn set_state_if_different<S: FreelyMutableState>(&mut self, state: S);
    }

    impl CommandsStatesExt for Commands<'_, '_> {
        fn set_state<S: FreelyMutableState>(&mut self, state: S) {
            self.push(|world| world.resource_mut::<NextState<S>>().set(state));
        }

        fn set_state_if_different<S: FreelyMutableState>(&mut self, state: S) {
            self.push(|world| world.resource_mut::<NextState<S>>().set_if_different(state));
        }
    }
}
