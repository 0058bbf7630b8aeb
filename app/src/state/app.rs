use std::any::type_name;

use super::{
    state::{
        ComputedStates, FreelyMutableState, NextState, State, StateSet, StateTransition,
        StateTransitionEvent,
        StateTransitionSystems::{DependentTransitions, EnterSchedules, ExitSchedules, TransitionSchedules},
        States, SubStates,
    },
    transitions,
};
use crate::{
    app::{App, MainScheduleOrder, Plugin, PreStartup, PreUpdate},
    ecs::{
        prelude::*,
        schedule::{InternedSystemSet, ScheduleConfigs},
        system::ScheduleSystem,
    },
};

#[derive(Default)]
pub struct StatesPlugin;

impl Plugin for StatesPlugin {
    fn build(&self, app: &mut App) {
        let mut order = app.world_mut().resource_mut::<MainScheduleOrder>();
        order.insert_after(PreUpdate, StateTransition);
        order.insert_startup_before(PreStartup, StateTransition);
        app.configure_sets(
            StateTransition,
            (DependentTransitions, ExitSchedules, TransitionSchedules, EnterSchedules).chain(),
        );
    }
}

pub trait AppExtStates {
    fn init_state<S: FreelyMutableState + FromWorld>(&mut self) -> &mut Self;
    fn insert_state<S: FreelyMutableState>(&mut self, state: S) -> &mut Self;
    fn add_sub_state<S: SubStates>(&mut self) -> &mut Self;
    fn add_computed_state<S: ComputedStates>(&mut self) -> &mut Self;
}

impl AppExtStates for App {
    fn init_state<S: FreelyMutableState + FromWorld>(&mut self) -> &mut Self {
        if self.world().contains_resource::<State<S>>() {
            return already_there::<S>(self);
        }
        let state = S::from_world(self.world_mut());
        self.insert_state(state)
    }

    fn insert_state<S: FreelyMutableState>(&mut self, state: S) -> &mut Self {
        let is_new = !self.world().contains_resource::<State<S>>();
        self.insert_resource(State::new(state));
        if is_new {
            self.init_resource::<NextState<S>>();
            return install::<S>(self, transitions::decide_freely::<S>.into_configs(), Vec::new(), true);
        }
        self.world_mut().resource_mut::<Messages<StateTransitionEvent<S>>>().clear();
        announce::<S>(self, true)
    }

    fn add_sub_state<S: SubStates>(&mut self) -> &mut Self {
        let decide = transitions::consult_for_sub_state::<S>.pipe(transitions::decide_sub_state::<S>);
        install_once::<S>(
            self.init_resource::<NextState<S>>(),
            decide.into_configs(),
            S::SourceStates::sets(),
            true,
        )
    }

    fn add_computed_state<S: ComputedStates>(&mut self) -> &mut Self {
        let decide = transitions::compute::<S>.pipe(transitions::decide_computed::<S>);
        install_once::<S>(
            self,
            decide.into_configs(),
            S::SourceStates::sets(),
            S::ALLOW_SAME_STATE_TRANSITIONS,
        )
    }
}

type Decide = ScheduleConfigs<ScheduleSystem>;

fn already_there<S>(app: &mut App) -> &mut App {
    bevy_log::warn!("the app has the state `{}` already", type_name::<S>());
    app
}

fn install_once<S: States>(
    app: &mut App,
    decide: Decide,
    sources: Vec<[InternedSystemSet; 3]>,
    allows_same: bool,
) -> &mut App {
    match app.world().contains_resource::<Messages<StateTransitionEvent<S>>>() {
        true => already_there::<S>(app),
        false => install::<S>(app, decide, sources, allows_same),
    }
}

fn install<S: States>(
    app: &mut App,
    decide: Decide,
    sources: Vec<[InternedSystemSet; 3]>,
    allows_same: bool,
) -> &mut App {
    let Some(schedule) = app.add_message::<StateTransitionEvent<S>>().get_schedule_mut(StateTransition)
    else {
        panic!("the state `{}` needs `StatesPlugin`; add that first", type_name::<S>())
    };
    transitions::add_systems::<S>(schedule, decide, sources);
    announce::<S>(app, allows_same)
}

/// The first state is entered as any other.
fn announce<S: States>(app: &mut App, allow_same_state_transitions: bool) -> &mut App {
    let entered = app.world().get_resource::<State<S>>().map(|state| state.get().clone());
    app.world_mut().write_message(StateTransitionEvent {
        exited: None,
        entered,
        allow_same_state_transitions,
    });
    app
}
