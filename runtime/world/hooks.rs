//! How a service learns of edits, without the world knowing the service.
//!
//! Hooks belong to the process, as an edit can reach a native world that polyecs keeps nothing for. A
//! hook finds its own state among the resources of the edited world. While none is attached, an edit
//! costs one load more.

use std::{
    any::TypeId,
    ptr,
    sync::{
        OnceLock,
        atomic::{AtomicUsize, Ordering},
    },
};

use super::AnyEditor;
use crate::types::Entity;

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

/// A function that is told of every edit of every world, for as long as it has a user.
pub(crate) struct Hook {
    users: AtomicUsize,
    call: fn(&mut AnyEditor<'_>, Edit<'_>),
}

/// It takes no lock to read, as a hook may edit the world or take locks of its own.
static HOOKS: [OnceLock<&'static Hook>; 4] = [const { OnceLock::new() }; 4];

/// Of all hooks together.
static USERS: AtomicUsize = AtomicUsize::new(0);

impl Hook {
    pub(crate) const fn new(call: fn(&mut AnyEditor<'_>, Edit<'_>)) -> Self {
        Self { users: AtomicUsize::new(0), call }
    }

    /// Adds a user, until a call of `detach`.
    pub(crate) fn attach(&'static self) {
        let is_listed = HOOKS.iter().any(|slot| ptr::eq(*slot.get_or_init(|| self), self));
        assert!(is_listed, "polyecs has more hooks than slots for them");
        self.users.fetch_add(1, Ordering::Relaxed);
        USERS.fetch_add(1, Ordering::Relaxed);
    }

    pub(crate) fn detach(&self) {
        self.users.fetch_sub(1, Ordering::Relaxed);
        USERS.fetch_sub(1, Ordering::Relaxed);
    }
}

#[inline(always)]
pub(super) fn any_attached() -> bool {
    USERS.load(Ordering::Relaxed) > 0
}

pub(super) fn call(world: &mut AnyEditor<'_>, edit: Edit<'_>) {
    for hook in HOOKS.iter().map_while(OnceLock::get) {
        if hook.users.load(Ordering::Relaxed) > 0 {
            (hook.call)(world, edit);
        }
    }
}
