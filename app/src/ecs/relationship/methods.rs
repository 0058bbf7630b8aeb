//! Edits of an entity's relations, at once and as commands.

use std::marker::PhantomData;

use super::{Relationship, RelationshipTarget, sources};
use crate::ecs::{
    bundle::Bundle,
    entity::{Entity, EntityHashSet},
    system::{Commands, EntityCommands},
    world::{EntityWorldMut, World},
};

pub struct RelatedSpawner<'w, R: Relationship> {
    world: &'w mut World,
    target: Entity,
    _relationship: PhantomData<R>,
}

impl<'w, R: Relationship> RelatedSpawner<'w, R> {
    pub fn new(world: &'w mut World, target: Entity) -> Self {
        Self { world, target, _relationship: PhantomData }
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> EntityWorldMut<'_> {
        self.world.spawn((R::from(self.target), bundle))
    }

    pub fn spawn_empty(&mut self) -> EntityWorldMut<'_> {
        self.spawn(())
    }

    pub fn target_entity(&self) -> Entity {
        self.target
    }

    pub fn world(&self) -> &World {
        self.world
    }

    pub fn world_mut(&mut self) -> &mut World {
        self.world
    }
}

pub struct RelatedSpawnerCommands<'w, R: Relationship> {
    commands: Commands<'w, 'w>,
    target: Entity,
    _relationship: PhantomData<R>,
}

impl<'w, R: Relationship> RelatedSpawnerCommands<'w, R> {
    pub fn new(commands: Commands<'w, 'w>, target: Entity) -> Self {
        Self { commands, target, _relationship: PhantomData }
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> EntityCommands<'_> {
        self.commands.spawn((R::from(self.target), bundle))
    }

    pub fn spawn_empty(&mut self) -> EntityCommands<'_> {
        self.spawn(())
    }

    pub fn target_entity(&self) -> Entity {
        self.target
    }

    pub fn commands(&mut self) -> Commands<'_, '_> {
        self.commands.reborrow()
    }

    pub fn commands_mut(&mut self) -> &mut Commands<'w, 'w> {
        &mut self.commands
    }
}

/// The component that lists the sources of a relationship.
type Listed<R> = <R as Relationship>::RelationshipTarget;

fn is_related<R: Relationship>(world: &World, source: Entity, target: Entity) -> bool {
    world.get::<R>(source).is_some_and(|it| it.get() == target)
}

/// A relationship that is there keeps its other fields.
fn relate<R: Relationship>(world: &mut World, source: Entity, target: Entity) {
    let mut source = world.entity_mut(source);
    if source.modify_component::<R, ()>(|it| it.set_risky(target)).is_none() {
        source.insert(R::from(target));
    }
}

impl EntityWorldMut<'_> {
    fn with_world(&mut self, edit: impl FnOnce(&mut World, Entity)) -> &mut Self {
        let entity = self.id();
        self.world_scope(|world| edit(world, entity));
        self
    }

    pub fn with_related<R: Relationship>(&mut self, bundle: impl Bundle) -> &mut Self {
        self.with_world(|world, target| _ = world.spawn((bundle, R::from(target))))
    }

    pub fn with_related_entities<R: Relationship>(
        &mut self,
        spawn: impl FnOnce(&mut RelatedSpawner<'_, R>),
    ) -> &mut Self {
        self.with_world(|world, target| spawn(&mut RelatedSpawner::new(world, target)))
    }

    pub fn add_related<R: Relationship>(&mut self, related: &[Entity]) -> &mut Self {
        self.with_world(|world, target| related.iter().for_each(|source| relate::<R>(world, *source, target)))
    }

    pub fn insert_related<R: Relationship>(&mut self, index: usize, related: &[Entity]) -> &mut Self
    where
        Listed<R>: RelationshipTarget<Collection = Vec<Entity>>,
    {
        self.with_world(|world, target| {
            for (offset, &source) in related.iter().enumerate() {
                if !is_related::<R>(world, source, target) {
                    relate::<R>(world, source, target);
                }
                let Some(mut sources) = world.get_mut::<Listed<R>>(target) else { continue };
                let sources = sources.collection_mut_risky();
                if let Some(place) = sources.iter().rposition(|other| *other == source) {
                    sources.remove(place);
                    sources.insert(index.saturating_add(offset).min(sources.len()), source);
                }
            }
        })
    }

    pub fn remove_related<R: Relationship>(&mut self, related: &[Entity]) -> &mut Self {
        self.with_world(|world, target| {
            for &source in related {
                if is_related::<R>(world, source, target) {
                    world.entity_mut(source).remove::<R>();
                }
            }
        })
    }

    /// A source that had another target leaves the list of that, where bevy 0.20 would have it in both.
    pub fn replace_related<R: Relationship>(&mut self, related: &[Entity]) -> &mut Self
    where
        Listed<R>: RelationshipTarget<Collection = Vec<Entity>>,
    {
        if related.is_empty() {
            return self.detach_all_related::<R>();
        }
        let mut kept = EntityHashSet::new();
        let wanted: Vec<_> = related.iter().copied().filter(|source| kept.insert(*source)).collect();
        self.with_world(|world, target| {
            // The list is never empty on the way, which would have it removed.
            let leaving: Vec<_> =
                sources::<Listed<R>>(world, target).into_iter().filter(|it| !kept.contains(it)).collect();
            let coming: Vec<_> =
                wanted.iter().copied().filter(|it| !is_related::<R>(world, *it, target)).collect();
            if let Some(mut sources) = world.get_mut::<Listed<R>>(target) {
                sources.collection_mut_risky().push(Entity::PLACEHOLDER);
            }
            leaving.into_iter().for_each(|source| _ = world.entity_mut(source).remove::<R>());
            coming.into_iter().for_each(|source| relate::<R>(world, source, target));
            let now = wanted.into_iter().filter(|it| is_related::<R>(world, *it, target)).collect();
            if let Some(mut sources) = world.get_mut::<Listed<R>>(target) {
                *sources.collection_mut_risky() = now;
            }
        })
    }

    pub fn despawn_related<S: RelationshipTarget>(&mut self) -> &mut Self {
        self.with_world(|world, target| {
            sources::<S>(world, target).into_iter().for_each(|source| _ = world.try_despawn(source))
        })
    }

    pub fn insert_recursive<S: RelationshipTarget>(&mut self, bundle: impl Bundle + Clone) -> &mut Self {
        self.with_world(|world, root| {
            edit_tree::<S>(world, root, |mut entity| _ = entity.insert(bundle.clone()))
        })
    }

    pub fn remove_recursive<S: RelationshipTarget, B: Bundle>(&mut self) -> &mut Self {
        self.with_world(|world, root| edit_tree::<S>(world, root, |mut entity| _ = entity.remove::<B>()))
    }
}

