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
    journal::Journal,
    types::{Component, Entity, Resource, Resources},
};

/// A change that has been made, or is about to be.
#[derive(Clone, Copy)]
pub(crate) enum Edit<'a> {
    /// Each entity has components of these types.
    Spawned(&'a [Entity], &'a [TypeId]),
    /// The entity had no component of this type before.
    Added(Entity, TypeId),
    /// The entity has a component of this type, or has had one.
    Removing(Entity, TypeId),
    /// What the entity still has goes with it.
    Despawning(Entity),
}

/// Tells a world's `Post` of its edits.
pub(crate) struct Hook {
    /// The type of that resource.
    pub(crate) post: TypeId,
    /// A flag that is set while the post wants to be told. `None` if the world has no post.
    pub(crate) demand: fn(&Edited<'_>) -> Option<Arc<AtomicBool>>,
    pub(crate) tell: fn(&Edited<'_>, Edit<'_>),
    /// Makes the observed types known, so that the world's layouts name them.
    pub(crate) meet_observed: fn(&Edited<'_>),
    /// For when the world may have got another post, to which the mailboxes of its systems then move.
    pub(crate) welcome: fn(&Edited<'_>, &Journal),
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
pub(crate) struct Edited<'w> {
    backend: BackendId,
    store: &'w dyn Any,
    resources: &'w Resources,
}

impl<'w> Edited<'w> {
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

    #[allow(clippy::extra_unused_type_parameters, reason = "it is unused only without a backend")]
    pub(crate) fn meet<T: Component>(&self) {
        dispatch!(self.backend, S => _ = S::component_type::<T::__Native>().meet(self.store::<S>()));
    }

    pub(crate) fn resource<R: Resource>(&self) -> Option<&R> {
        dispatch!(self.backend, S => resource(self.store::<S>(), self.resources).ok())
    }

    fn store<S: Store>(&self) -> &S {
        self.store.downcast_ref().expect("the store of this backend")
    }
}
