pub use polyecs_app_macros::{EntityEvent, Event};

use super::{
    component::{ComponentId, Components},
    entity::Entity,
    observer::Route,
    relationship::Relationship,
    world::World,
};

#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an event",
    note = "add `#[derive(Event)]` or `#[derive(EntityEvent)]` to it"
)]
pub trait Event: Sized + Send + Sync + 'static {
    /// Takes it to its observers.
    #[doc(hidden)]
    fn deliver(&mut self, world: &mut World) {
        world.notify(self, None, &[], &mut Route::to(Entity::PLACEHOLDER));
    }
}

pub trait EntityEvent: Event {
    fn event_target(&self) -> Entity;

    #[doc(hidden)]
    fn deliver_to_target(&mut self, world: &mut World) {
        let target = self.event_target();
        world.notify(self, Some(target), &[], &mut Route::to(target));
    }
}

/// An event with `#[entity_event(propagate)]`.
pub trait SetEntityEventTarget: EntityEvent {
    fn set_event_target(&mut self, entity: Entity);

    #[doc(hidden)]
    fn deliver_along<T: Traversal>(&mut self, world: &mut World, propagates: bool) {
        let mut target = self.event_target();
        let mut route = Route { origin: target, propagates };
        loop {
            world.notify(self, Some(target), &[], &mut route);
            let Some(next) = T::next(world, target).filter(|_| route.propagates) else { return };
            target = next;
            self.set_event_target(target);
        }
    }
}

/// The way along which an event propagates: `&R` of a relationship.
pub trait Traversal {
    #[doc(hidden)]
    fn next(world: &World, from: Entity) -> Option<Entity>;
}

impl<R: Relationship> Traversal for &R {
    fn next(world: &World, from: Entity) -> Option<Entity> {
        world.get::<R>(from).map(R::get)
    }
}

/// An event, or a moment in the life of some components, such as `Add<Health>`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an event",
    note = "add `#[derive(Event)]` or `#[derive(EntityEvent)]` to it"
)]
pub trait EventPattern: Send + Sync + 'static {
    type Event: Event;

    #[doc(hidden)]
    fn components(_: &mut Components, _ids: &mut Vec<ComponentId>) {}
}

impl<E: Event> EventPattern for E {
    type Event = Self;
}
