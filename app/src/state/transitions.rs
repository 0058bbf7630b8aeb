//! The systems of `StateTransition`. Every state decides first, sources before those that follow from them. Then all are
//! left, the dependent first, and then all are entered.

use std::mem;

use super::{
    state::{
        ComputedStates, Deciding, EnterSchedules, ExitSchedules, FreelyMutableState, NextState, OnEnter,
        OnExit, OnTransition, PreviousState, State, StateSet, StateTransitionEvent,
        StateTransitionSystems as Phase, States, SubStates, TransitionSchedules,
    },
    state_scoped,
};
use crate::ecs::{
    message::MessageCursor,
    prelude::*,
    schedule::{InternedSystemSet, ScheduleConfigs},
    system::{ScheduleSystem, SystemParam},
};

/// What a state is to be, and whether staying the same counts as leaving and entering.
type Decision<S> = (Option<S>, bool);

pub(super) fn add_systems<S: States>(
    schedule: &mut Schedule,
    decide: ScheduleConfigs<ScheduleSystem>,
    sources: Vec<[InternedSystemSet; 3]>,
) {
    let mut deciding = Deciding::<S>::default().in_set(Phase::DependentTransitions);
    let mut leaving = ExitSchedules::<S>::default().in_set(Phase::ExitSchedules);
    let mut entering = EnterSchedules::<S>::default().in_set(Phase::EnterSchedules);
    for [decided, left, entered] in sources {
        (deciding, leaving, entering) =
            (deciding.after(decided), leaving.before(left), entering.after(entered));
    }
    let between = TransitionSchedules::<S>::default().in_set(Phase::TransitionSchedules);
    schedule
        .configure_sets((deciding, leaving, between, entering))
        .add_systems(decide.in_set(Deciding::<S>::default()))
        .add_systems(leave::<S>.in_set(ExitSchedules::<S>::default()))
        .add_systems(pass::<S>.in_set(TransitionSchedules::<S>::default()))
        .add_systems(enter::<S>.in_set(EnterSchedules::<S>::default()));
    state_scoped::add_systems::<S>(schedule);
}

#[derive(SystemParam)]
pub(super) struct Switch<'w, 's, S: States> {
    state: Option<ResMut<'w, State<S>>>,
    previous: Option<ResMut<'w, PreviousState<S>>>,
    transitions: MessageWriter<'w, StateTransitionEvent<S>>,
    commands: Commands<'w, 's>,
}

impl<S: States> Switch<'_, '_, S> {
    fn to(mut self, (entered, allow_same_state_transitions): Decision<S>) {
        let exited = self.state.as_ref().map(|state| state.0.clone());
        match (&mut self.state, &entered) {
            (None, None) => return,
            (None, Some(entered)) => self.commands.insert_resource(State(entered.clone())),
            (Some(_), None) => self.commands.remove_resource::<State<S>>(),
            (Some(state), Some(entered)) if state.0 != *entered => state.0 = entered.clone(),
            (Some(_), Some(_)) => {}
        }
        match (&mut self.previous, exited.clone()) {
            (None, None) => {}
            (None, Some(exited)) => self.commands.insert_resource(PreviousState(exited)),
            (Some(_), None) => self.commands.remove_resource::<PreviousState<S>>(),
            (Some(previous), Some(exited)) => previous.0 = exited,
        }
        self.transitions.write(StateTransitionEvent { exited, entered, allow_same_state_transitions });
    }
}

/// What has been asked for. The resource counts as changed only if there is something.
fn take_request<S: FreelyMutableState>(next: Option<ResMut<'_, NextState<S>>>) -> Option<(S, bool)> {
    let mut next = next.filter(|next| !matches!(**next, NextState::Unchanged))?;
    match mem::take(&mut *next) {
        NextState::Pending(state) => Some((state, true)),
        NextState::PendingIfDifferent(state) => Some((state, false)),
        NextState::Unchanged => None,
    }
}

pub(super) fn decide_freely<S: FreelyMutableState>(
    next: Option<ResMut<'_, NextState<S>>>,
    switch: Switch<'_, '_, S>,
) {
    if let Some((state, allows_same)) = take_request(next).filter(|_| switch.state.is_some()) {
        switch.to((Some(state), allows_same));
    }
}

type Cursors<'s, S> = Local<'s, <S as StateSet>::Cursors>;

/// The outer `None` is for sources that have had no transition.
pub(super) fn consult_for_sub_state<S: SubStates>(
    world: &World,
    mut cursors: Cursors<'_, S::SourceStates>,
) -> Option<Option<S>> {
    S::SourceStates::has_changed(&mut cursors, world, false)
        .then(|| S::SourceStates::current(world).and_then(S::should_exist))
}

pub(super) fn decide_sub_state<S: SubStates>(
    In(first): In<Option<Option<S>>>,
    next: Option<ResMut<'_, NextState<S>>>,
    switch: Switch<'_, '_, S>,
) {
    let (asked, allows_same) =
        take_request(next).map_or((None, false), |(state, allows)| (Some(state), allows));
    if first.is_some() || asked.is_some() {
        let current = switch.state.as_ref().map(|state| state.0.clone());
        let first = first.unwrap_or_else(|| current.clone());
        switch.to((first.map(|first| asked.or(current).unwrap_or(first)), allows_same));
    }
}

/// As [`consult_for_sub_state`].
pub(super) fn compute<S: ComputedStates>(
    world: &World,
    mut cursors: Cursors<'_, S::SourceStates>,
) -> Option<Option<S>> {
    S::SourceStates::has_changed(&mut cursors, world, true)
        .then(|| S::SourceStates::current(world).and_then(S::compute))
}

/// As in bevy, a state that is computed from a tuple never enters itself again.
pub(super) fn decide_computed<S: ComputedStates>(
    In(computed): In<Option<Option<S>>>,
    switch: Switch<'_, '_, S>,
) {
    if let Some(state) = computed {
        switch.to((state, S::ALLOW_SAME_STATE_TRANSITIONS && !S::SourceStates::IS_TUPLE));
    }
}

type Cursor<'s, S> = Local<'s, MessageCursor<StateTransitionEvent<S>>>;

fn latest<S: States>(world: &World, mut cursor: Cursor<'_, S>) -> Option<StateTransitionEvent<S>> {
    cursor.read(world.resource()).last().cloned()
}

fn leave<S: States>(world: &mut World, cursor: Cursor<'_, S>) {
    if let Some(exited) = latest(world, cursor).filter(StateTransitionEvent::counts).and_then(|it| it.exited)
    {
        _ = world.try_run_schedule(OnExit(exited));
    }
}

fn pass<S: States>(world: &mut World, cursor: Cursor<'_, S>) {
    if let Some((exited, entered)) = latest(world, cursor).and_then(|it| it.exited.zip(it.entered)) {
        _ = world.try_run_schedule(OnTransition { exited, entered });
    }
}

fn enter<S: States>(world: &mut World, cursor: Cursor<'_, S>) {
    if let Some(entered) =
        latest(world, cursor).filter(StateTransitionEvent::counts).and_then(|it| it.entered)
    {
        _ = world.try_run_schedule(OnEnter(entered));
    }
}
