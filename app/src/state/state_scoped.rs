//! Entities that go with a transition.

use super::state::{StateTransitionEvent, StateTransitionSystems as Phase, States, last_transition};
use crate::ecs::prelude::*;

#[derive(Component, Clone, Default)]
pub struct DespawnOnExit<S: States>(pub S);

#[derive(Component, Clone, Default)]
pub struct DespawnOnEnter<S: States>(pub S);

#[derive(Component)]
pub struct DespawnWhen<S: States> {
    pub state_transition_evaluator: Box<dyn Fn(&StateTransitionEvent<S>) -> bool + Send + Sync>,
}

impl<S: States> DespawnWhen<S> {
    pub fn new(goes: impl Fn(&StateTransitionEvent<S>) -> bool + Send + Sync + 'static) -> Self {
        Self { state_transition_evaluator: Box::new(goes) }
    }
}

pub(super) fn add_systems<S: States>(schedule: &mut Schedule) {
    schedule
        .add_systems(despawn_entities_on_exit_state::<S>.in_set(Phase::ExitSchedules))
        .add_systems(despawn_entities_on_enter_state::<S>.in_set(Phase::EnterSchedules))
        .add_systems(despawn_entities_when_state::<S>.in_set(Phase::TransitionSchedules));
}

pub(super) type Transitions<'w, 's, S> = MessageReader<'w, 's, StateTransitionEvent<S>>;

pub(super) fn latest<S: States>(transitions: Transitions<'_, '_, S>) -> Option<StateTransitionEvent<S>> {
    last_transition(transitions).filter(StateTransitionEvent::counts)
}

pub fn despawn_entities_on_exit_state<S: States>(
    transitions: Transitions<'_, '_, S>,
    mut commands: Commands<'_, '_>,
) {
    if let Some(exited) = latest(transitions).and_then(|it| it.exited) {
        commands.despawn_all_where::<&DespawnOnExit<S>, ()>(move |scope| scope.0 == exited);
    }
}

pub fn despawn_entities_on_enter_state<S: States>(
    transitions: Transitions<'_, '_, S>,
    mut commands: Commands<'_, '_>,
) {
    if let Some(entered) = latest(transitions).and_then(|it| it.entered) {
        commands.despawn_all_where::<&DespawnOnEnter<S>, ()>(move |scope| scope.0 == entered);
    }
}

pub fn despawn_entities_when_state<S: States>(
    transitions: Transitions<'_, '_, S>,
    scoped: Query<'_, '_, (Entity, &DespawnWhen<S>)>,
    mut commands: Commands<'_, '_>,
) {
    let Some(transition) = latest(transitions) else { return };
    for (entity, _) in scoped.iter().filter(|(_, when)| (when.state_transition_evaluator)(&transition)) {
        commands.entity(entity).try_despawn();
    }
}
