//! The components through which an observer comes and goes.

use std::{any::TypeId, mem};

use super::{
    On,
    dispatch::{Listener, Topic},
};
use crate::ecs::{
    component::Component,
    entity::Entity,
    error::ErrorHandler,
    event::{EntityEvent, EventPattern},
    lifecycle::{HookContext, Moment},
    schedule::{IntoScheduleConfigs, Node, Rule, SystemCondition},
    system::{BoxedSystem, IntoSystem},
    world::{DeferredWorld, EntityWorldMut, World},
};

#[derive(Component)]
#[component(on_add, on_remove)]
pub struct Observer {
    event: TypeId,
    /// `None` once it has moved into the world.
    listener: Option<Box<Listener>>,
    watched: Vec<Entity>,
    /// How many of those have gone.
    lost: usize,
    /// Its place in the world, and its topics there.
    listed: Option<(usize, Vec<Topic>)>,
}

type ObserverSystem<E> = BoxedSystem<On<'static, 'static, E>>;

impl Observer {
    pub fn new<E: EventPattern, M>(system: impl IntoScheduleConfigs<ObserverSystem<E>, M>) -> Self {
        let configs = system.into_configs();
        let Node::One(system) = configs.node else { unreachable!("observers form no tuples") };
        let conditions = configs
            .rules
            .into_iter()
            .filter_map(|rule| if let Rule::If(it) = rule { Some(it) } else { None });
        let listener = Listener {
            entity: Entity::PLACEHOLDER,
            reaction: Box::new(system),
            conditions: conditions.collect(),
            error_handler: None,
        };
        Self {
            event: TypeId::of::<E::Event>(),
            listener: Some(Box::new(listener)),
            watched: Vec::new(),
            lost: 0,
            listed: None,
        }
    }

    pub fn with_entity(self, entity: Entity) -> Self {
        self.with_entities([entity])
    }

    pub fn with_entities(mut self, entities: impl IntoIterator<Item = Entity>) -> Self {
        self.watch_entities(entities);
        self
    }

    pub fn watch_entity(&mut self, entity: Entity) {
        self.watched.push(entity);
    }

    pub fn watch_entities(&mut self, entities: impl IntoIterator<Item = Entity>) {
        self.watched.extend(entities);
    }

    pub fn with_error_handler(mut self, handler: ErrorHandler) -> Self {
        self.listener.iter_mut().for_each(|it| it.error_handler = Some(handler));
        self
    }

    pub fn run_if<M>(mut self, condition: impl SystemCondition<M>) -> Self {
        if let Some(listener) = &mut self.listener {
            listener.conditions.push(Box::new(IntoSystem::into_system(condition)));
        }
        self
    }

    fn on_add(mut world: DeferredWorld<'_>, HookContext { entity, .. }: HookContext) {
        world.commands().push(move |world| _ = Self::enlist(world, entity));
    }

    fn enlist(world: &mut World, entity: Entity) -> Option<()> {
        let observer = world.get_mut::<Self>(entity)?.into_inner();
        let (mut listener, event, watched) =
            (observer.listener.take()?, observer.event, observer.watched.clone());
        listener.entity = entity;
        let components = listener.reaction.initialize(world);
        listener.conditions.iter_mut().for_each(|condition| _ = condition.initialize(world));

        for target in &watched {
            let mut target = world.entity_mut(*target);
            match target.get_mut::<ObservedBy>() {
                Some(mut observers) => observers.0.push(entity),
                None => _ = target.insert(ObservedBy(vec![entity])),
            }
        }
        let entities = each_or_any(&watched);
        let topics = each_or_any(&components)
            .into_iter()
            .flat_map(|id| entities.iter().map(move |entity| (event, id, *entity)));
        let topics: Vec<_> = topics.collect();
        world.get::<Self>(entity)?;
        count(world, &topics, 1);
        let place = world.observers.add(listener, &topics);
        world.get_mut::<Self>(entity)?.listed = Some((place, topics));
        Some(())
    }

    fn on_remove(mut world: DeferredWorld<'_>, HookContext { entity, .. }: HookContext) {
        let Some(observer) = world.get_mut::<Self>(entity).map(|it| it.into_inner()) else { return };
        let (Some((place, topics)), watched) = (observer.listed.take(), mem::take(&mut observer.watched))
        else {
            return;
        };
        world.commands().push(move |world| {
            for target in watched {
                let Some(mut observers) = world.get_mut::<ObservedBy>(target) else { continue };
                observers.0.retain(|other| *other != entity);
                if observers.0.is_empty() {
                    world.entity_mut(target).remove::<ObservedBy>();
                }
            }
            count(world, &topics, -1);
            world.observers.remove(place, &topics);
        });
    }
}

fn each_or_any<T: Copy>(limits: &[T]) -> Vec<Option<T>> {
    if limits.is_empty() { vec![None] } else { limits.iter().copied().map(Some).collect() }
}

/// Keeps the numbers by which an edit knows at once that nobody observes it.
fn count(world: &mut World, topics: &[Topic], step: i32) {
    for (event, component, _) in topics {
        if let Some((moment, id)) = Moment::of_event(*event).zip(*component) {
            let count = &mut world.records.components.known[id.index()].observers[moment as usize];
            *count = count.wrapping_add_signed(step);
        }
    }
}

/// An observer goes with the last of the entities that it watches.
#[derive(Component, Debug, Default)]
#[component(on_remove)]
pub struct ObservedBy(Vec<Entity>);

impl ObservedBy {
    pub fn get(&self) -> &[Entity] {
        &self.0
    }

    fn on_remove(mut world: DeferredWorld<'_>, HookContext { entity, .. }: HookContext) {
        for watcher in world.get_mut::<Self>(entity).map(|mut it| mem::take(&mut it.0)).unwrap_or_default() {
            let Some(mut observer) = world.get_mut::<Observer>(watcher) else { continue };
            observer.lost += 1;
            if observer.lost == observer.watched.len() {
                world.commands().entity(watcher).try_despawn();
            }
        }
    }
}

pub trait IntoObserver<Marker> {
    fn into_observer(self) -> Observer;
}

impl IntoObserver<()> for Observer {
    fn into_observer(self) -> Self {
        self
    }
}

impl<E: EventPattern, M, S: IntoScheduleConfigs<ObserverSystem<E>, M>> IntoObserver<(E, M)> for S {
    fn into_observer(self) -> Observer {
        Observer::new(self)
    }
}

pub trait IntoEntityObserver<Marker> {
    fn into_observer_for_entity(self, entity: Entity) -> Observer;
}

impl<E: EventPattern<Event: EntityEvent>, M, S: IntoScheduleConfigs<ObserverSystem<E>, M>>
    IntoEntityObserver<(E, M)> for S
{
    fn into_observer_for_entity(self, entity: Entity) -> Observer {
        Observer::new(self).with_entity(entity)
    }
}

impl World {
    pub fn add_observer<M>(&mut self, observer: impl IntoObserver<M>) -> EntityWorldMut<'_> {
        self.spawn(observer.into_observer())
    }
}