/// Each entity comes before its sources.
fn edit_tree<S: RelationshipTarget>(
    world: &mut World,
    root: Entity,
    mut edit: impl FnMut(EntityWorldMut<'_>),
) {
    let mut waiting = vec![root];
    while let Some(entity) = waiting.pop() {
        edit(world.entity_mut(entity));
        waiting.extend(sources::<S>(world, entity).into_iter().rev());
    }
}

impl EntityCommands<'_> {
    pub fn with_related<R: Relationship>(&mut self, bundle: impl Bundle) -> &mut Self {
        let target = self.id();
        self.commands().spawn((bundle, R::from(target)));
        self
    }

    pub fn with_related_entities<R: Relationship>(
        &mut self,
        spawn: impl FnOnce(&mut RelatedSpawnerCommands<'_, R>),
    ) -> &mut Self {
        let target = self.id();
        spawn(&mut RelatedSpawnerCommands::new(self.commands(), target));
        self
    }

    pub fn add_related<R: Relationship>(&mut self, related: &[Entity]) -> &mut Self {
        let related = related.to_vec();
        self.edit(move |entity| entity.add_related::<R>(&related))
    }

    pub fn insert_related<R: Relationship>(&mut self, index: usize, related: &[Entity]) -> &mut Self
    where
        Listed<R>: RelationshipTarget<Collection = Vec<Entity>>,
    {
        let related = related.to_vec();
        self.edit(move |entity| entity.insert_related::<R>(index, &related))
    }

    pub fn remove_related<R: Relationship>(&mut self, related: &[Entity]) -> &mut Self {
        let related = related.to_vec();
        self.edit(move |entity| entity.remove_related::<R>(&related))
    }

    pub fn replace_related<R: Relationship>(&mut self, related: &[Entity]) -> &mut Self
    where
        Listed<R>: RelationshipTarget<Collection = Vec<Entity>>,
    {
        let related = related.to_vec();
        self.edit(move |entity| entity.replace_related::<R>(&related))
    }

    pub fn despawn_related<S: RelationshipTarget>(&mut self) -> &mut Self {
        self.edit(|entity| entity.despawn_related::<S>())
    }

    pub fn insert_recursive<S: RelationshipTarget>(&mut self, bundle: impl Bundle + Clone) -> &mut Self {
        self.edit(|entity| entity.insert_recursive::<S>(bundle))
    }

    pub fn remove_recursive<S: RelationshipTarget, B: Bundle>(&mut self) -> &mut Self {
        self.edit(|entity| entity.remove_recursive::<S, B>())
    }
}

macro_rules! impl_shorthands {
    ($($type:ident)*) => {$(
        impl $type<'_> {
            pub fn add_one_related<R: Relationship>(&mut self, source: Entity) -> &mut Self {
                self.add_related::<R>(&[source])
            }

            pub fn detach_all_related<R: Relationship>(&mut self) -> &mut Self {
                self.remove::<R::RelationshipTarget>()
            }
        }
    )*};
}

impl_shorthands!(EntityWorldMut EntityCommands);
