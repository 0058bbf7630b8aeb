//! How a service learns of a world's edits, without the world knowing the service.

use std::{
    any::{Any, TypeId},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use super::lookup::{has, resource};
use crate::{
    backend::{Listed, Store},
    backends::BackendId,
    types::{Component, Entity, Resource, Resources},
};

/// A change that has just been made, or is about to be. The entities are alive.
#[derive(Clone, Copy)]
pub(crate) enum Edit<'a> {
    /// Each entity has components of these types.
    Spawned(&'a [Entity], &'a [TypeId]),
    /// The entity had no component of this type before.
    Added(Entity, TypeId),
    /// The entity has a component of this type.
    Removing(Entity, TypeId),
    Despawning(Entity),
}

/// Tells a world's `Post` of its edits.
pub(crate) struct Hook {
    /// A flag that is set while the post wants to be told. `None` if the world has no post.
    pub(crate) demand: fn(&AnyWorld<'_>) -> Option<Arc<AtomicBool>>,
    pub(crate) tell: fn(&AnyWorld<'_>, Edit<'_>),
}

/// A hook's last answer, which holds until the world may have got another post.
pub(super) enum Demand {
    Unknown,
    None,
    Flag(Arc<AtomicBool>),
}

impl Demand {
    #[inline(always)]
    pub(super) fn may_be_set(&self) -> bool {
        match self {
            Self::Flag(flag) => flag.load(Relaxed),
            Self::Unknown => true,
            Self::None => false,
        }
    }
}

/// The world that a hook is told of, which is of any backend.
pub(crate) struct AnyWorld<'w> {
    backend: BackendId,
    store: &'w dyn Any,
    resources: &'w Resources,
}

impl<'w> AnyWorld<'w> {
    pub(super) fn new<S: Store>(store: &'w S, resources: &'w Resources) -> Self {
        Self { backend: S::ID, store, resources }
    }

    #[allow(clippy::extra_unused_type_parameters, reason = "it is unused only without a backend")]
    pub(crate) fn has<T: Component>(&self, entity: Entity) -> bool {
        dispatch!(self.backend, S => {
            let store = self.store::<S>();
            S::describe::<T::__Native>().storage(store).is_ok_and(|storage| has(store, entity, storage))
        })
    }

    pub(crate) fn resource<R: Resource>(&self) -> Option<&R> {
        dispatch!(self.backend, S => resource(self.store::<S>(), self.resources).ok())
    }

    fn store<S: Store>(&self) -> &S {
        self.store.downcast_ref().expect("the store of this backend")
    }
}
