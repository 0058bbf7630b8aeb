//! Observers. Each is an entity, whose system the world keeps while it lives.
//!
//! bevy leaves open the order of the observers of one event. Here it is that of their spawns.

mod dispatch;
mod registration;

use std::ops::{Deref, DerefMut};

pub(crate) use self::dispatch::{Observers, Route};
pub use self::registration::{IntoEntityObserver, IntoObserver, ObservedBy, Observer};
use super::{
    entity::Entity,
    event::{EventPattern, SetEntityEventTarget},
    system::SystemInput,
};

pub struct On<'w, 't, E: EventPattern> {
    event: &'w mut E::Event,
    route: &'t mut Route,
    observer: Entity,
}

impl<E: EventPattern> On<'_, '_, E> {
    pub fn event(&self) -> &E::Event {
        self.event
    }

    pub fn event_mut(&mut self) -> &mut E::Event {
        self.event
    }

    pub fn observer(&self) -> Entity {
        self.observer
    }
}

impl<E: EventPattern<Event: SetEntityEventTarget>> On<'_, '_, E> {
    pub fn original_event_target(&self) -> Entity {
        self.route.origin
    }

    pub fn propagate(&mut self, propagates: bool) {
        self.route.propagates = propagates;
    }

    pub fn get_propagate(&self) -> bool {
        self.route.propagates
    }
}

impl<E: EventPattern> Deref for On<'_, '_, E> {
    type Target = E::Event;

    fn deref(&self) -> &E::Event {
        self.event
    }
}

impl<E: EventPattern> DerefMut for On<'_, '_, E> {
    fn deref_mut(&mut self) -> &mut E::Event {
        self.event
    }
}

impl<E: EventPattern<Event: std::fmt::Debug>> std::fmt::Debug for On<'_, '_, E> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("On").field("event", &self.event).finish_non_exhaustive()
    }
}

impl<E: EventPattern> SystemInput for On<'_, '_, E> {
    type Param<'i> = On<'i, 'i, E>;
    type Inner<'i> = On<'i, 'i, E>;

    fn wrap(this: Self::Inner<'_>) -> Self::Param<'_> {
        this
    }
}
