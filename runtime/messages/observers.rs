//! The messages that polyecs itself publishes, and the hook that publishes them.

use std::{any::TypeId, marker::PhantomData};

use super::{Message, Pattern, Post, keys::Key};
use crate::{
    types::{Added, Component, Despawned, Entity, Removed, Spawned, id_of},
    world::{AnyWorld, Edit, Hook},
};

pub(crate) const HOOK: &Hook =
    &Hook { demand: |world| Some(world.resource::<Post>()?.is_observed()), tell: announce };

/// What a subscription to a message type asks of the world.
#[derive(Clone, Copy)]
pub struct Watch(pub(super) Option<Subject>);

#[derive(Clone, Copy)]
pub(super) enum Subject {
    Entities,
    /// The component's type, and a function that publishes its `Added`.
    Additions(TypeId, fn(&Post, Entity)),
    /// The component's type, and a function that publishes its `Removed` if the entity has it.
    Removals(TypeId, fn(&Post, &AnyWorld<'_>, Entity)),
}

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
    ($name:ident $(<$type:ident>)?, $subject:expr) => {
        impl $(<$type: Component>)? Message for $name $(<$type>)? {
            type Pattern = EntityPattern<Self>;
            type __Keys = (Option<Entity>,);

            const __WATCH: Watch = Watch(Some($subject));

            fn pattern() -> Self::Pattern {
                EntityPattern(None, PhantomData)
            }

            fn __with_keys<R>(&self, visit: impl FnOnce(&[&dyn Key]) -> R) -> R {
                visit(&[&self.entity])
            }
        }
    };
}

observed!(Spawned, Subject::Entities);
observed!(Despawned, Subject::Entities);
observed!(Added<T>, Subject::Additions(id_of::<T>(), |post, entity| post.announce(Self::new(entity))));
observed!(
    Removed<T>,
    Subject::Removals(id_of::<T>(), |post, world, entity| {
        if world.has::<T>(entity) {
            post.announce(Self::new(entity));
        }
    })
);

fn announce(world: &AnyWorld<'_>, edit: Edit<'_>) {
    let Some(post) = world.resource::<Post>() else { return };
    let subjects = post.subjects();
    let added = |entity, component| {
        for (_, subject) in subjects.iter() {
            match subject {
                Subject::Additions(watched, publish) if *watched == component => publish(post, entity),
                _ => {}
            }
        }
    };
    let removing = |entity, only: Option<TypeId>| {
        for (_, subject) in subjects.iter() {
            match subject {
                Subject::Removals(watched, publish) if only.is_none_or(|only| only == *watched) => {
                    publish(post, world, entity)
                }
                _ => {}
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
