//! Finds the observers of an event, and runs them.

use std::any::{Any, TypeId};

use bevy_ecs::change_detection::Tick;
use bevy_utils::DebugName;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::On;
use crate::ecs::{
    component::ComponentId,
    entity::Entity,
    error::{ErrorContext, ErrorHandler},
    event::{Event, EventPattern},
    schedule::BoxedCondition,
    system::{BoxedSystem, RunSystemError, pass_commands},
    world::World,
};

/// How far an event has come.
pub(crate) struct Route {
    pub(crate) origin: Entity,
    pub(crate) propagates: bool,
}

impl Route {
    pub(crate) fn to(origin: Entity) -> Self {
        Self { origin, propagates: false }
    }
}

/// An observer's system, whatever its event.
pub(super) trait Reaction: Send + Sync {
    fn name(&self) -> &'static str;
    /// Gives the components that its event names.
    fn initialize(&mut self, world: &mut World) -> Vec<ComponentId>;
    fn react(
        &mut self,
        event: &mut dyn Any,
        route: &mut Route,
        observer: Entity,
        world: &mut World,
    ) -> Result<(), RunSystemError>;
    fn pass_commands(&mut self, world: &mut World);
}

impl<E: EventPattern> Reaction for BoxedSystem<On<'static, 'static, E>> {
    fn name(&self) -> &'static str {
        (**self).name()
    }

    fn initialize(&mut self, world: &mut World) -> Vec<ComponentId> {
        let mut ids = Vec::new();
        world.register(|components| E::components(components, &mut ids));
        let is_exclusive = (**self).initialize(world).is_exclusive;
        assert!(
            !is_exclusive,
            "the observer `{}` cannot take `&mut World`; take `DeferredWorld` or `Commands`",
            (**self).name()
        );
        ids
    }

    fn react(
        &mut self,
        event: &mut dyn Any,
        route: &mut Route,
        observer: Entity,
        world: &mut World,
    ) -> Result<(), RunSystemError> {
        let event = event.downcast_mut().expect("it is listed under its event");
        (**self).run_without_applying_deferred(On { event, route, observer }, world)
    }

    fn pass_commands(&mut self, world: &mut World) {
        pass_commands(&mut **self, world);
    }
}

pub(super) struct Listener {
    pub(super) entity: Entity,
    pub(super) reaction: Box<dyn Reaction>,
    pub(super) conditions: Vec<BoxedCondition>,
    pub(super) error_handler: Option<ErrorHandler>,
}

/// An event's type, with the component and the entity that an observer is limited to.
pub(super) type Topic = (TypeId, Option<ComponentId>, Option<Entity>);

#[derive(Default)]
pub(crate) struct Observers {
    /// A place is empty while its observer runs, and after that has gone.
    listeners: Vec<Option<Box<Listener>>>,
    free: Vec<usize>,
    by_topic: FxHashMap<Topic, SmallVec<[usize; 2]>>,
}

impl Observers {
    /// Gives its place.
    pub(super) fn add(&mut self, listener: Box<Listener>, topics: &[Topic]) -> usize {
        let place = self.free.pop().unwrap_or_else(|| {
            self.listeners.push(None);
            self.listeners.len() - 1
        });
        self.listeners[place] = Some(listener);
        topics.iter().for_each(|topic| self.by_topic.entry(*topic).or_default().push(place));
        place
    }

    pub(super) fn remove(&mut self, place: usize, topics: &[Topic]) {
        self.listeners[place] = None;
        self.free.push(place);
        for topic in topics {
            if let Some(places) = self.by_topic.get_mut(topic) {
                places.retain(|other| *other != place);
                if places.is_empty() {
                    self.by_topic.remove(topic);
                }
            }
        }
    }

    /// Each once: for each component those of every entity, and then those of the target.
    fn of(&self, event: TypeId, target: Option<Entity>, components: &[ComponentId]) -> SmallVec<[usize; 8]> {
        let mut found = SmallVec::new();
        let mut add = |component| {
            let earlier = found.len();
            for entity in [None].into_iter().chain(target.map(Some)) {
                for place in self.by_topic.get(&(event, component, entity)).into_iter().flatten() {
                    if !found[..earlier].contains(place) && found.last() != Some(place) {
                        found.push(*place);
                    }
                }
            }
        };
        match components {
            [] => add(None),
            _ => components.iter().copied().map(Some).for_each(add),
        }
        found
    }
}

impl World {
    /// The observers' commands wait for the next flush, as in bevy.
    pub fn trigger(&mut self, mut event: impl Event) {
        event.deliver(self);
    }

    pub fn trigger_ref(&mut self, event: &mut impl Event) {
        event.deliver(self);
    }

    pub(crate) fn notify(
        &mut self,
        event: &mut dyn Any,
        target: Option<Entity>,
        components: &[ComponentId],
        route: &mut Route,
    ) {
        for place in self.observers.of((*event).type_id(), target, components) {
            let Some(mut listener) = self.observers.listeners[place].take() else { continue };
            let outcome = self.guard(|world| world.run_listener(&mut listener, event, route));
            self.observers.listeners[place] = Some(listener);
            if let Some(payload) = outcome.err().and_then(|mut panic| panic.take_payload()) {
                std::panic::resume_unwind(payload);
            }
        }
    }

    fn run_listener(&mut self, listener: &mut Listener, event: &mut dyn Any, route: &mut Route) {
        let Listener { entity, reaction, conditions, error_handler } = listener;
        // All are asked. One that cannot run says no, and nobody hears of that.
        let ask = |all, condition: &mut BoxedCondition| {
            all & condition.run_without_applying_deferred((), self).unwrap_or(false)
        };
        if !conditions.iter_mut().fold(true, ask) {
            return;
        }
        if let Err(RunSystemError::Failed(error)) = reaction.react(event, route, *entity, self) {
            let context =
                ErrorContext::Observer { name: DebugName::borrowed(reaction.name()), last_run: Tick::new(0) };
            error_handler.unwrap_or_else(|| self.fallback_error_handler())(error, context);
        }
        reaction.pass_commands(self);
    }
}
