//! The messages that polyecs itself publishes, and the hook that publishes them.

use std::{any::TypeId, marker::PhantomData};

use super::{
    Message, Pattern, Post,
    keys::MessageKey,
    message::{Edits, Observed, ObservedType},
    post::Observation,
};
use crate::{
    types::{Added, Component, Despawned, Entity, Removed, Spawned},
    world::{Edit, Edited, Hook},
};

pub(crate) const HOOK: &Hook = &Hook {
    post: TypeId::of::<Post>(),
    demand: |world| Some(world.resource::<Post>()?.is_observed()),
    tell: announce,
    meet_observed,
    welcome: |world, journal| world.resource::<Post>().into_iter().for_each(|post| journal.move_mail(post)),
};

/// The pattern of [`Spawned`], [`Despawned`], [`Added`] and [`Removed`].
#[derive(Clone, Debug)]
#[must_use = "a pattern does nothing until it is subscribed to"]
pub struct EntityPattern<M>(Option<Entity>, PhantomData<M>);

impl<M> EntityPattern<M> {
    /// Only messages about this entity.
    pub fn entity(self, entity: Entity) -> Self {
        Self(Some(entity), PhantomData)
    }
}

impl<M: Message<__Keys = (Option<Entity>,)>> Pattern for EntityPattern<M> {
    type Message = M;

    fn __into_keys(self) -> (Option<Entity>,) {
        (self.0,)
    }
}

macro_rules! observed {
    ($name:ident $(<$type:ident>)?, $edits:expr) => {
        impl $(<$type: Component>)? Message for $name $(<$type>)? {
            type Pattern = EntityPattern<Self>;
            type __Keys = (Option<Entity>,);

            const __OBSERVES: Option<Observed<Self>> = Some(Observed($edits, Self::new));

            fn pattern() -> Self::Pattern {
                EntityPattern(None, PhantomData)
            }

            fn __with_keys<R>(&self, visit: impl FnOnce(&[&dyn MessageKey]) -> R) -> R {
                visit(&[&self.entity])
            }
        }
    };
}

observed!(Spawned, Edits::SpawnsOrDespawns);
observed!(Despawned, Edits::SpawnsOrDespawns);
observed!(Added<T>, Edits::Additions(ObservedType::of::<T>()));
observed!(Removed<T>, Edits::Removals(ObservedType::of::<T>()));

fn meet_observed(world: &Edited<'_>) {
    for observation in world.resource::<Post>().map(Post::observations).iter().flat_map(|all| all.iter()) {
        if let Edits::Additions(observed) | Edits::Removals(observed) = observation.edits {
            (observed.meet)(world);
        }
    }
}

fn announce(world: &Edited<'_>, edit: Edit<'_>) {
    let Some(post) = world.resource::<Post>() else { return };
    let observations = post.observations();
    let added = |entity, component| {
        for Observation { edits, publish, .. } in observations.iter() {
            if matches!(edits, Edits::Additions(observed) if observed.id == component) {
                publish(post, entity);
            }
        }
    };
    let removing = |entity, only: Option<TypeId>| {
        for Observation { edits, publish, .. } in observations.iter() {
            if let Edits::Removals(observed) = edits
                && only.map_or_else(|| (observed.has)(world, entity), |only| only == observed.id)
            {
                publish(post, entity);
            }
        }
    };
    match edit {
        Edit::Spawned(entities, components) => {
            for &entity in entities {
                post.announce(Spawned::new(entity));
                components.iter().for_each(|component| added(entity, *component));
            }
        }
        Edit::Added(entity, component) => added(entity, component),
        Edit::Removing(entity, component) => removing(entity, Some(component)),
        Edit::Despawning(entity) => {
            removing(entity, None);
            post.announce(Despawned::new(entity));
        }
    }
}
