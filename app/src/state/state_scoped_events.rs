//! Messages that go with a transition.

use super::{
    state::{OnEnter, OnExit, States},
    state_scoped::{Transitions, latest},
};
use crate::{app::App, ecs::prelude::*};

pub trait StateScopedMessagesAppExt {
    fn clear_messages_on_exit<M: Message>(&mut self, state: impl States) -> &mut Self;
    fn clear_messages_on_enter<M: Message>(&mut self, state: impl States) -> &mut Self;
}

impl StateScopedMessagesAppExt for App {
    fn clear_messages_on_exit<M: Message>(&mut self, state: impl States) -> &mut Self {
        let clear = clear_messages::<M, _>(&state);
        self.add_systems(OnExit(state), clear)
    }

    fn clear_messages_on_enter<M: Message>(&mut self, state: impl States) -> &mut Self {
        let clear = clear_messages::<M, _>(&state);
        self.add_systems(OnEnter(state), clear)
    }
}

/// The argument only names the type of the state.
fn clear_messages<M: Message, S: States>(_: &S) -> fn(Transitions<'_, '_, S>, Commands<'_, '_>) {
    |transitions, mut commands| {
        if latest(transitions).is_some() {
            commands.push(|world| _ = world.get_resource_mut::<Messages<M>>().map(|mut all| all.clear()));
        }
    }
}
