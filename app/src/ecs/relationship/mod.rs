//! Pairs of components that hooks keep in step: one that points to an entity, and that entity's list of all that do.

mod methods;
mod queries;

use std::{any::type_name, iter, option, slice};

pub use self::methods::{RelatedSpawner, RelatedSpawnerCommands};
use super::{
    component::{Component, Mutable},
    entity::{Entity, EntityHashSet},
    lifecycle::HookContext,
    world::{DeferredWorld, World},
};

pub trait Relationship: Component {
    type RelationshipTarget: RelationshipTarget<Relationship = Self>;

    const ALLOW_SELF_REFERENTIAL: bool = false;

    fn get(&self) -> Entity;
    fn from(entity: Entity) -> Self;
    fn set_risky(&mut self, entity: Entity);

    fn on_insert(mut world: DeferredWorld<'_>, HookContext { entity, .. }: HookContext) {
        let Some(target) = world.get::<Self>(entity).map(Self::get) else { return };
        let displaced = world
            .get::<Self::RelationshipTarget>(target)
            .and_then(|it| it.collection().source_to_remove_before_add());
        let mut commands = world.commands();
        if target == entity && !Self::ALLOW_SELF_REFERENTIAL || commands.get_entity(target).is_err() {
            bevy_log::warn!(
                "the `{}` of {entity} points to itself or to no entity, and is removed",
                type_name::<Self>()
            );
            commands.entity(entity).remove::<Self>();
            return;
        }
        if let Some(displaced) = displaced {
            commands.entity(displaced).try_remove::<Self>();
        }
        // Two commands, as a target that dies meanwhile gives two errors in bevy.
        let enlist = move |sources: &mut Self::RelationshipTarget| sources.collection_mut_risky().add(entity);
        let first = move || {
            let mut sources = Self::RelationshipTarget::with_capacity(1);
            enlist(&mut sources);
            sources
        };
        commands
            .entity(target)
            .entry()
            .and_modify(move |mut sources| enlist(&mut sources))
            .or_insert_with(first);
    }

    fn on_discard(mut world: DeferredWorld<'_>, HookContext { entity, .. }: HookContext) {
        let Some(target) = world.get::<Self>(entity).map(Self::get) else { return };
        let Some(mut sources) = world.get_mut::<Self::RelationshipTarget>(target) else { return };
        sources.collection_mut_risky().remove(entity);
        if sources.is_empty() {
            world.commands().entity(target).plain(remove_if_empty::<Self::RelationshipTarget>);
        }
    }
}

/// Another source may have come meanwhile.
fn remove_if_empty<T: RelationshipTarget>(world: &mut World, target: Entity) {
    if world.get::<T>(target).is_some_and(T::is_empty) {
        world.entity_mut(target).remove::<T>();
    }
}

pub type SourceIter<'a, T> =
    <<T as RelationshipTarget>::Collection as RelationshipSourceCollection>::SourceIter<'a>;

pub trait RelationshipTarget: Component<Mutability = Mutable> {
    type Relationship: Relationship<RelationshipTarget = Self>;
    type Collection: RelationshipSourceCollection;

    const LINKED_SPAWN: bool;

    fn collection(&self) -> &Self::Collection;
    fn collection_mut_risky(&mut self) -> &mut Self::Collection;
    fn from_collection_risky(collection: Self::Collection) -> Self;

    fn with_capacity(capacity: usize) -> Self {
        Self::from_collection_risky(Self::Collection::with_capacity(capacity))
    }

    fn iter(&self) -> SourceIter<'_, Self> {
        self.collection().iter()
    }

    fn len(&self) -> usize {
        self.collection().len()
    }

    fn is_empty(&self) -> bool {
        self.len() == 0
    }

    fn on_discard(mut world: DeferredWorld<'_>, HookContext { entity, .. }: HookContext) {
        for source in sources::<Self>(&world, entity) {
            world.commands().entity(source).try_remove::<Self::Relationship>();
        }
    }

    fn on_despawn(mut world: DeferredWorld<'_>, HookContext { entity, .. }: HookContext) {
        for source in sources::<Self>(&world, entity) {
            world.commands().entity(source).try_despawn();
        }
    }
}

fn sources<T: RelationshipTarget>(world: &World, target: Entity) -> smallvec::SmallVec<[Entity; 8]> {
    world.get::<T>(target).into_iter().flat_map(T::iter).collect()
}

/// A `Vec<Entity>`, an `EntityHashSet`, or for one source at most an `Entity`.
pub trait RelationshipSourceCollection {
    type SourceIter<'a>: Iterator<Item = Entity>
    where
        Self: 'a;

    fn with_capacity(capacity: usize) -> Self;
    fn add(&mut self, entity: Entity);
    fn remove(&mut self, entity: Entity);
    fn iter(&self) -> Self::SourceIter<'_>;
    fn len(&self) -> usize;

    fn is_empty(&self) -> bool {
        self.len() == 0
    }

    fn source_to_remove_before_add(&self) -> Option<Entity> {
        None
    }
}

impl RelationshipSourceCollection for Vec<Entity> {
    type SourceIter<'a> = iter::Copied<slice::Iter<'a, Entity>>;

    fn with_capacity(capacity: usize) -> Self {
        Self::with_capacity(capacity)
    }

    fn add(&mut self, entity: Entity) {
        self.push(entity);
    }

    fn remove(&mut self, entity: Entity) {
        if let Some(place) = self[..].iter().rposition(|other| *other == entity) {
            self.remove(place);
        }
    }

    fn iter(&self) -> Self::SourceIter<'_> {
        self[..].iter().copied()
    }

    fn len(&self) -> usize {
        self.len()
    }
}

impl RelationshipSourceCollection for EntityHashSet {
    type SourceIter<'a> = iter::Copied<<&'a Self as IntoIterator>::IntoIter>;

    fn with_capacity(capacity: usize) -> Self {
        Self::with_capacity(capacity)
    }

    fn add(&mut self, entity: Entity) {
        self.insert(entity);
    }

    fn remove(&mut self, entity: Entity) {
        Self::remove(self, &entity);
    }

    fn iter(&self) -> Self::SourceIter<'_> {
        self.into_iter().copied()
    }

    fn len(&self) -> usize {
        Self::len(self)
    }
}

impl RelationshipSourceCollection for Entity {
    type SourceIter<'a> = option::IntoIter<Self>;

    fn with_capacity(_: usize) -> Self {
        Self::PLACEHOLDER
    }

    fn add(&mut self, entity: Entity) {
        *self = entity;
    }

    fn remove(&mut self, entity: Entity) {
        if *self == entity {
            *self = Self::PLACEHOLDER;
        }
    }

    fn iter(&self) -> Self::SourceIter<'_> {
        self.source_to_remove_before_add().into_iter()
    }

    fn len(&self) -> usize {
        self.iter().len()
    }

    fn source_to_remove_before_add(&self) -> Option<Entity> {
        Some(*self).filter(|entity| *entity != Self::PLACEHOLDER)
    }
}
